// A conda prefix also holds compilers and system libraries, which another operating system does not have.
import { join } from "node:path";
import { z } from "zod";
import { listed } from "../../../base/text";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import { jsonOf, namesIn } from "../../environments/disk";

const RUNTIME = /^(python|r-base)(\s|$)/;
const ONE_SYSTEM = /^__(linux|osx|win|cuda)\b/;
/** These depend on Python, and are parts of it or exist for one system only. */
const OF_THE_SYSTEM =
  /^(_|cpython$|libpython|python[-_](abi|gil)|pywin|pyobjc|win_|appnope$|secretstorage$|uvloop$|triton$|cuda)/;
/** All that is known to be safe when the prefix cannot be asked. */
const COMMON = /^(r-.+|numpy|pandas|scipy|matplotlib(-base)?|pillow|pyarrow|openpyxl|scikit-.+|python-duckdb)$/;

const SUBDIR = /\/(noarch|(linux|osx|win)-\w+)\/?$/;
const MAX_LISTED = 10;

const record = z.object({ depends: z.array(z.string()), channel: z.string().optional() });

export interface Portability {
  /** The conda packages to ask for anywhere: Python's and R's, and programs that the code names. */
  packages: Set<string>;
  /** The public channels that they came from. */
  channels: string[];
  /** Why some system may not be able to install them, in sentences. */
  obstacles: string[];
}

export async function portabilityOf(snapshots: EnvironmentSnapshot[], code: string): Promise<Portability> {
  const words = new Set(code.toLowerCase().match(/\w[\w-]*/g));
  // By package. Null for a channel that is not public.
  const channels = new Map<string, string | null>();
  const ofOneSystem = new Set<string>();
  const [local, received] = [snapshots.filter((one) => !one.portable), snapshots.flatMap((one) => one.portable ?? [])];
  for (const name of received.flatMap(({ packages }) => packages)) channels.set(name, "conda-forge");
  const others = received.flatMap((one) => one.channels).filter((name) => /^\w[\w-]*$/.test(name));
  const prefixes = Map.groupBy(local, ({ environmentRoot }) => join(environmentRoot, "conda-meta"));
  for (const [folder, own] of prefixes) {
    const files = new Map((await namesIn(folder)).map((file) => [file.replace(/(-[^-]+){2}\.json$/, ""), file]));
    for (const name of new Set(own.flatMap(({ condaPackages }) => Object.keys(condaPackages)))) {
      const file = files.get(name);
      const { depends, channel } = (file && record.safeParse(await jsonOf(join(folder, file))).data) || {};
      const isTied = OF_THE_SYSTEM.test(name) || depends?.some((each) => ONE_SYSTEM.test(each)) === true;
      const isLibrary = depends ? depends.some((each) => RUNTIME.test(each)) : COMMON.test(name);
      if (!(RUNTIME.test(name) || words.has(name) || (isLibrary && !isTied))) continue;
      channels.set(name, publicNameOf(channel ?? "conda-forge"));
      if (isTied && !RUNTIME.test(name)) ofOneSystem.add(name);
    }
  }
  const from = (channel: string | null): string[] =>
    [...channels.keys()].filter((name) => channels.get(name) === channel);
  const obstacles: [string, string[]][] = [
    [
      "This cannot be solved on Windows, for which bioconda has no builds. Use WSL there. From bioconda",
      from("bioconda"),
    ],
    ["The code names packages that were built for one system, and another may lack them", [...ofOneSystem]],
    ["Some packages came from a channel that is not public. Add it under `channels`, for", from(null)],
  ];
  return {
    packages: new Set(channels.keys()),
    channels: [...new Set(["conda-forge", ...[...channels.values()].flatMap((channel) => channel ?? []), ...others])],
    obstacles: obstacles.flatMap(([text, names]) => (names.length > 0 ? `${text}: ${listed(names, MAX_LISTED)}.` : [])),
  };
}

/** An address may hold a token, and on anaconda.org the name of a private channel may be a stranger's. */
function publicNameOf(channel: string): string | null {
  const path = channel.replace(SUBDIR, "");
  if (/(^|\/)pkgs\/(main|r|msys2)$/.test(path)) return "defaults";
  const mirrored = /\/(conda-forge|bioconda)$/.exec(path);
  return (mirrored ?? /^(?:https:\/\/conda\.anaconda\.org\/)?(\w[\w-]*)$/.exec(path))?.[1] ?? null;
}
