// What a cell's record holds that may be data or a secret, and so stays on the machine where it ran.
import { z } from "zod";
import { isSecretPath } from "../../base/secret-files";
import type { Answer, Input } from "../store/schema/trace";

/** These only say what the cell itself did. */
const HARMLESS_CALLS = new Set(["save_artifact", "submit_output", "send_files"]);
const child = z.object({ child_id: z.string(), status: z.string().optional(), stop_reason: z.string().nullish() });

/** Keeps only which children a call told of, since the graph leads through them. */
export function withoutResult(answer: Answer): Answer {
  const { method, result, error } = answer;
  if (error !== undefined) return { ...answer, error: `host.${method} failed when this cell was recorded.` };
  if (HARMLESS_CALLS.has(method) || answer.withheld || (result ?? null) === null) return answer;
  return { ...answer, result: child.or(z.array(child)).safeParse(result).data, withheld: true };
}

/** A short password can be found from its hash, and a file's signature is that of one disk. */
export function withoutSecret({ signature, ...input }: Input): Input {
  if (input.keyId !== undefined) return { ...input, sha256: null, keyId: "withheld" };
  return isSecretPath(input.path) ? { ...input, sha256: null } : input;
}
