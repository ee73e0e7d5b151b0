// Small real packages, and a conda channel in a local folder, so that the real installers need no index.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { REPOSITORY, SCIENCE_PYTHON } from "../support/toolchain";

interface CondaRecord {
  name: string;
  fn: string;
  url: string;
  subdir: string;
  depends: string[];
  extracted_package_dir?: string;
}

/** The path of a wheel with one empty module of that name, at version 1.0. */
export function makeWheel(name: string) {
  const info = `${name}-1.0.dist-info`;
  const files = {
    [`${name}.py`]: "",
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/RECORD`]: `${name}.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
  };
  return archive("zipfile", join(temporaryFolder(), `${name}-1.0-py3-none-any.whl`), files);
}

/** The source folder of an R package. */
export function makeRPackage(name: string, version: string) {
  const fields = { Package: name, Version: version, Title: name, Description: `${name}.`, License: "MIT", Author: "A" };
  const description = Object.entries({ ...fields, Maintainer: "A <a@example.org>" }).map((pair) => pair.join(": "));
  return temporaryFolder({ DESCRIPTION: `${description.join("\n")}\n`, NAMESPACE: "" });
}

export function installRPackage(name: string, version: string, library: string) {
  mkdirSync(library, { recursive: true });
  const install = "install.packages(commandArgs(TRUE)[1], commandArgs(TRUE)[2], NULL, INSTALL_opts = '--no-test-load')";
  execFileSync(SCIENCE_RSCRIPT, ["-e", install, makeRPackage(name, version), library], { stdio: "pipe" });
  return library;
}

let channel: Promise<{ url: string; platform: string }> | undefined;

/** Holds the packages of the toolchain's oldest Python, and `greeter`, a module with an activation script. */
export function condaChannel() {
  return (channel ??= buildChannel());
}

async function buildChannel() {
  const folder = temporaryFolder();
  const installed = join(REPOSITORY, ".toolchain", "python-oldest", "conda-meta");
  const records = readdirSync(installed)
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(join(installed, file), "utf8")) as CondaRecord);
  const platform = records.find(({ name }) => name === "python")!.subdir;

  for (const subdir of [platform, "noarch"]) {
    mkdirSync(join(folder, subdir));
    const listed: Omit<CondaRecord, "url">[] = subdir === "noarch" ? [makeGreeter(join(folder, subdir))] : [];
    for (const record of records.filter((candidate) => candidate.subdir === subdir)) {
      await copyPackage(record, join(folder, subdir, record.fn));
      listed.push({ ...record, depends: record.depends.filter((spec) => spec !== "pip") });
    }
    const index = (suffix: string) =>
      Object.fromEntries(listed.filter(({ fn }) => fn.endsWith(suffix)).map((record) => [record.fn, indexed(record)]));
    const repodata = { info: { subdir }, packages: index(".tar.bz2"), "packages.conda": index(".conda") };
    writeFileSync(join(folder, subdir, "repodata.json"), JSON.stringify(repodata));
  }
  return { url: pathToFileURL(folder).href, platform };
}

/** The set-up has left it in conda's cache, unless that was cleaned since. */
async function copyPackage({ extracted_package_dir: extracted, fn, url }: CondaRecord, target: string) {
  const cached = join(extracted ?? "", "..", fn);
  if (existsSync(cached)) return copyFileSync(cached, target);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave HTTP ${response.status}.`);
  writeFileSync(target, await response.bytes());
}

function indexed(record: object) {
  const fields = ["name", "version", "build", "build_number", "depends", "subdir", "sha256", "size"];
  return Object.fromEntries(Object.entries(record).filter(([key]) => fields.includes(key)));
}

function makeGreeter(folder: string) {
  const index = { name: "greeter", version: "1.0", build: "0", build_number: 0, depends: [], subdir: "noarch" };
  const files = {
    "site-packages/greeter.py": "",
    "etc/conda/activate.d/greeter.sh": 'export GREETING="hello from $CONDA_PREFIX"\n',
    "etc/conda/activate.d/greeter.bat": '@set "GREETING=hello from %CONDA_PREFIX%"\r\n',
  };
  const paths = Object.entries(files).map(([path, text]) => ({
    _path: path,
    path_type: "hardlink",
    sha256: sha256(text),
    size_in_bytes: text.length,
  }));
  const fn = "greeter-1.0-0.tar.bz2";
  const bytes = readFileSync(
    archive("tarfile", join(folder, fn), {
      ...files,
      "info/index.json": JSON.stringify({ ...index, noarch: "python" }),
      "info/paths.json": JSON.stringify({ paths, paths_version: 1 }),
    }),
  );
  return { ...index, fn, sha256: sha256(bytes), size: bytes.length };
}

function sha256(content: string | Buffer) {
  return createHash("sha256").update(content).digest("hex");
}

function archive(format: "zipfile" | "tarfile", path: string, files: Record<string, string>) {
  const cwd = temporaryFolder(files);
  execFileSync(SCIENCE_PYTHON, ["-m", format, "-c", path, ...readdirSync(cwd)], { cwd });
  return path;
}
