import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { restoreVariablesAfterEach } from "../support/process-variables";
import { openProject, sha256 } from "./project";

const DATA = [
  "Library/CloudStorage/Dropbox/rain.txt",
  "Library/CloudStorage/GoogleDrive-me@example.org/.shortcut-targets-by-id/1aB/Lab data/rain.txt",
  "Library/Mobile Documents/com~apple~CloudDocs/rain.txt",
  ".cache/downloads/rain.csv",
  "Library/runtime/gvfs/smb-share=lab/rain.txt",
];
const NOT_DATA = [
  "Library/Caches/fonts.json",
  "Library/CloudStorage/Dropbox/.dropbox.cache/state.json",
  "Library/CloudStorageTools/state.json",
  "Library/runtime/state.json",
];

const COPY = {
  python: (paths: string[]) => `open("all.txt", "w").write("".join(open(p).read() for p in ${JSON.stringify(paths)}))`,
  r: (paths: string[]) => `writeLines(unlist(lapply(c(${JSON.stringify(paths).slice(1, -1)}), readLines)), "all.txt")`,
};

describe("an input in a synced or mounted folder among the system's own", () => {
  restoreVariablesAfterEach();

  for (const language of ["python", "r"] as const) {
    it(`is recorded in ${language}, and makes its results stale`, async () => {
      needs("POSIX folders");
      const home = temporaryFolder(Object.fromEntries([...DATA, ...NOT_DATA].map((path) => [path, "1\n"])));
      const at = (path: string) => join(home, path);
      Object.assign(process.env, { HOME: home, USERPROFILE: home, XDG_RUNTIME_DIR: at("Library/runtime") });
      const { run, record } = await openProject();
      await run(COPY[language]([...DATA, ...NOT_DATA].map(at)), { language });
      const { inputs, stale } = await record("all.txt");
      assert.deepEqual(
        inputs.map(({ path, sha256 }) => [join(path), sha256]).sort(),
        // Python can tell that the cell's own code opened the others, and not a library.
        [...DATA, ...(language === "python" ? NOT_DATA : [])].map((path) => [at(path), sha256("1\n")]).sort(),
      );
      writeFileSync(at(DATA[0]), "22\n");
      assert.deepEqual([stale, (await record("all.txt")).stale], [false, true]);
    });
  }
});
