import * as vscode from "vscode";
import type { Environment } from "../../protocol/environment";
import { isTooOld, OLDEST_PYTHON } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { plainItem, plainText } from "../plain-text";
import { withProgress } from "../progress";
import { currentEnvironments, nameOrPath, requireRecent, runtimeOf } from "./current";

type Row = vscode.QuickPickItem & { choose?: () => Promise<Environment | undefined> };

const GROUPS: { label: string; holds: (environment: Environment) => boolean }[] = [
  { label: "Python", holds: ({ language, launcher }) => language === "python" && launcher === undefined },
  { label: "R", holds: ({ language }) => language === "r" },
  { label: "Launchers", holds: ({ launcher }) => launcher !== undefined },
];

export function registerEnvironmentPicker(context: EditorContext): void {
  context.command("assay.selectEnvironment", async () => {
    requireTrust();
    const { sessionKey } = context.active;
    const picked = await pickRow(context, sessionKey);
    const environment = await picked?.choose?.();
    if (environment) await select(context, sessionKey, environment);
  });
}

/** The choice becomes the workspace's and the Python extension's, and replaces one that the session made itself. */
async function select(context: EditorContext, sessionKey: string, environment: Environment): Promise<void> {
  const { workbench } = context;
  requireRecent(environment);
  await workbench.assay.environments.use(nameOrPath(environment));
  workbench.followWorkspace(sessionKey, environment.language);
  if (environment.language === "python" && environment.launcher === undefined) {
    await context.python.select(environment.interpreter);
  }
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
      context.workbench.environments.list({ refresh, signal: closed.signal }),
      currentEnvironments(context, sessionKey),
    ]);
    picker.items = [...actionRows(context), ...environmentRows(context, listed, [python, r]).map(plainItem)];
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

function actionRows({ workbench: { environments } }: EditorContext): Row[] {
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
        return path?.trim() ? environments.resolve(path.trim().replace(/^"(.*)"$/, "$1")) : undefined;
      },
    },
    {
      label: "$(add) Create .venv in the workspace",
      choose: () => withProgress("Creating .venv…", (signal) => environments.createVenv(signal)),
    },
  ];
}

function environmentRows(context: EditorContext, listed: Environment[], current: (Environment | null)[]): Row[] {
  const inUse = current.filter((environment) => environment !== null);
  const all = [...new Map([...inUse, ...listed].map((one) => [nameOrPath(one), one])).values()];
  const iconOf = (environment: Environment): string => {
    if (isTooOld(environment)) return "warning";
    return inUse.some((one) => nameOrPath(one) === nameOrPath(environment)) ? "check" : "blank";
  };
  return GROUPS.flatMap(({ label, holds }): Row[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...all.filter(holds).map((environment) => ({
      label: environment.name,
      description: describe(context, environment),
      iconPath: new vscode.ThemeIcon(iconOf(environment)),
      choose: () => Promise.resolve(environment),
    })),
  ]);
}

function describe({ workbench }: EditorContext, environment: Environment): string {
  const launcher = environment.launcher && workbench.config.launchers[environment.launcher];
  if (launcher) return `${launcher.type} · ${environment.interpreter}`;
  const remark = isTooOld(environment) ? `unusable: Assay needs ${OLDEST_PYTHON} or later` : environment.kind;
  return `${runtimeOf(environment)} · ${remark} · ${vscode.workspace.asRelativePath(environment.interpreter)}`;
}
