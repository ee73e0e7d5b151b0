import * as vscode from "vscode";
import { codeOf, messageOf } from "../../base/errors";
import { unusedName } from "../../base/text";
import {
  EDITOR_PROVIDER,
  type Credentials,
  type ListedModel,
  type ModelTrial,
  type ProviderInfo,
} from "../../protocol/model";
import type { EditorContext } from "../context";
import { pick, plainText } from "../plain-text";
import { withProgress } from "../progress";
import { askForKey } from "./keys";
import { useModel } from "./picker";

const TITLE = "Connect a Model";
const OTHER_SERVER: ProviderInfo = { name: "", label: "the server", apiBase: null, needsKey: false, configured: false };

/** Provider, address, key, model, test request. Nothing is saved before the test succeeds, and nobody else is contacted. */
export function registerConnect(context: EditorContext): void {
  context.command("assay.connectModel", async () => {
    const { sessionKey } = context.active;
    const provider = await pickProvider(context);
    let credentials: Credentials = {};
    for (;;) {
      credentials = await askCredentials(provider, credentials);
      try {
        return await connect(context, sessionKey, provider, credentials);
      } catch (error) {
        if (!/^(model|config)\./.test(codeOf(error) ?? "")) throw error;
        context.log.warn(messageOf(error));
        answered(await vscode.window.showErrorMessage(plainText(messageOf(error)), "Try Again"));
      }
    }
  });
}

async function connect(
  context: EditorContext,
  sessionKey: string,
  chosen: ProviderInfo,
  credentials: Credentials,
): Promise<void> {
  const { client } = context;
  const provider = chosen.name || (await nameForServer(context, credentials.apiBase ?? ""));
  const listed = await withProgress(`Asking ${chosen.label} for its models…`, (signal) =>
    client.request("model/list", { provider, credentials }, { signal }).catch((error: unknown) => {
      // A server that lists nothing may still answer, which the test request shows.
      if (codeOf(error) === "model.not-found") return [];
      throw error;
    }),
  );
  const model = await pickModel(provider, listed);
  const connection = { provider, credentials, model };
  const trial = await withProgress(`Sending a test request to ${model.label}…`, (signal) =>
    client.request("model/test", connection, { signal }),
  );
  await useModel(context, sessionKey, await client.request("model/save", connection));
  announce(model, trial);
}

function announce({ label }: ListedModel, { contextWindowTokens, warnings }: ModelTrial): void {
  const connected = `Connected: ${label} answered the test request.`;
  const size = contextWindowTokens
    ? `Its context window is ${contextWindowTokens.toLocaleString("en")} tokens.`
    : "Its context window is unknown: set contextWindowTokens in its preset.";
  if (warnings.length > 0) void vscode.window.showWarningMessage(plainText([connected, ...warnings].join(" ")));
  else void vscode.window.showInformationMessage(plainText(`${connected} ${size}`));
}

async function pickProvider({ client }: EditorContext): Promise<ProviderInfo> {
  const editor = { ...OTHER_SERVER, name: EDITOR_PROVIDER, label: "VS Code" };
  const rows = [
    { provider: editor, label: "Models in VS Code", description: "GitHub Copilot and others; no key" },
    ...(await client.request("model/providers", {})).map((provider) => ({
      provider,
      label: provider.label,
      description: URL.parse(provider.apiBase ?? "")?.host,
    })),
    { provider: OTHER_SERVER, label: "Another server…", description: "any OpenAI-compatible address" },
  ];
  const options = { title: TITLE, placeHolder: "Only the provider that you choose is contacted", ignoreFocusOut: true };
  return answered(await pick(rows, options)).provider;
}

/** A vendor has a fixed address and needs a key. Any other server needs an address, and may want a key. */
async function askCredentials(provider: ProviderInfo, earlier: Credentials): Promise<Credentials> {
  if (provider.name === EDITOR_PROVIDER) return {};
  const fixedAddress = provider.needsKey && provider.apiBase !== null;
  const apiBase = fixedAddress ? undefined : await askAddress(provider, earlier.apiBase ?? provider.apiBase);
  const whenEmpty = provider.needsKey
    ? "Leave it empty to use one that is already set."
    : "Leave it empty if none is needed.";
  const apiKey = answered(await askForKey(`${TITLE}: API key for ${provider.label}`, whenEmpty));
  return { apiBase, apiKey: apiKey || undefined };
}

async function askAddress({ name, label }: ProviderInfo, known: string | null): Promise<string> {
  const address = await vscode.window.showInputBox({
    title: `${TITLE}: address of ${label}`,
    value: known ?? "",
    placeHolder: name === "azure" ? "https://RESOURCE.openai.azure.com" : "http://127.0.0.1:8000/v1",
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^https?:$/.test(URL.parse(text.trim())?.protocol ?? "")
        ? undefined
        : "Enter an address that starts with http:// or https://.",
  });
  return answered(address).trim();
}

async function pickModel(provider: string, listed: ListedModel[]): Promise<ListedModel> {
  if (listed.length === 0 && provider === EDITOR_PROVIDER) {
    const message = "VS Code offers no model. Sign in to GitHub Copilot, or install an extension that provides models.";
    void vscode.window.showWarningMessage(message);
    throw new vscode.CancellationError();
  }
  const options = { title: `${TITLE}: model`, ignoreFocusOut: true, matchOnDescription: true };
  if (listed.length > 0) {
    const rows = listed.map((model) => ({
      model,
      label: model.label,
      description: model.id === model.label ? "" : model.id,
    }));
    const { model } = answered(await pick([...rows, { label: "Enter a name…", model: undefined }], options));
    if (model) return model;
  }
  const prompt = provider === "azure" ? "The name of your deployment" : "The model's name, as the server knows it";
  const id = answered((await vscode.window.showInputBox({ ...options, prompt }))?.trim() || undefined);
  return { id, label: id };
}

/** Backing out of any step ends the whole command, quietly. */
function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** The provider that has this address already, or else a new name made from it. */
async function nameForServer({ client }: EditorContext, apiBase: string): Promise<string> {
  const providers = await client.request("model/providers", {});
  const known = providers.find((provider) => provider.apiBase === apiBase);
  const taken = providers.map(({ name }) => name);
  return known?.name ?? unusedName(new URL(apiBase).host, taken);
}
