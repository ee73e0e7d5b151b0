import * as vscode from "vscode";
import type { HostedPart, HostedProvider, HostedRequest } from "../../core/models/hosted";
import { AssayError } from "../../sdk/workbench";
import { toEditorMessages } from "./editor-messages";

const JUSTIFICATION = "Assay sends your questions, and the output of the cells that it runs, to this model.";

/** Whatever `vscode.lm` offers. Copilot's models go by their own id, and those of other extensions by vendor/id. */
export const editorModels: HostedProvider = {
  label: "VS Code",

  async models() {
    return (await vscode.lm.selectChatModels()).map((model) => ({
      id: idOf(model),
      label: model.name,
      destination: model.vendor === "copilot" ? "GitHub Copilot" : `${model.vendor}, through VS Code`,
      contextWindowTokens: model.maxInputTokens,
      ...capabilitiesOf(model),
    }));
  },

  async *stream(modelId, request) {
    const cancellation = new vscode.CancellationTokenSource();
    const cancel = (): void => cancellation.cancel();
    request.signal.addEventListener("abort", cancel);
    try {
      yield* reply(modelId, request, cancellation.token);
    } catch (error) {
      if (!(error instanceof vscode.LanguageModelError) || error.code !== "NoPermissions") throw error;
      throw new AssayError("model.auth", `VS Code has not allowed Assay to use ${modelId}.`, {
        remedy: "Try again and allow it, or choose another model.",
        cause: error,
      });
    } finally {
      request.signal.removeEventListener("abort", cancel);
      cancellation.dispose();
    }
  },
};

async function* reply(
  modelId: string,
  request: HostedRequest,
  token: vscode.CancellationToken,
): AsyncIterable<HostedPart> {
  const model = (await vscode.lm.selectChatModels()).find((candidate) => idOf(candidate) === modelId);
  if (!model) throw new Error("It is no longer offered.");
  request.signal.throwIfAborted();
  const { temperature, maxTokens, extraBody } = request.parameters;
  const options = {
    justification: JUSTIFICATION,
    tools: request.tools.map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters })),
    modelOptions: { temperature, max_tokens: maxTokens, ...(extraBody as object | undefined) },
  };
  const { stream } = await model.sendRequest(toEditorMessages(request.messages), options, token);
  for await (const part of stream) {
    if (part instanceof vscode.LanguageModelTextPart) {
      yield { type: "text", delta: part.value };
    } else if (part instanceof vscode.LanguageModelToolCallPart) {
      yield { type: "tool-call", call: { id: part.callId, name: part.name, arguments: JSON.stringify(part.input) } };
    }
  }
}

function idOf({ vendor, id }: vscode.LanguageModelChat): string {
  return vendor === "copilot" ? id : `${vendor}/${id}`;
}

/** VS Code gives these at run time, though its stable types do not promise them. */
function capabilitiesOf(model: vscode.LanguageModelChat): { images?: boolean; tools?: boolean } {
  const { capabilities } = model as { capabilities?: { supportsImageToText?: boolean; supportsToolCalling?: boolean } };
  return { images: capabilities?.supportsImageToText, tools: capabilities?.supportsToolCalling };
}
