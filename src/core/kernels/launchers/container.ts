import { createHash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { AssayError } from "../../../base/errors";
import { expandTilde } from "../../../base/paths";
import type { SettingsOf } from "../../config/launchers";
import { findProgram } from "../../environments/disk";
import { thisMachine } from "../../environments/machine";
import { makePrivateFolder } from "../../sandbox/private-folder";
import type { ContainerSandbox } from "../../sandbox/sandbox";
import { containerCommand, type ContainerPlan, type Engine } from "./container-command";
import type { Launch, LaunchRequest } from "./launcher";
import { CLEAN_END, startProcess } from "./process";
import { query } from "./query";
import { remoteLaunch } from "./remote";

/** The first start may pull the image. */
const START_TIMEOUT_MS = 30 * 60_000;
const PULLING = /Trying to pull|Unable to find image|Converting OCI/;
/** A Linux container cannot have the workspace under its Windows path. */
const WINDOWS_TARGET = "/workspace";

type Ask = (...args: string[]) => Promise<string | null>;

/** `sandbox` is given in that mode. */
export async function launchContainer(
  settings: SettingsOf<"container">,
  request: LaunchRequest,
  sandbox?: ContainerSandbox,
): Promise<Launch> {
  const { workspace, scratchWorkspace = workspace, python } = request;
  const image = expandTilde(settings.image);
  const engine = settings.engine ?? (await chooseEngine(image));
  const ask: Ask = (...args) => query([engine, ...args], python.variables, workspace);
  const sharesFiles = process.platform !== "win32";
  const cwd = sharesFiles ? workspace : WINDOWS_TARGET;
  const plan: ContainerPlan = {
    engine,
    name: `assay-${randomBytes(6).toString("hex")}`,
    mounts: [{ source: sharesFiles ? scratchWorkspace : workspace, target: cwd }, ...(sandbox?.mounts ?? [])],
    cwd,
    network: settings.network !== false && sandbox?.network !== false,
    user: await userFor(engine, ask),
    userName: python.variables.USER ?? python.variables.USERNAME ?? "user",
    temporary: engine === "apptainer" ? await makePrivateFolder() : undefined,
  };
  const onDiagnostics = (text: string): void => {
    if (PULLING.test(text)) request.onActivity(`Pulling ${image}`);
  };
  const client = startProcess(containerCommand({ ...settings, image }, plan), {
    variables: python.variables,
    cwd: workspace,
    onDiagnostics,
  });
  // A container outlives a client that is killed.
  const ended = client.ended.then(async (end) => {
    if (end.how !== CLEAN_END && engine !== "apptainer") await remove(plan.name, ask);
    return end;
  });
  const remedy = `Check that ${engine} works, that it can get the image ${image}, and that this has ${settings.python}.`;
  return {
    ...remoteLaunch({ ...client, ended }, { ...settings, cwd }, request, remedy),
    sharesFiles,
    privateFolder: plan.temporary,
    startTimeoutMs: START_TIMEOUT_MS,
    async placement() {
      const digest = engine === "apptainer" ? fileDigest(image, workspace) : imageDigest(plan.name, ask);
      return { engine, container: plan.name, image, imageDigest: (await digest) ?? "unknown" };
    },
  };
}

async function chooseEngine(image: string): Promise<Engine> {
  if (image.endsWith(".sif")) return "apptainer";
  for (const engine of ["podman", "docker", "apptainer"] as const) {
    if (await findProgram(engine, thisMachine())) return engine;
  }
  throw new AssayError("kernel.launcher", "None of podman, docker and apptainer is on PATH.", {
    remedy: "Install one, or select another environment.",
  });
}

async function userFor(engine: Engine, ask: Ask): Promise<ContainerPlan["user"]> {
  if (!process.getuid || !process.getgid) return undefined;
  // There the container's root is the user, and any other id is a stranger.
  const rootless = engine === "docker" && (await ask("info", "--format={{.SecurityOptions}}"))?.includes("rootless");
  return rootless ? { uid: 0, gid: 0 } : { uid: process.getuid(), gid: process.getgid() };
}

/** Podman's `rm --force` alone would first wait ten seconds. */
async function remove(name: string, ask: Ask): Promise<void> {
  await ask("kill", name);
  await ask("rm", "--force", name);
}

/** Of the image that the container runs, which a tag may no longer name. One that was never pushed has only its id. */
async function imageDigest(name: string, ask: Ask): Promise<string | undefined> {
  const id = await ask("container", "inspect", "--format={{.Image}}", name);
  if (!id) return undefined;
  const digests = await ask("image", "inspect", "--format={{.RepoDigests}}", id);
  return /sha256:\w{64}/.exec(digests ?? "")?.[0] ?? `sha256:${id.replace("sha256:", "")}`;
}

async function fileDigest(image: string, workspace: string): Promise<string | undefined> {
  const hash = createHash("sha256");
  try {
    await pipeline(createReadStream(resolve(workspace, image)), hash);
    return `sha256:${hash.digest("hex")}`;
  } catch {
    return /sha256:\w{64}/.exec(image)?.[0];
  }
}
