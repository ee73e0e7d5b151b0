import { PassThrough, Writable } from "node:stream";
import type { ContainerProcess, ModalClient, Sandbox } from "modal";
import { AssayError, messageOf } from "../../../base/errors";
import { abortable } from "../../../base/waiting";
import type { SettingsOf } from "../../config/launchers";
import type { KernelProcess, Launch, LaunchRequest, ProcessEnd } from "./launcher";
import { DIAGNOSTIC_CHARACTERS } from "./process";
import { bootstrapCommand, remoteLaunch } from "./remote";

/** Ends a sandbox whose kernel is gone, should Assay not live to do it. */
const IDLE_TIMEOUT_MS = 120_000;
/** Well under what one gRPC message may hold. */
const PIECE_BYTES = 512 * 1024;
const REMEDY = 'Log in with "modal token new", or set MODAL_TOKEN_ID and MODAL_TOKEN_SECRET, and check the image.';

/** Each kernel gets a sandbox of its own, which ends with it. */
export async function launchModal(settings: SettingsOf<"modal">, request: LaunchRequest): Promise<Launch> {
  const { signal } = request;
  request.onActivity(`Starting a Modal sandbox on ${settings.image}`);
  const starting = start(settings);
  try {
    const { process, sandboxId } = await abortable(starting, signal);
    const placement = { image: settings.image, sandbox: sandboxId };
    return { ...remoteLaunch(process, settings, request, REMEDY), placement: () => Promise.resolve(placement) };
  } catch (error) {
    // The SDK's calls cannot be called off.
    starting.then(({ process }) => process.kill()).catch(() => undefined);
    signal.throwIfAborted();
    throw new AssayError("kernel.start", `Modal did not start a sandbox. ${messageOf(error)}`, {
      remedy: REMEDY,
      cause: error,
    });
  }
}

async function start(settings: SettingsOf<"modal">): Promise<{ process: KernelProcess; sandboxId: string }> {
  const client = new (await import("modal")).ModalClient();
  let sandbox: Sandbox | undefined;
  const release = async (): Promise<void> => {
    await sandbox?.terminate().catch(() => undefined);
    client.close();
  };
  try {
    sandbox = await createSandbox(client, settings);
    const remote = await sandbox.exec(bootstrapCommand(settings), { mode: "binary" });
    return { process: asProcess(remote, release), sandboxId: sandbox.sandboxId };
  } catch (error) {
    await release();
    throw error;
  }
}

async function createSandbox(client: ModalClient, settings: SettingsOf<"modal">): Promise<Sandbox> {
  const { cpus, memoryMegabytes, gpu, network, timeoutMinutes, volumes = {} } = settings;
  const app = await client.apps.fromName(settings.app, { createIfMissing: true });
  const mounts = Object.entries(volumes).map(
    async ([path, name]) => [path, await client.volumes.fromName(name)] as const,
  );
  return client.sandboxes.create(app, client.images.fromRegistry(settings.image), {
    cpu: cpus,
    memoryMiB: memoryMegabytes,
    gpu,
    blockNetwork: network === false,
    timeoutMs: timeoutMinutes * 60_000,
    idleTimeoutMs: IDLE_TIMEOUT_MS,
    volumes: Object.fromEntries(await Promise.all(mounts)),
  });
}

function asProcess(remote: ContainerProcess<Uint8Array>, release: () => Promise<void>): KernelProcess {
  const writer = remote.stdin.getWriter();
  const send = async (chunk: Buffer): Promise<void> => {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) await writer.write(chunk.subarray(at, at + PIECE_BYTES));
  };
  const input = new Writable({
    write: (chunk: Buffer, _encoding, done) => void send(chunk).then(() => done(), done),
    final: (done) => void writer.close().then(() => done(), done),
  });
  const output = new PassThrough();
  let diagnostics = "";
  const decoder = new TextDecoder();
  const hear = (bytes: Uint8Array): void => {
    diagnostics = (diagnostics + decoder.decode(bytes, { stream: true })).slice(-DIAGNOSTIC_CHARACTERS);
  };
  const exit = Promise.all([
    remote.wait(),
    remote.stdout.pipeTo(Writable.toWeb(output) as WritableStream<Uint8Array>),
    remote.stderr.pipeTo(new WritableStream({ write: hear })),
  ]).then(
    ([code]) => `exited with code ${code}`,
    (error: unknown) => `could no longer be reached (${messageOf(error)})`,
  );
  const killed = Promise.withResolvers<string>();
  const ended = Promise.race([exit, killed.promise]).then(async (how): Promise<ProcessEnd> => {
    await release();
    return { how, diagnostics };
  });
  return { input, output, ended, kill: () => killed.resolve("was ended") };
}
