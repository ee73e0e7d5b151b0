import * as vscode from "vscode";
import type { EditorContext } from "../context";
import { pick, plainText } from "../plain-text";

export async function storedKey({ secrets }: vscode.ExtensionContext, provider: string): Promise<string | undefined> {
  return secrets.get(secretName(provider));
}

/** An empty key removes the stored one. */
export async function storeKey({ secrets }: vscode.ExtensionContext, provider: string, key: string): Promise<void> {
  await (key ? secrets.store(secretName(provider), key) : secrets.delete(secretName(provider)));
}

function secretName(provider: string): string {
  return `apiKey.${provider}`;
}

export function registerKeys(context: EditorContext): void {
  context.command("assay.setApiKey", async () => {
    const { client, active } = context;
    const current = (await client.request("session/settings", { sessionKey: active.sessionKey })).model?.provider;
    const items = (await client.request("model/providers", {}))
      .sort((a, b) => Number(b.name === current) - Number(a.name === current))
      .map(({ name, label, apiBase }) => ({ name, label, description: apiBase ?? undefined }));
    const provider = await pick(items, {
      title: "Set API Key",
      placeHolder: "For which provider?",
    });
    if (!provider) return;
    const key = await askForKey(`API key for ${provider.label}`, "Leave it empty to remove the stored key.");
    if (key === undefined) return;
    await storeKey(context.extension, provider.name, key);
    const outcome = key ? "is stored" : "was removed";
    void vscode.window.showInformationMessage(plainText(`The key for ${provider.label} ${outcome}.`));
  });
}

/** Undefined when the user backs out. */
export async function askForKey(title: string, whenEmpty: string): Promise<string | undefined> {
  const key = await vscode.window.showInputBox({
    title,
    prompt: `It is kept in VS Code's secret storage. ${whenEmpty}`,
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[\x21-\x7e]*$/.test(text.trim()) ? undefined : "A key has no spaces or accented letters.",
  });
  return key?.trim();
}
