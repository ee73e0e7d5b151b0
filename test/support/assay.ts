import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ClientOptions } from "../../src/client/client";
import type { Core, CoreOptions } from "../../src/core/core";
import { OpenApprovals } from "../../src/editor/approvals";
import type { AssayEvent } from "../../src/protocol/events";
import { internals } from "./built";
import { temporaryFolder } from "./folders";
import { ModelServer, type Script } from "./model-server";
import { SCIENCE_PYTHON } from "./toolchain";
import { within } from "./waiting";

process.env.ASSAY_HOME = temporaryFolder();

export interface Setup extends Partial<ClientOptions>, Pick<CoreOptions, "trusted" | "followSelection"> {
  /** With `interactive`, each request waits for `approvals.answer`, as in the editor. */
  approver?: CoreOptions["approver"] | "interactive";
  /** Makes this a further client of that one's workspace. */
  beside?: Core;
  script?: Script;
  /** A server of an earlier `openAssay`, to open the same workspace again. */
  server?: ModelServer;
  /** For a new workspace. */
  files?: Record<string, string | Buffer>;
  /** Merged over the scripted server's config, key by key at the top. */
  config?: object;
}

const open: { close(): Promise<void> }[] = [];

/** Closes all that `openAssay` has opened. Mocha does it after each test. */
export async function closeAll() {
  for (const item of open.splice(0).reverse()) await item.close();
}

globalThis.afterEach?.(closeAll);

/** Assay on a new workspace, the science Python and a scripted model, with approval `auto`, unless told otherwise. */
export async function openAssay({ beside, script, files, config, server: given, ...options }: Setup = {}) {
  const server = given ?? (await ModelServer.start());
  if (!given) open.push(server);
  if (script) server.script(script);
  const workspace = options.workspace ?? beside?.workspace.folder ?? temporaryFolder(files);
  const configPath = writeConfig({ ...server.config, ...config });
  const warnings: string[] = [];
  const log = { debug() {}, warn: (message: string) => void warnings.push(message) };
  const approvals = new OpenApprovals();
  const { approver, trusted, followSelection, ...setup } = options;
  const ask = approver === "interactive" ? approvals.ask.bind(approvals) : approver;
  const handlers: ClientOptions["handlers"] = {
    ...(ask && { "approval/ask": (approval, { signal }) => ask(approval, signal) }),
    ...(trusted && { "trust/check": trusted }),
    ...(followSelection && { "interpreter/current": async () => (await followSelection()) ?? null }),
    ...setup.handlers,
  };
  let core!: Core;
  const { assay, client } = await internals.openEmbedded(
    {
      env: SCIENCE_PYTHON,
      approval: "auto",
      approvesInChat: approver === "interactive",
      log,
      configPath,
      ...setup,
      handlers,
      workspace,
    },
    async (given) => {
      const brought = { ...given, log: setup.log ?? log };
      return (core = await (beside ? beside.attach(brought) : internals.Core.open(brought)));
    },
  );
  open.push(assay);

  /** As the core emits them, so that the list is whole when an SDK call returns. */
  const events: AssayEvent[] = [];
  core.workspace.subscribe((event) => events.push(event));
  const received: AssayEvent[] = [];
  client.subscribe((event) => received.push(event));

  /** The first event that reaches the client and matches, past or future. */
  function until<Type extends AssayEvent["type"]>(
    type: Type,
    matches: (event: AssayEvent & { type: Type }) => unknown = () => true,
  ) {
    const fits = (event: AssayEvent): event is AssayEvent & { type: Type } =>
      event.type === type && Boolean(matches(event as never));
    const arrival = new Promise<AssayEvent & { type: Type }>((resolve) => {
      const past = received.find(fits);
      if (past) resolve(past);
      else client.subscribe((event) => fits(event) && resolve(event));
    });
    return within(arrival, `an event "${type}" for which ${matches}`);
  }

  /** Runs a cell that must succeed, and gives what it printed. */
  async function print(code: string, options?: Parameters<typeof assay.execute>[1]) {
    const result = await assay.execute(code, options);
    if (result.status !== "ok")
      throw new Error(`The cell was ${result.status}: ${result.error?.traceback ?? result.note}`);
    return result.stdout.trim();
  }

  return { assay, client, core, approvals, server, workspace, configPath, events, warnings, until, print };
}

export function writeConfig(config: object) {
  const path = join(temporaryFolder(), "config.json");
  writeFileSync(path, JSON.stringify(config));
  return path;
}
