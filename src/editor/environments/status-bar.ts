import * as vscode from "vscode";
import { runtimeOf, type CurrentEnvironments, type Environment } from "../../protocol/environment";
import type { EditorContext } from "../context";
import { plainText } from "../plain-text";

/** Shows the environment that the active session's next cell will run on. */
export function registerStatusBar(context: EditorContext): void {
  const item = vscode.window.createStatusBarItem("environment", vscode.StatusBarAlignment.Right, 99);
  item.name = "Assay Environment";
  let updates = 0;

  async function draw(): Promise<void> {
    const turn = ++updates;
    const { sessionKey } = context.active;
    const current = await context.client.request("environment/current", { sessionKey });
    if (turn !== updates) return;
    const { trusted, label, tooltip } = describe(current);
    item.text = `$(${current.problem ? "warning" : "beaker"}) ${plainText(label)}`;
    item.tooltip = tooltip;
    item.accessibilityInformation = { label: `Assay environment: ${label}`, role: "button" };
    item.backgroundColor = current.problem ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = trusted ? "assay.selectEnvironment" : "workbench.trust.manage";
    item.show();
  }

  const update = (): void => context.quietly(draw());

  context.own(
    item,
    context.choices.event(update),
    context.active.onDidChange(update),
    // An environment may have been made or removed in a terminal.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && update()),
  );
  context.subscribe((event) => {
    const relevant = event.type === "selection" || event.type === "run.ended" || event.type === "generation";
    if (relevant && event.sessionKey === context.active.sessionKey) update();
  });
  update();
}

function describe({ python, r, problem, ownChoice }: CurrentEnvironments): {
  trusted: boolean;
  label: string;
  tooltip: string;
} {
  if (!vscode.workspace.isTrusted) {
    return { trusted: false, label: "Restricted", tooltip: "Assay runs nothing until you trust this workspace." };
  }
  const line = (environment: Environment | null): string | null =>
    environment && `${runtimeOf(environment)}: ${environment.interpreter}`;
  const lines = [
    problem ?? "Assay's next cell runs on",
    line(python),
    line(r),
    ownChoice && "This session made its own choice.",
    "Click to select another environment.",
  ];
  const version = python?.version && !python.name.includes(python.version) ? ` (${python.version})` : "";
  const label = python ? `${python.name}${version}` : "Select Environment";
  return { trusted: true, label, tooltip: lines.filter(Boolean).join("\n") };
}
