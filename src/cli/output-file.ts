import { writeFile } from "node:fs/promises";
import { AssayError, messageOf } from "../base/errors";

export async function writeOutputFile(file: string, text: string): Promise<void> {
  await writeFile(file, text).catch((error: unknown) => {
    throw new AssayError("cli.export", `${file} could not be written (${messageOf(error)}).`, {
      remedy: "Check its folder.",
    });
  });
}
