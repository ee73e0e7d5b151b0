import { AssayError } from "../../base/errors";
import type { ApiName, ProviderSettings } from "../config/models";
import { BUILT_IN_PROVIDERS, type BuiltInProvider } from "../config/providers";

const REMOTE_TIMEOUT_SECONDS = 300;
/** A local server may load the model and read a long prompt on a CPU before it says anything. */
const LOCAL_TIMEOUT_SECONDS = 1800;
/** Once it has begun, it is silent only while it writes a tool call, which Ollama sends whole. */
const LOCAL_STALL_SECONDS = 600;
const DEFAULT_RETRIES = 4;

export type Secrets = (provider: string) => Promise<string | undefined>;

/** A model server, and how to talk to it. */
export interface Endpoint {
  provider: string;
  builtIn: BuiltInProvider | undefined;
  apiBase: string;
  api: ApiName;
  /** The config names the API. */
  apiIsSet: boolean;
  /** The address is a built-in vendor's own. */
  atVendor: boolean;
  /** A built-in vendor's models answer here: at its own address, or behind a gateway that speaks its own API. */
  vendor: boolean;
  local: boolean;
  /** For people: a host name, or "this machine". */
  destination: string;
  extraHeaders: Record<string, string>;
  extraBody: Record<string, unknown>;
  /** How long the server may stay silent before its reply begins, and within it. */
  timeoutMs: number;
  stallMs: number;
  maxRetries: number;
  /** Looked up for each request, so that a new key counts at once. Rejects when one is needed and there is none. */
  apiKey(): Promise<string | undefined>;
}

export function endpointOf(
  provider: string,
  settings: ProviderSettings = {},
  secrets?: Secrets,
  variables: NodeJS.ProcessEnv = process.env,
): Endpoint {
  const builtIn = BUILT_IN_PROVIDERS.get(provider);
  const url = baseUrl(provider, settings.apiBase ?? builtIn?.apiBase);
  const local = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(url.hostname);
  const atOwnAddress = builtIn?.apiBase ? new URL(builtIn.apiBase).origin === url.origin : isAzure(url);
  const atVendor = builtIn?.vendor !== undefined && atOwnAddress;
  // Azure serves Responses only under /openai. Foundry's other addresses speak chat completions.
  const foundry = provider === "azure" && atOwnAddress && !url.pathname.includes("/openai/");
  const ownApi = foundry ? "chat" : (builtIn?.api ?? "chat");
  const api = settings.api ?? (atVendor ? ownApi : "chat");
  // A vendor's key is taken from its usual variable only on the way to that vendor.
  const keyNames = builtIn && atVendor ? builtIn.keyNames : [];
  return {
    provider,
    builtIn,
    apiBase: url.href.replace(/\/+$/, ""),
    api,
    apiIsSet: settings.api !== undefined,
    atVendor,
    vendor: atVendor || (builtIn?.vendor !== undefined && api === ownApi),
    local,
    destination: local ? "this machine" : url.host,
    extraHeaders: settings.extraHeaders ?? {},
    extraBody: settings.extraBody ?? {},
    timeoutMs: 1000 * (settings.timeoutSeconds ?? (local ? LOCAL_TIMEOUT_SECONDS : REMOTE_TIMEOUT_SECONDS)),
    stallMs: 1000 * (settings.timeoutSeconds ?? (local ? LOCAL_STALL_SECONDS : REMOTE_TIMEOUT_SECONDS)),
    maxRetries: settings.maxRetries ?? DEFAULT_RETRIES,
    async apiKey() {
      const candidates = [await secrets?.(provider), settings.apiKey, ...keyNames.map((name) => variables[name])];
      const key = candidates.map((candidate) => candidate?.trim()).find(Boolean);
      if (key || keyNames.length === 0 || settings.extraHeaders) return key;
      throw new AssayError("config.no-key", `There is no API key for "${provider}".`, {
        remedy: `Set ${keyNames.join(" or ")}, or providers.${provider}.apiKey in the config, or run "Assay: Set API Key".`,
      });
    },
  };
}

/** The address of a path under `apiBase`, with any query that `apiBase` has. */
export function urlOf({ apiBase }: Endpoint, path: string): URL {
  const url = new URL(apiBase);
  url.pathname = url.pathname.replace(/\/*$/, "") + path;
  return url;
}

function baseUrl(provider: string, address: string | undefined): URL {
  const example = provider === "azure" ? "https://RESOURCE.openai.azure.com" : "http://127.0.0.1:8000/v1";
  const refuse = (problem: string): AssayError =>
    new AssayError("config.provider", `The provider "${provider}" ${problem}.`, {
      remedy: `Set providers.${provider}.apiBase to a URL such as ${example}.`,
    });
  if (address === undefined) throw refuse("has no address");
  const url = URL.parse(address.trim());
  if (!url || !/^https?:$/.test(url.protocol)) throw refuse("has an address that is not an http or https URL");
  if (url.username || url.password) throw refuse("has a password in its address, which belongs in apiKey");
  url.hash = "";
  url.pathname = url.pathname.replace(/\/(chat\/completions|responses|messages)\/?$/, "");
  // The portal shows a deployment's own address, which takes neither a bearer key nor the name of another model.
  if (provider === "azure" && /^\/openai(\/deployments\/|\/?$)/.test(url.pathname)) return new URL("/openai/v1", url);
  if (url.pathname === "/") {
    if (provider === "azure") url.pathname = "/openai/v1";
    else if (provider === "ollama" || provider === "lmstudio") url.pathname = "/v1";
  }
  return url;
}

function isAzure(url: URL): boolean {
  return /\.azure\.(com|us|cn)$/.test(url.hostname);
}
