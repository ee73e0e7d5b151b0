import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../../base/errors";
import { replaceFileSync } from "../../base/files";
import { explainFault } from "../store/database/errors";

/** What the model is told in every session of a workspace. It is a file, so that any editor can change it. */
export class Memory {
  readonly path: string;

  constructor(dataFolder: string) {
    this.path = join(dataFolder, "MEMORY.md");
  }

  read(): string {
    try {
      return readFileSync(this.path, "utf8").replace(/^\uFEFF/, "");
    } catch (error) {
      if (codeOf(error) === "ENOENT") return "";
      throw explainFault(error, dirname(this.path));
    }
  }

  /** Whole or not at all. */
  write(text: string): void {
    try {
      replaceFileSync(this.path, text);
    } catch (error) {
      throw explainFault(error, dirname(this.path));
    }
  }
}
