import * as vscode from "vscode";
import type { ChildStatus, StopReason } from "../../protocol/agent";
import { describeCost } from "../../protocol/usage";

const MAX_TASK_CHARACTERS = 600;

const STATES: Record<"queued" | "running" | StopReason, { word: string; icon: string; colour?: string }> = {
  queued: { word: "queued", icon: "clock" },
  running: { word: "running", icon: "loading~spin" },
  completed: { word: "done", icon: "pass", colour: "testing.iconPassed" },
  submitted: { word: "done", icon: "pass", colour: "testing.iconPassed" },
  cancelled: { word: "stopped", icon: "circle-slash" },
  max_turns: { word: "out of turns", icon: "warning", colour: "list.warningForeground" },
  no_progress: { word: "no progress", icon: "warning", colour: "list.warningForeground" },
  budget: { word: "out of budget", icon: "warning", colour: "list.warningForeground" },
  error: { word: "failed", icon: "error", colour: "list.errorForeground" },
};

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function childItem(child: ChildStatus, hasChildren: boolean): vscode.TreeItem {
  const { name, state } = child;
  const { word, icon, colour } = STATES[state === "ended" ? (child.stopReason ?? "error") : state];
  const tokens = `${compact.format(child.usage.totalTokens)} tokens`;
  const facts = [
    word,
    child.environmentName,
    tokens,
    child.usage.totalTokens > 0 && describeCost(child.usage),
    elapsed(child),
  ]
    .filter(Boolean)
    .join(" · ");
  const task = child.task.slice(0, MAX_TASK_CHARACTERS);
  return {
    label: name,
    description: `${facts} · ${task.replace(/\s+/g, " ")}`,
    tooltip: [`${name}: ${facts}`, task, child.error].filter(Boolean).join("\n\n"),
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    contextValue: state === "ended" ? "ended-child" : "live-child",
    collapsibleState: vscode.TreeItemCollapsibleState[hasChildren ? "Expanded" : "None"],
  };
}

function elapsed({ createdAt, endedAt }: ChildStatus): string {
  const seconds = Math.max(
    0,
    Math.round(((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(createdAt)) / 1000),
  );
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}
