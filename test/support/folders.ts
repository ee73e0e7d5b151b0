import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

// macOS's own has so long a path that no socket, such as VS Code's, could be named within it.
const base = process.platform === "darwin" ? "/tmp" : tmpdir();
const root = realpathSync(mkdtempSync(join(base, "assay-test-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

/** A new folder that holds the given files and is removed when the tests end. */
export function temporaryFolder(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(root, "f"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
