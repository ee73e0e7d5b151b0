import { InvalidArgumentError, Option } from "commander";

/** `--version` is the program's own. */
export function versionOption(): Option {
  return new Option("--at <version>", "a version's number (default: the one on disk, else the last)").argParser(count);
}

export function count(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}
