// A conda prefix also holds compilers and system libraries, which another operating system does not have.
import { join } from "node:path";
import { z } from "zod";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import { jsonOf, namesIn } from "../../environments/disk";

const RUNTIME = /^(python|r-base)(\s|$)/;
const ONE_SYSTEM = /^__(linux|osx|win|cuda)\b/;
/** These depend on Python, and are parts of it or exist for one system only. */
const OF_THE_SYSTEM =
  /^(_|cpython$|libpython|python[-_](abi|gil)|pywin|pyobjc|win_|appnope$|secretstorage$|uvloop$|triton$|cuda)/;
/** All that is known to be safe when the prefix cannot be asked. */
const COMMON = /^(r-.+|numpy|pandas|scipy|matplotlib(-base)?|pillow|pyarrow|openpyxl|scikit-.+|python-duckdb)$/;

const record = z.object({ depends: z.array(z.string()) });

/** Those of the conda packages to ask for anywhere: Python's and R's, and programs that the code names. */
export async function portablePackages(snapshots: EnvironmentSnapshot[], code: string): Promise<Set<string>> {
  const words = new Set(code.toLowerCase().match(/\w[\w-]*/g));
  const portable = new Set<string>();
  const prefixes = Map.groupBy(snapshots, ({ environmentRoot }) => join(environmentRoot, "conda-meta"));
  for (const [folder, own] of prefixes) {
    const files = new Map((await namesIn(folder)).map((file) => [file.replace(/(-[^-]+){2}\.json$/, ""), file]));
    for (const name of new Set(own.flatMap(({ condaPackages }) => Object.keys(condaPackages)))) {
      if (OF_THE_SYSTEM.test(name)) continue;
      const file = files.get(name);
      const depends = file && record.safeParse(await jsonOf(join(folder, file))).data?.depends;
      const isPortable = depends
        ? depends.some((each) => RUNTIME.test(each)) && !depends.some((each) => ONE_SYSTEM.test(each))
        : COMMON.test(name);
      if (isPortable || RUNTIME.test(name) || words.has(name)) portable.add(name);
    }
  }
  return portable;
}
