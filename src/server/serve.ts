import { Peer, type Channel } from "../base/rpc";
import type { Approver } from "../core/agent/approvals";
import { Core, type CoreOptions } from "../core/core";
import type { AssayEvent } from "../protocol/events";
import { EDITOR_PROVIDER } from "../protocol/model";
import type { ClientRequests, Requests, Sequenced } from "../protocol/requests";
import type { Introduction } from "../protocol/workspace";
import { Assay } from "../sdk/assay";
import { environmentHandlers } from "./environments";
import type { HandlersOf, Served } from "./handlers";
import { kernelHandlers } from "./kernels";
import { editorProvider, modelHandlers } from "./models";
import { provenanceHandlers } from "./provenance";
import { sessionHandlers } from "./sessions";
import { describeWorkspace, workspaceHandlers } from "./workspace";

/** Answers one client. Resolves when it has introduced itself, to the SDK as that client has it. */
export function serve(channel: Channel, open: (options: CoreOptions) => Promise<Core>): Promise<Assay> {
  // The events of one turn of the event loop travel together, and ahead of anything else that is sent after them.
  const events: Sequenced<AssayEvent>[] = [];
  const flush = (): void => {
    if (events.length > 0) client.notify("events", { events: events.splice(0) });
  };
  const client = new Peer<ClientRequests>(channel, flush);
  const opened = Promise.withResolvers<Assay>();

  client.answer<Requests>({
    async initialize(introduction) {
      let trusted = true;
      const askTrust = async (): Promise<void> => {
        if (introduction.answers.includes("trust/check")) trusted = await client.request("trust/check", {});
      };
      await askTrust();
      const core = await open({ ...coreOptions(client, introduction), trusted: () => trusted });
      const served = { core, assay: new Assay(core), client };
      client.answer<Requests>({ ...handlers(served), "client/trustChanged": askTrust });
      client.onClose(
        core.workspace.subscribe((event, seq) => events.push({ ...event, seq }) === 1 && setImmediate(flush)),
      );
      opened.resolve(served.assay);
      return describeWorkspace(core);
    },
  });
  return opened.promise;
}

function handlers(served: Served): Omit<HandlersOf<string>, "client/trustChanged"> {
  return {
    ...workspaceHandlers(served),
    ...sessionHandlers(served),
    ...kernelHandlers(served),
    ...environmentHandlers(served),
    ...modelHandlers(served),
    ...provenanceHandlers(served),
  };
}

/** The core calls functions for what only a client has. Here each becomes a request. */
function coreOptions(client: Peer<ClientRequests>, { answers, approvesInChat, ...setup }: Introduction): CoreOptions {
  const where = <T>(name: keyof ClientRequests, value: T): T | undefined =>
    answers.includes(name) ? value : undefined;
  const approver: Approver = (approval, signal) => client.request("approval/ask", approval, { signal });
  approver.needsPage = approvesInChat;
  return {
    ...setup,
    approver: where("approval/ask", approver),
    secrets: where("secret/get", async (provider) => (await client.request("secret/get", { provider })) ?? undefined),
    hosted: where("editorModel/list", { [EDITOR_PROVIDER]: editorProvider(client) }),
    followSelection: where(
      "interpreter/current",
      async () => (await client.request("interpreter/current", {})) ?? undefined,
    ),
    knownInterpreters: where("interpreter/known", () => client.request("interpreter/known", {})),
  };
}
