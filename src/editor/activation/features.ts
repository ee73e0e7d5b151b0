import { registerAgentsView } from "../agents/agents-view";
import { registerChat } from "../chat/commands";
import { registerNotifications } from "../chat/notifications";
import { registerProposedChanges } from "../chat/proposed-changes";
import { serveRequest } from "../chat/requests";
import { Surfaces } from "../chat/surfaces";
import { registerConfiguration } from "../configuration";
import { registerConsole } from "../console/console";
import { registerRunning } from "../console/running";
import type { EditorContext } from "../context";
import { EditorPython } from "../environments/editor-python";
import { registerEnvironmentPicker } from "../environments/picker";
import { registerStatusBar } from "../environments/status-bar";
import { registerFolderChoice } from "../folder";
import { registerConnect } from "../models/connect";
import { registerKeys } from "../models/keys";
import { registerModelPicker } from "../models/picker";
import { registerTools } from "../models/tools";
import { registerNumbers } from "../numbers/register";
import { registerProvenance } from "../provenance/register";
import { registerSaves } from "../saves";
import { registerKernelCommands } from "../variables/kernel-commands";
import { registerVariablesView } from "../variables/variables-view";

export function registerFeatures(context: EditorContext, python: EditorPython): void {
  const surfaces: Surfaces = new Surfaces(context, (chat, message) =>
    serveRequest({ context, surfaces, chat }, message),
  );
  registerChat(context, surfaces);
  registerNotifications(context, surfaces);
  registerProposedChanges(context);
  registerAgentsView(context, surfaces);
  registerKernelCommands(context);
  registerVariablesView(context, surfaces);
  registerConsole(context, surfaces);
  registerRunning(context, surfaces);
  registerProvenance(context, surfaces);
  registerNumbers(context);

  registerStatusBar(context);
  registerEnvironmentPicker(context, python);
  registerModelPicker(context);
  registerConnect(context);
  registerKeys(context);
  registerTools(context);
  registerConfiguration(context);
  registerFolderChoice(context);
  registerSaves(context);
}
