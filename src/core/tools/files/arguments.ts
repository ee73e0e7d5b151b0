// The arguments that the file tools have in common.
import { z } from "zod";

export const pathArgument = z
  .string()
  .max(4096)
  .refine((path) => !path.includes("\0"), "must not contain a NUL character");

export const encodingArgument = z
  .string()
  .min(1)
  .max(40)
  .optional()
  .describe("For text that is not UTF-8 and has no byte order mark, such as windows-1252.");

/** The remedy for bytes that do not decode. */
export const GIVE_ENCODING = "Set encoding to the file's own: Excel on Windows often saves windows-1252.";
