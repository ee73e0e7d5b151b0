import * as vscode from "vscode";
import type { Image, ModelMessage } from "../../protocol/model";

const { User, Assistant } = vscode.LanguageModelChatMessageRole;

/** `vscode.lm` has no system role, and takes a tool's result as part of a user message. */
export function toEditorMessages(messages: ModelMessage[]): vscode.LanguageModelChatMessage[] {
  return messages.map(
    (message) => new vscode.LanguageModelChatMessage(message.role === "assistant" ? Assistant : User, partsOf(message)),
  );
}

function partsOf(message: ModelMessage): vscode.LanguageModelInputPart[] {
  const text = new vscode.LanguageModelTextPart(message.text);
  switch (message.role) {
    case "system":
      return [text];
    case "user":
      return [text, ...imageParts(message.images)];
    case "tool":
      return [new vscode.LanguageModelToolResultPart(message.toolCallId, [text, ...imageParts(message.images)])];
    case "assistant": {
      const calls = (message.toolCalls ?? []).map(
        (call) => new vscode.LanguageModelToolCallPart(call.id, call.name, inputOf(call.arguments)),
      );
      return message.text === "" && calls.length > 0 ? calls : [text, ...calls];
    }
  }
}

export function imageParts(images: Image[] = []): vscode.LanguageModelDataPart[] {
  return images.map(({ data, mimeType }) => vscode.LanguageModelDataPart.image(Buffer.from(data, "base64"), mimeType));
}

/** Another model of the session may have written arguments that are not a JSON object. */
function inputOf(text: string): object {
  try {
    const input: unknown = JSON.parse(text);
    return typeof input === "object" && input !== null ? input : {};
  } catch {
    return {};
  }
}
