import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import type { Call } from "../../base/rpc";
import type { HostedModelInfo, HostedPart, HostedPrompt } from "../../protocol/model";
import type { ClientRequests } from "../../protocol/requests";
import { toEditorMessages } from "./editor-messages";

const JUSTIFICATION = "Assay sends your questions, and the output of the cells that it runs, to this model.";
/** The type of the data part in which Copilot, and the extensions that follow it, report tokens. */
const USAGE_TYPE = "usage";

/** Whatever `vscode.lm` offers. Copilot's models go by their own id, and those of other extensions by vendor/id. */
export async function listEditorModels(): Promise<HostedModelInfo[]> {
  return (await vscode.lm.selectChatModels()).map((model) => ({
    id: idOf(model),
    label: model.name,
    destination: model.vendor === "copilot" ? "GitHub Copilot" : `${model.vendor}, through VS Code`,
    contextWindowTokens: model.maxInputTokens,
    vendor: model.vendor === "copilot" ? "github-copilot" : undefined,
    ...capabilitiesOf(model),
  }));
}

export async function askEditorModel(
  request: ClientRequests["editorModel/reply"]["params"],
  { signal, report }: Call<HostedPart>,
): Promise<void> {
  const cancellation = new vscode.CancellationTokenSource();
  signal.addEventListener("abort", () => cancellation.cancel());
  try {
    const model = (await vscode.lm.selectChatModels()).find((candidate) => idOf(candidate) === request.modelId);
    if (!model) throw new Error("It is no longer offered.");
    signal.throwIfAborted();
    for await (const part of reply(model, request, cancellation.token)) {
      signal.throwIfAborted();
      report(part);
    }
  } catch (error) {
    if (!(error instanceof vscode.LanguageModelError) || error.code !== "NoPermissions") throw error;
    throw new AssayError("model.auth", `VS Code has not allowed Assay to use ${request.modelId}.`, {
      remedy: "Try again and allow it, or choose another model.",
      cause: error,
    });
  } finally {
    cancellation.dispose();
  }
}

async function* reply(
  model: vscode.LanguageModelChat,
  request: HostedPrompt,
  token: vscode.CancellationToken,
): AsyncIterable<HostedPart> {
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
    } else if (part instanceof vscode.LanguageModelDataPart && part.mimeType === USAGE_TYPE) {
      yield { type: "usage", usage: jsonIn(part.data) };
    } else {
      yield { type: "progress" };
    }
  }
}

/** Counts that cannot be read are estimated, which is no reason to lose the reply. */
function jsonIn(data: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(data));
  } catch {
    return undefined;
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
