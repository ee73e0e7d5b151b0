import files from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { mock } from "node:test";

/**
 * Only the Microsoft Store can make an app alias. While `work` runs, these files behave towards Node as one does:
 * `stat` and `realpath` are refused, and `readlink` gives the program that it starts.
 */
export async function asAppAliases(targets: Record<string, string>, work: () => Promise<void>) {
  const refuse = () => Promise.reject(Object.assign(new Error("permission denied"), { code: "EACCES" }));
  const answers = { stat: refuse, realpath: refuse, readlink: (path: string) => Promise.resolve(targets[path]) };
  for (const [name, answer] of Object.entries(answers)) {
    const real = files[name as "stat"];
    mock.method(files, name as "stat", (path: string, options: never) =>
      path in targets ? answer(path) : real(path, options),
    );
  }
  syncBuiltinESMExports();
  try {
    await work();
  } finally {
    mock.restoreAll();
    syncBuiltinESMExports();
  }
}
