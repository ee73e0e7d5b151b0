import * as vscode from "vscode";
import { isTooOld, nameOrPath, OLDEST_PYTHON, runtimeOf, type Environment } from "../../protocol/environment";
import type { Requests } from "../../protocol/requests";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { plainItem, plainText } from "../plain-text";
import { withProgress } from "../progress";
import { EditorPython } from "./editor-python";

type Row = vscode.QuickPickItem & { choose?: () => Promise<Environment | undefined> };

const GROUPS: { label: string; holds: (environment: Environment) => boolean }[] = [
  { label: "Python", holds: ({ language, launcher }) => language === "python" && launcher === undefined },
  { label: "R", holds: ({ language }) => language === "r" },
  { label: "Launchers", holds: ({ launcher }) => launcher !== undefined },
];

export function registerEnvironmentPicker(context: EditorContext, python: EditorPython): void {
  context.command("assay.selectEnvironment", async () => {
    requireTrust();
    const { sessionKey } = context.active;
    const picked = await pickRow(context, sessionKey);
    const environment = await picked?.choose?.();
    if (!environment) return;
    await context.client.request("environment/select", { sessionKey, environment });
    // The Python extension follows, so that the two agree.
    if (environment.language === "python" && environment.launcher === undefined)
      await python.select(environment.interpreter);
  });
}

/** Opens at once, and fills in as the environments are found. */
async function pickRow(context: EditorContext, sessionKey: string): Promise<Row | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  const closed = new AbortController();
  const picked = new Promise<Row | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  });

  async function fill(refresh: boolean): Promise<void> {
    picker.busy = true;
    const [listed, { python, r }] = await Promise.all([
      context.client.request("environment/list", { refresh }, { signal: closed.signal }),
      context.client.request("environment/current", { sessionKey }),
    ]);
    picker.items = [...actionRows(context), ...environmentRows(listed, [python, r]).map(plainItem)];
    picker.activeItems = picker.items.filter(({ label }) => python && label === plainText(python.name)).slice(0, 1);
    picker.busy = false;
  }

  picker.title = "Select the environment that Assay's cells run on";
  picker.placeholder = "A switch starts a new kernel at the next cell, without the variables";
  picker.matchOnDescription = true;
  picker.buttons = [{ iconPath: new vscode.ThemeIcon("refresh"), tooltip: "Search Again" }];
  picker.onDidTriggerButton(() => context.attempt(() => fill(true)));
  picker.items = actionRows(context);
  picker.show();
  void context.attempt(() => fill(false));
  try {
    return await picked;
  } finally {
    closed.abort();
    picker.dispose();
  }
}

function actionRows({ client }: EditorContext): Row[] {
  return [
    {
      label: "$(folder) Enter a path…",
      alwaysShow: true,
      async choose() {
        const path = await vscode.window.showInputBox({
          title: "Select Environment",
          prompt: "The path of a Python or Rscript program, or of an environment's folder",
          ignoreFocusOut: true,
        });
        if (!path?.trim()) return undefined;
        return client.request("environment/resolve", { nameOrPath: path.trim().replace(/^"(.*)"$/, "$1") });
      },
    },
    {
      label: "$(add) Create .venv in the workspace",
      choose: () =>
        withProgress("Creating .venv…", (signal) => client.request("environment/createVenv", {}, { signal })),
    },
  ];
}

function environmentRows(
  { environments, launchers }: Requests["environment/list"]["result"],
  current: (Environment | null)[],
): Row[] {
  const inUse = current.filter((environment) => environment !== null);
  const all = [...new Map([...inUse, ...environments].map((one) => [nameOrPath(one), one])).values()];
  const iconOf = (environment: Environment): string => {
    if (isTooOld(environment)) return "warning";
    return inUse.some((one) => nameOrPath(one) === nameOrPath(environment)) ? "check" : "blank";
  };
  return GROUPS.flatMap(({ label, holds }): Row[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...all.filter(holds).map((environment) => ({
      label: environment.name,
      description: describe(environment, launchers),
      iconPath: new vscode.ThemeIcon(iconOf(environment)),
      choose: () => Promise.resolve(environment),
    })),
  ]);
}

function describe(environment: Environment, launcherTypes: Record<string, string>): string {
  const launcher = environment.launcher && launcherTypes[environment.launcher];
  if (launcher) return `${launcher} · ${environment.interpreter}`;
  const remark = isTooOld(environment) ? `unusable: Assay needs ${OLDEST_PYTHON} or later` : environment.kind;
  return `${runtimeOf(environment)} · ${remark} · ${vscode.workspace.asRelativePath(environment.interpreter)}`;
}
