import { readdir, readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { assetPath } from "../../../base/assets";
import { OLDEST_PYTHON } from "../../../protocol/environment";

/**
 * The argument of `python -c` where Assay's files are absent. It is one line with no double quote, `$`, backslash or
 * backtick, so that it survives a shell. It takes the working folder off the path before it imports anything, puts
 * the interpreter's folder on `PATH` for the shell commands of cells, and reads through a raw file so that nothing
 * after the first line is swallowed by a buffer.
 */
export const BOOTSTRAP = [
  "import sys",
  `sys.version_info>=(${OLDEST_PYTHON.replace(".", ",")}) or ` +
    `sys.exit('Assay needs Python ${OLDEST_PYTHON} or later, not '+sys.version.split()[0])`,
  "sys.path[:]=[p for p in sys.path if p]",
  "import os",
  "own=os.path.dirname(sys.executable)",
  "own in os.get_exec_path() or os.environ.update(PATH=os.pathsep.join([own]+os.get_exec_path()))",
  "exec(bytes.fromhex(open(0,'rb',0,closefd=False).readline().decode()))",
].join(";");

let payload: Promise<string> | undefined;

/** What `BOOTSTRAP` reads: a line with the program that unpacks the workers, then their sources. */
export function bootstrapPayload(): Promise<string> {
  return (payload ??= pack());
}

async function pack(): Promise<string> {
  const root = assetPath("src", "workers");
  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const paths = entries.filter(({ name }) => /\.(py|R)$/.test(name)).map((entry) => join(entry.parentPath, entry.name));
  const sources: Record<string, string> = {};
  for (const path of paths) sources[relative(root, path).replaceAll(sep, "/")] = await readFile(path, "utf8");
  const archive = `${JSON.stringify(sources)}\n`;
  const unpacker = `${sources["python/unpack.py"] ?? ""}\nunpack(${Buffer.byteLength(archive)})\n`;
  return `${Buffer.from(unpacker).toString("hex")}\n${archive}`;
}
