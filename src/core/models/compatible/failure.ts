import { z } from "zod";
import { AssayError, codeOf, messageOf } from "../../../base/errors";
import type { Endpoint } from "../endpoint";
import { isContextOverflow } from "../overflow";

const LONGEST_DETAIL = 600;
const LONGEST_RETRY_AFTER_MS = 120_000;

/** What went wrong with one request, with the key removed from its text. */
export type Failure =
  /** The server said no: with an HTTP status, or in an event under HTTP 200, which may name one. */
  | { kind: "refusal"; status: number | undefined; inStream: boolean; detail: string; text: string; waitMs?: number }
  | { kind: "network"; code: string; detail: string }
  | { kind: "known"; error: AssayError };

export interface Diagnosis {
  error: AssayError;
  /** A few words for the user, present when asking again may help. */
  retryReason?: string;
}

const optionalText = z.string().optional().catch(undefined);
const errorBody = z.object({
  message: optionalText,
  detail: optionalText,
  type: optionalText,
  param: optionalText,
  code: z.union([z.string(), z.number()]).optional().catch(undefined),
  /** OpenRouter puts the words of the provider behind it here. */
  metadata: z.object({ raw: optionalText }).optional().catch(undefined),
});

/** An error that a server reported inside a response with status 200. */
export class ReportedError extends Error {
  constructor(readonly error: unknown) {
    super(typeof error === "string" ? error : JSON.stringify(error));
  }
}

export function observe(error: unknown, apiKey: string | undefined): Failure {
  if (error instanceof AssayError) return { kind: "known", error };
  const tidy = (text: string): string =>
    (apiKey && apiKey.length >= 8 ? text.replaceAll(apiKey, "[key]") : text)
      .slice(0, 10 * LONGEST_DETAIL)
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, LONGEST_DETAIL);

  const { status, headers, error: body } = error as { status?: number; headers?: Headers; error?: unknown };
  if (status === undefined && body === undefined) {
    let root = error;
    while (root instanceof Error && root.cause instanceof Error) root = root.cause;
    // `openai` drops the cause of a connection that timed out, and keeps only this message.
    const fallback = error instanceof SyntaxError ? "MALFORMED" : /timed out/i.test(messageOf(root)) ? "TIMEOUT" : "";
    return { kind: "network", code: codeOf(root) ?? fallback, detail: tidy(messageOf(root) || (codeOf(root) ?? "")) };
  }
  // Gemini wraps its error in a list.
  const inner: unknown = Array.isArray(body) ? (body[0] as { error?: unknown } | undefined)?.error : body;
  const fields = errorBody.safeParse(inner).data ?? {};
  const said = typeof inner === "string" ? inner : (fields.message ?? fields.detail ?? messageOf(error));
  const detail = tidy([said, fields.metadata?.raw].filter(Boolean).join(": "));
  const named = Number(fields.code);
  return {
    kind: "refusal",
    status: status ?? (named >= 400 && named < 600 ? named : undefined),
    inStream: status === undefined,
    detail,
    text: [detail, fields.code, fields.type, fields.param].filter(Boolean).join(" ").toLowerCase(),
    waitMs: status === undefined ? undefined : retryAfterMs(headers),
  };
}

export function diagnose(failure: Failure, endpoint: Endpoint): Diagnosis {
  switch (failure.kind) {
    case "known":
      return { error: failure.error };
    case "network":
      return diagnoseNetwork(failure, endpoint);
    case "refusal":
      return diagnoseRefusal(failure, endpoint);
  }
}

function diagnoseRefusal(refusal: Failure & { kind: "refusal" }, endpoint: Endpoint): Diagnosis {
  const { status = 0, text, detail, waitMs = 0 } = refusal;
  const setting = `providers.${endpoint.provider}`;
  const fail = (code: string, what: string, remedy: string, retryReason?: string): Diagnosis => {
    const problem = `${nameOf(endpoint)} ${what}${status ? ` (HTTP ${status})` : ""}: ${sentence(detail)}`;
    return { error: new AssayError(code, problem, { remedy }), retryReason };
  };

  if (
    status === 401 ||
    /invalid[_ ]api[_ ]key|api[_ ]key[_ ](is )?(not valid|invalid)|pass a valid api key/.test(text)
  ) {
    const remedy = `Check ${setting}.apiKey in the config, or run "Assay: Set API Key".`;
    return fail("model.auth", "did not accept the API key", remedy);
  }
  if (status === 402 || isOutOfQuota(text, waitMs)) {
    const remedy = "Add credit or raise the quota in the provider's billing settings, or choose another model.";
    return fail("model.quota", "has no quota or credit left for this key", remedy);
  }
  if (status === 413 || (status !== 429 && isContextOverflow(text))) {
    const remedy = "Run /compact, start a new session, or choose a model with a larger context window.";
    return fail("model.context-overflow", "found the prompt too long", remedy);
  }
  if (status === 403) return fail("model.auth", "denied access", "Check that the API key may use this model.");
  if (status === 404 || status === 405) {
    const remedy = `Check the model's name, and ${setting}.apiBase, which usually ends in /v1.`;
    return fail("model.not-found", `has no such model or path under ${endpoint.apiBase}`, remedy);
  }
  if (status >= 300 && status < 400) {
    const remedy = `Assay follows no redirect with your data. Set ${setting}.apiBase to the final address.`;
    return fail("model.redirect", "redirected the request", remedy);
  }
  const limited = status === 429;
  if (limited || status === 408 || status >= 500 || (!status && /overloaded/.test(text))) {
    const [code, what] = limited ? ["model.rate-limit", "is limiting requests"] : ["model.unavailable", "failed"];
    if (waitMs > LONGEST_RETRY_AFTER_MS) return fail(code, what, `Try again in ${Math.ceil(waitMs / 60_000)} minutes.`);
    const reason = `${nameOf(endpoint)} ${what}${status ? ` (HTTP ${status})` : ""}`;
    return fail(code, what, "Try again later, or choose another model.", reason);
  }
  if (refusal.inStream) return fail("model.stream", "broke off its reply", "Try again, or choose another model.");
  return fail("model.rejected", "rejected the request", "Check the model's settings, or choose another model.");
}

function diagnoseNetwork({ code, detail }: Failure & { kind: "network" }, endpoint: Endpoint): Diagnosis {
  const name = nameOf(endpoint);
  const setting = `providers.${endpoint.provider}`;
  if (code === "MALFORMED") {
    const remedy = `Try again. If it persists, check that ${setting}.apiBase is an OpenAI-compatible server.`;
    return { error: new AssayError("model.protocol", `${name} sent something that is not JSON.`, { remedy }) };
  }
  if (/^(UND_ERR_(HEADERS|BODY)_)?TIMEOUT$/.test(code)) {
    const problem = `${name} did not answer in time; it may stay silent for ${endpoint.timeoutMs / 1000} s.`;
    const remedy = `Try again, or raise ${setting}.timeoutSeconds.`;
    return { error: new AssayError("model.timeout", problem, { remedy }), retryReason: `${name} went silent` };
  }
  const certificate = /CERT|SSL|TLS|SIGNATURE/.test(code);
  const remedy = certificate
    ? `Check ${setting}.apiBase. A private certificate authority can be named in NODE_EXTRA_CA_CERTS.`
    : `Check ${endpoint.local ? "that the server is running" : "the network and HTTPS_PROXY"}, and ${setting}.apiBase.`;
  const problem = `The connection to "${endpoint.provider}" at ${endpoint.apiBase} failed: ${sentence(detail)}`;
  return {
    error: new AssayError("model.connection", problem, { remedy }),
    retryReason: certificate || code === "ENOTFOUND" ? undefined : `The connection to ${name} failed`,
  };
}

/** Gemini words a passing rate limit like OpenAI's empty account, but says when to come back. */
function isOutOfQuota(text: string, waitMs: number): boolean {
  if (/insufficient[_ ](quota|credit|balance|funds)|credit balance|billing[_ ]hard[_ ]limit/.test(text)) return true;
  return (
    /exceed.{0,30}quota|quota.{0,30}(exceeded|exhausted)/.test(text) && !waitMs && !/retry in|per.?minute/.test(text)
  );
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const milliseconds = headers?.get("retry-after-ms");
  const value = headers?.get("retry-after");
  const readings = [
    milliseconds ? Number(milliseconds) : NaN,
    value ? Number(value) * 1000 : NaN,
    value ? Date.parse(value) - Date.now() : NaN,
  ];
  const waitMs = readings.find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, Math.ceil(waitMs));
}

export function nameOf({ builtIn, provider }: Endpoint): string {
  return builtIn?.label ?? `"${provider}"`;
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
