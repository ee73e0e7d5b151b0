import { contains } from "../../base/paths";
import type { CellResult } from "../../protocol/cell";

const NO_NETWORK =
  /Network is unreachable|name resolution|Name or service not known|nodename nor servname|not resolve host|Connection refused|Cannot assign requested address|Failed to connect|cannot open URL/i;
const NO_ACCESS =
  /Read-only file system|Permission denied|Operation not permitted|Device or resource busy|unable to open database file|readonly database/i;
const RESERVED_NAME =
  /(Is a directory|File exists)\W+(.*\/)?\.(env|git|vscode|venv)'|No such file.*\.(git|vscode|venv)\//;
const MISSING = /No such file|non-existent directory|does not exist|No files found/i;
const ABSOLUTE_PATH = /(?<=^|[\s'"‘])\/[^\s'"’]+/g;
const SETTING =
  'Only the user can lift that, by setting approval to "ask" or "auto" (--approval, or agents.defaults.approval).';

export interface Restrictions {
  network: boolean;
  outOfSight: string[];
  /** Exceptions within those. */
  inSight: string[];
}

/** Names the setting behind an error of the kind that the sandbox causes. The system itself says only "denied". */
export function explainBlocked(
  { error, stderr, stdout }: Pick<CellResult, "error" | "stderr" | "stdout">,
  restrictions: Restrictions,
): string[] {
  const said = [error?.message, error?.traceback, stderr, stdout.slice(-2_000)].join("\n");
  const notes: string[] = [];
  // Seatbelt refuses a connection in the same words as a file.
  if (!restrictions.network && (NO_NETWORK.test(said) || /\bconnect\b[^]*Operation not permitted/.test(said))) {
    notes.push(
      "The sandbox has no network. The user can allow it by setting sandbox.network to true in the config and restarting the kernel.",
    );
  }
  if (NO_ACCESS.test(said) || RESERVED_NAME.test(said)) {
    notes.push(
      "In the sandbox, cells write only to the workspace and $TMPDIR, never to .git, .vscode, .env or an environment, " +
        `and cannot read credentials or Assay's own files. ${SETTING}`,
    );
  }
  const place = placeOfMissing(said, restrictions);
  if (place !== undefined) {
    notes.push(
      `The approval mode "sandbox" hides most of ${place}. Write to $TMPDIR; ` +
        "the user can make a folder readable by adding it to tools.dataFolders.",
    );
  }
  return notes;
}

/** Libraries put the path before or after the complaint, with quotes or without. */
function placeOfMissing(said: string, { outOfSight, inSight }: Restrictions): string | undefined {
  const missing = said
    .split("\n")
    .flatMap((line) =>
      MISSING.test(line) && !inSight.some((folder) => line.includes(folder)) ? (line.match(ABSOLUTE_PATH) ?? []) : [],
    );
  return outOfSight.find((place) => missing.some((path) => contains(place, path)));
}
