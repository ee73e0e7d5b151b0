// What git knows of a workspace's files. Without git, or outside a repository, it knows nothing.
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import type { EnvironmentCatalog } from "../environments/catalog";
import type { Archive } from "../provenance/archive/archive";
import { MAX_STORED_BYTES } from "../provenance/archive/limits";

type Tools = Pick<EnvironmentCatalog, "findTool">;

export async function ignoredByGit(tools: Tools, workspace: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const listed = await git(tools, workspace, ["check-ignore", "-z", "--stdin"], { input: paths.join("\0") });
  return new Set(listed?.toString().split("\0"));
}

export async function trackedByGit(tools: Tools, workspace: string): Promise<string[]> {
  return (await git(tools, workspace, ["ls-files", "-z"], {}))?.toString().split("\0") ?? [];
}

/** Looks through the commits that changed a file for the content with this hash, and has the archive store it. */
export async function fetchFromGit(
  tools: Tools,
  archive: Archive,
  { path, sha256 }: { path: string; sha256: string },
  signal: AbortSignal,
): Promise<boolean> {
  const { workspace } = archive;
  const history = ["--literal-pathspecs", "rev-list", "--all", "--full-history", "--", path];
  for (const commit of (await git(tools, workspace, history, { signal }))?.toString().match(/\w+/g) ?? []) {
    // The file may have been read as a checkout makes it: with CRLF, or fetched by Git LFS.
    for (const form of ["blob", "--filters"]) {
      const bytes = await git(tools, workspace, ["cat-file", form, `${commit}:./${path}`], { signal });
      if (!bytes || createHash("sha256").update(bytes).digest("hex") !== sha256) continue;
      await archive.put(bytes.toString("base64"), "base64");
      return true;
    }
  }
  return false;
}

async function git(
  tools: Tools,
  workspace: string,
  args: string[],
  { input = "", signal }: { input?: string; signal?: AbortSignal },
): Promise<Buffer | null> {
  const program = await tools.findTool("git");
  if (program === undefined) return null;
  const { execa } = await import("execa");
  const { stdout, failed } = await execa(program, ["-C", workspace, "-c", "core.fsmonitor=", ...args], {
    cwd: dirname(program),
    input,
    encoding: "buffer",
    maxBuffer: MAX_STORED_BYTES,
    stripFinalNewline: false,
    reject: false,
    cancelSignal: signal,
  });
  signal?.throwIfAborted();
  return failed ? null : Buffer.from(stdout);
}
