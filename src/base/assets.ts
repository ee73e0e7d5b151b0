import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

let packageRoot: string | undefined;

/** A file that ships with Assay, by its path in the repository: the same in a checkout, the VSIX and the npm package. */
export function assetPath(...segments: string[]): string {
  packageRoot ??= findPackageRoot(import.meta.dirname);
  return join(packageRoot, ...segments);
}

function findPackageRoot(folder: string): string {
  if (existsSync(join(folder, "package.json"))) return folder;
  if (dirname(folder) === folder) throw new Error("Assay's installation has no package.json. Install it again.");
  return findPackageRoot(dirname(folder));
}
