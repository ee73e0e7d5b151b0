import { execFileSync } from "node:child_process";
import { realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { OLDEST_PYTHON } from "../support/toolchain";

export const IMAGE = "localhost/only-python";
const UNNEEDED = [
  ...["include", "share", "conda-meta", "*.a", "site-packages/*", "idlelib", "ensurepip", "lib2to3", "distutils"],
  ...["libpython*", "libicu*", "libtcl*", "libtk*", "tcl8*", "tk8*", "*-conda-linux-gnu*", "*.opt-?.pyc"],
];

export function podman(...args: string[]) {
  return execFileSync("podman", args, { encoding: "utf8", stdio: "pipe" }).trim();
}

/** Points Podman at a store of its own, with one image: a Python, the C library, and not even a shell. */
export function preparePodman() {
  const folder = temporaryFolder();
  const at = (name: string) => join(folder, name);
  const storage = ["[storage]", 'driver = "overlay"', `graphroot = "${at("graph")}"`, `runroot = "${at("run")}"`];
  // Nested in another container, Podman may not raise these limits or make a network.
  const settings = [
    ...["[containers]", 'default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]', 'netns = "none"'],
    ...[
      "[engine]",
      'runtime = "runc"',
      'cgroup_manager = "cgroupfs"',
      'events_logger = "none"',
      `tmp_dir = "${at("tmp")}"`,
    ],
  ];
  const files = { CONTAINERS_STORAGE_CONF: storage, CONTAINERS_CONF: settings, CONTAINERS_REGISTRIES_CONF: [] };
  for (const [name, lines] of Object.entries(files)) writeFileSync((process.env[name] = at(name)), lines.join("\n"));

  const prefix = realpathSync(dirname(dirname(OLDEST_PYTHON)));
  const linked = execFileSync("ldd", [OLDEST_PYTHON], { encoding: "utf8" }).match(/(?<=\s)\/lib\S+/g)!;
  const libc = linked.find((path) => path.endsWith("/libc.so.6"))!;
  const libraries = [...new Set([...linked, join(dirname(libc), "librt.so.1")])];
  const excluded = UNNEEDED.map((pattern) => `--exclude=${pattern}`);
  execFileSync("tar", ["-cf", at("image.tar"), ...excluded, prefix], { stdio: "pipe" });
  execFileSync("tar", ["-rhf", at("image.tar"), ...libraries], { stdio: "pipe" });
  podman("import", `--change=ENV PATH=${prefix}/bin`, at("image.tar"), IMAGE);
}
