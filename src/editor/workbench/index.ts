import * as vscode from "vscode";
import type { Surfaces } from "../chat/surfaces";
import type { EditorContext } from "../context";
import { registerConsole } from "./console/console";
import { registerRunning } from "./console/running";
import { DataViewers } from "./data-viewers";
import { registerVariablesView } from "./variables-view";

/** What the user works with beside the agent: the Variables view, the data viewer and the console. */
export function registerWorkbench(context: EditorContext, surfaces: Surfaces): void {
  const viewers = new DataViewers(context);
  context.own(vscode.Disposable.from(viewers));
  registerVariablesView(context, viewers, surfaces);
  registerConsole(context, surfaces);
  registerRunning(context, surfaces);
}
