import type * as vscode from "vscode";
import { counted } from "../../base/text";
import type { Generation } from "../../protocol/generation";
import { rootAgentId } from "../../base/root-agent";
import type { AgentRow, SessionRow } from "../../protocol/tree-rows";
import type { EditorContext } from "../context";
import { summariesOf } from "./marks";
import { describeRuntime, formatTime } from "./naming";
import { cellRow, markedRow } from "./rows";
import { icon, lines, registerTree, type Row } from "./tree";

const ENDINGS = {
  closed: ["circle-large-outline"],
  restarted: ["debug-restart"],
  switched: ["arrow-swap"],
  crashed: ["flame", "errorForeground"],
  abandoned: ["debug-disconnect", "list.warningForeground"],
} satisfies Record<NonNullable<Generation["endedReason"]>, [name: string, colour?: string]>;

/** Session, agent, generation, cell, artifact. */
export function registerGenerationsTree(context: EditorContext, onChange: vscode.Event<unknown>): void {
  const refresh = registerTree(context, "assay.generations", async (limit) =>
    (await context.client.request("history/sessions", { limit })).rows.map((session, index) => ({
      ...sessionRow(context, session),
      unfolded: index === 0,
    })),
  );
  context.own(onChange(refresh));
  context.subscribe((event) => {
    const aboutCell = event.type === "entry" && event.entry.type === "cell";
    if (aboutCell || event.type === "generation" || event.type === "sessions.changed") refresh();
  });
}

function sessionRow(context: EditorContext, { sessionKey, title, updatedAt }: SessionRow): Row {
  return {
    key: sessionKey,
    label: title || sessionKey,
    description: formatTime(updatedAt),
    tooltip: lines(title, `Session ${sessionKey}`),
    iconPath: icon("comment-discussion"),
    contextValue: "assay-session",
    sessionKey,
    children: async (limit) =>
      (await context.client.request("history/agents", { sessionKey, limit })).rows.map((agent) =>
        agentRow(context, sessionKey, agent),
      ),
  };
}

function agentRow(context: EditorContext, sessionKey: string, agent: AgentRow): Row {
  const { agentId, parentAgentId, name, generations, live } = agent;
  const [label, symbol, tooltip] =
    agentId === rootAgentId(sessionKey)
      ? ["Root agent", "hubot", "The agent that you talk to, and the cells that you ran yourself"]
      : parentAgentId === null
        ? ["Reproduce", "debug-rerun", "The fresh kernels that rebuilt this session's artifacts"]
        : [name ?? "Child", "type-hierarchy-sub", "A child agent"];
  return {
    key: agentId,
    label,
    description: `${counted(generations, "generation")}${live ? " · live" : ""}`,
    tooltip,
    iconPath: icon(symbol),
    unfolded: agentId === rootAgentId(sessionKey),
    children: async (limit) =>
      (await context.client.request("history/generations", { sessionKey, agentId, limit })).rows.map((row) =>
        generationRow(context, row),
      ),
  };
}

function generationRow(context: EditorContext, generation: Generation): Row {
  const { generationId, ordinal, environment, role, origin, placement, startedAt, endedAt, endedReason } = generation;
  const [symbol, colour] = endedReason ? ENDINGS[endedReason] : ["circle-large-filled", "charts.green"];
  const facts = [
    role === "refresh" ? role : (endedReason ?? "live"),
    environment.environmentName,
    role === "background" && role,
  ];
  return {
    key: generationId,
    label: `${describeRuntime(environment)} #${ordinal}`,
    description: facts.filter(Boolean).join(" · "),
    tooltip: lines(
      `Generation ${ordinal} on ${environment.environmentName}`,
      role === "refresh" && "It ran earlier cells again, to refresh their results",
      environment.interpreter,
      `Started ${formatTime(startedAt)}`,
      endedAt && `Ended ${formatTime(endedAt)}: ${endedReason ?? ""}`,
      generation.endedDetail,
      origin &&
        `Began with ${origin.names.length} variables from ${origin.kind === "share" ? "its parent" : "a checkpoint"}`,
      ...Object.entries(placement).map((entry) => entry.join(": ")),
    ),
    iconPath: role === "refresh" ? icon("sync") : icon(symbol, colour),
    // A replay's cells are not recorded again.
    children: role === "replay" ? undefined : (limit) => cellRows(context, generation, limit),
  };
}

async function cellRows(
  context: EditorContext,
  { generationId, sessionKey, agentId }: Generation,
  limit: number,
): Promise<Row[]> {
  const { client } = context;
  const artifactsOf = (cellId: string) => async (limit: number) => {
    const made = (await client.request("cell/get", { cellId }))?.artifacts ?? [];
    return (await summariesOf(context, made.slice(0, limit))).flatMap((artifact) =>
      artifact ? markedRow(context, artifact, [`v${artifact.version}`, artifact.attribution]) : [],
    );
  };
  return (await client.request("history/cells", { generationId, limit })).rows.map((cell) => ({
    ...cellRow({ ...cell, sessionKey, agentId, inSession: true }),
    children: cell.artifacts > 0 ? artifactsOf(cell.cellId) : undefined,
  }));
}
