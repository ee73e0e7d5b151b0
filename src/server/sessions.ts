import { NO_USAGE } from "../protocol/usage";
import { AssayError } from "../base/errors";
import { parseCommand } from "../core/sessions/commands";
import { composeMessage } from "../core/sessions/attachments";
import { rewind } from "../core/sessions/rewind";
import { Session } from "../core/sessions/session";
import type { Turn } from "../core/sessions/turn";
import { viewOf } from "../core/sessions/view";
import type { ModelInfo } from "../protocol/model";
import type { HandlersOf, Served } from "./handlers";

export function sessionHandlers({ core, assay }: Served): HandlersOf<"session" | "child" | "cell"> {
  const { store, workspace, emit } = core.services;
  const session = (key: string): Session => core.sessions.get(key);

  async function run(sessionKey: string, message: string, compose: Turn["compose"]): Promise<void> {
    const origin = { channel: "editor", chatId: "direct", senderId: "user" };
    await core.sessions.run({ request: { ...origin, sessionKey, message, workspace, attributes: {} }, compose });
  }

  return {
    "session/list": ({ limit }) => store.sessions.list().slice(0, limit),
    "session/get"({ sessionKey }) {
      const found = store.sessions.get(sessionKey);
      return found
        ? { key: found.key, title: found.title, createdAt: found.createdAt, updatedAt: found.updatedAt }
        : null;
    },
    "session/view": ({ sessionKey, agentId }) => ({
      ...viewOf(session(sessionKey), agentId),
      seq: core.workspace.lastEvent,
    }),
    "session/settings": ({ sessionKey }) => ({
      model: usableModel(session(sessionKey)),
      approval: session(sessionKey).services.settings.approval,
    }),

    async "session/send"({ sessionKey, agentId, text, attachments = [] }) {
      const message = await composeMessage(text, attachments, workspace);
      const agent = core.sessions.use(sessionKey).agent(agentId);
      if (agent?.assignment === null) {
        if (parseCommand(text) || !agent.inbox.post(message))
          await run(sessionKey, text, () => Promise.resolve(message));
      } else if (!agent?.inbox.post(message)) {
        throw new AssayError("usage.child-ended", "This agent has ended, and takes no more messages.", {
          remedy: "Send the message to its session.",
        });
      }
    },
    "session/retry"({ sessionKey }) {
      const { root, running } = core.sessions.use(sessionKey);
      const { transcript, stalls } = root;
      if (stalls.retry() || running) return;
      return run(sessionKey, "", () => {
        const last = transcript.messages().findLast(({ assay }) => assay !== "command");
        if (last?.role === "assistant" || last?.interrupted) transcript.note("The user asks you to carry on.");
        return Promise.resolve(null);
      });
    },
    async "session/rewind"({ sessionKey, entryId, text }) {
      await core.sessions.use(sessionKey).stop();
      await run(sessionKey, text, (signal) => rewind(session(sessionKey).root, entryId, text, signal));
    },
    "session/stop"({ sessionKey, agentId }) {
      const agent = session(sessionKey).agent(agentId);
      if (agent?.parent) void agent.parent.children.stop(agent.key.agentId);
      else if (agent) void session(sessionKey).stop();
    },
    "session/setModel": ({ sessionKey, selector }) => session(sessionKey).setModel(selector),
    "session/rename"({ sessionKey, title }) {
      store.sessions.rename(sessionKey, title);
      emit({ type: "sessions.changed" });
    },
    "session/delete": ({ sessionKey }) => assay.sessions.delete(sessionKey),

    "child/sessions": () =>
      store.sessions.withChildren().map((row) => ({
        ...row,
        children: store.children.count(row.key),
        usage: store.sessions.get(row.key)?.usage ?? NO_USAGE,
      })),
    "child/list": ({ sessionKey }) => store.children.ofSession(sessionKey),
    "child/get": ({ agentId }) => store.children.get(agentId) ?? null,

    "cell/run": ({ code, ...options }, { signal }) => assay.execute(code, { ...options, signal }),
    "cell/stop"({ sessionKey, cellId }) {
      const cells = [...session(sessionKey).root.tree.agents.values()].flatMap((agent) => agent.runner.cells);
      cells.find(({ cell }) => cell.cellId === cellId)?.stop();
    },
    "cell/planUndo": ({ cellId }) => assay.provenance.planUndo(cellId),
    async "cell/undo"({ cellId }) {
      const paths = await assay.provenance.undo(cellId);
      return { paths: [...paths], kept: paths.kept };
    },
    "cell/dismissFinding": ({ id, dismissed }) => (dismissed ? assay.findings.dismiss(id) : assay.findings.restore(id)),
    "cell/get"({ cellId }) {
      const cell = assay.provenance.cell(cellId);
      if (!cell) return null;
      const { sessionKey, agentId, language, code, status, startedAt, artifacts, repeats } = cell;
      const inSession = store.sessions.get(sessionKey) !== undefined;
      return {
        cellId,
        sessionKey,
        agentId,
        language,
        code,
        status,
        startedAt,
        artifacts,
        inSession,
        ...(repeats && { repeats }),
      };
    },
  };
}

function usableModel(session: Session): ModelInfo | null {
  try {
    return session.model().info;
  } catch {
    return null;
  }
}
