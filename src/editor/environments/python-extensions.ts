import type { PythonEnvironment, PythonEnvironmentApi } from "@vscode/python-environments";
import type { PythonExtension } from "@vscode/python-extension";
import { basename, isAbsolute } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";

const START_TIMEOUT_MS = 120_000;

/** An extension that keeps the editor's choice of Python. A path is an interpreter or the folder of an environment. */
export interface PythonProvider {
  readonly name: string;
  current(): Promise<string | undefined>;
  select(interpreter: string): Promise<void>;
  known(): Promise<string[]>;
  /** A hint to ask again: it repeats, and it fires for other folders too. */
  onDidChange(listener: () => void): vscode.Disposable;
}

/** The two extensions keep separate choices, so only one of them is ever used. */
export async function findPythonProvider(folder: vscode.Uri): Promise<PythonProvider | undefined> {
  // This one activates without exports when the user has turned it off.
  const environments = await activate<PythonEnvironmentApi>("ms-python.vscode-python-envs");
  if (environments) return environmentsExtension(environments, folder);
  const python = await activate<PythonExtension>("ms-python.python");
  return python && pythonExtension(python, folder);
}

async function activate<Api>(id: string): Promise<Api | undefined> {
  return vscode.extensions.getExtension<Api | undefined>(id)?.activate();
}

function environmentsExtension(api: PythonEnvironmentApi, folder: vscode.Uri): PythonProvider {
  return {
    name: "Python Environments",
    async current() {
      const environment = await api.getEnvironment(folder);
      return environment && pathOf(environment);
    },
    async select(interpreter) {
      const environment = await api.resolveEnvironment(vscode.Uri.file(interpreter));
      if (!environment) throw new Error(`It does not recognise ${interpreter}.`);
      await api.setEnvironment(folder, environment);
    },
    known: async () => (await api.getEnvironments("all")).map(pathOf),
    onDidChange: (listener) => api.onDidChangeEnvironment(listener),
  };
}

/** For a conda environment without Python, the executable is conda itself. */
function pathOf({ execInfo, sysPrefix, environmentPath }: PythonEnvironment): string {
  const { executable } = execInfo.run;
  const isPython = isAbsolute(executable) && /^(python|pypy)/i.test(basename(executable));
  return isPython ? executable : sysPrefix || environmentPath.fsPath;
}

function pythonExtension({ environments: api, ready }: PythonExtension, folder: vscode.Uri): PythonProvider {
  return {
    name: "Python",
    async current() {
      const { path } = api.getActiveEnvironmentPath(folder);
      if (isAbsolute(path)) return path;
      if (/[\\/]/.test(path)) return vscode.Uri.joinPath(folder, path).fsPath;
      // A bare `python` is what the extension answers until a choice has been made.
      return path === "python" ? undefined : (await api.resolveEnvironment(path))?.executable.uri?.fsPath;
    },
    async select(interpreter) {
      await api.updateActiveEnvironmentPath(interpreter, folder);
      // Late in its first start in a remote folder, the extension overwrites the choice with an empty one.
      await Promise.race([ready.catch(() => undefined), setTimeout(START_TIMEOUT_MS, undefined, { ref: false })]);
      await api.updateActiveEnvironmentPath(interpreter, folder);
    },
    known: () => Promise.resolve(api.known.map(({ path }) => path).filter(isAbsolute)),
    onDidChange: (listener) => api.onDidChangeActiveEnvironmentPath(listener),
  };
}
