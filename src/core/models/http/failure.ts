import { z } from "zod";
import { AssayError, codeOf, messageOf } from "../../../base/errors";
import type { Endpoint } from "../endpoint";
import { isContextOverflow } from "../overflow";

const LONGEST_DETAIL = 600;
const LONGEST_RETRY_AFTER_MS = 120_000;

/** How OpenAI and Azure refuse a model, or tools for it, over chat completions. */
export const WANTS_RESPONSES =
  /(use|only supported in) (the )?\/?(v1\/responses|responses api)|function tools with reasoning_effort/;

/** What went wrong with one request, with the key removed from its text. */
export type Failure =
  /** The server said no: with an HTTP status, or in an event under HTTP 200, which may name one. */
  | { kind: "refusal"; status: number | undefined; inStream: boolean; detail: string; text: string; waitMs?: number }
  | { kind: "network"; code: string; detail: string; silentMs?: number }
  | { kind: "known"; error: AssayError; passing?: boolean };

export interface Diagnosis {
  error: AssayError;
  /** A few words for the user, present when asking again may help. */
  retryReason?: string;
  /** How long the server asked for before that. */
  waitMs?: number;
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
  /** Google's `RetryInfo` and `QuotaFailure`. */
  details: z
    .array(z.object({ retryDelay: optionalText, violations: z.array(z.object({ quotaId: optionalText })).optional() }))
    .optional()
    .catch(undefined),
});

/** The status that an error within a stream stands for, by its code or its type. */
const STATUS_OF = new Map([
  ["server_error", 500],
  ["api_error", 500],
  ["internal_error", 500],
  ["internal_server_error", 500],
  ["service_unavailable", 503],
  ["service_unavailable_error", 503],
  ["server_is_overloaded", 503],
  ["timeout_error", 504],
  ["overloaded_error", 529],
  ["rate_limit_exceeded", 429],
  ["rate_limit_error", 429],
  ["too_many_requests", 429],
]);

/** An error that a server reported, in the shape of the SDKs' own. It has no status when it came under HTTP 200. */
export class ReportedError extends Error {
  readonly status: number | undefined;
  readonly headers: Headers | undefined;

  constructor(
    readonly error: unknown,
    response?: Response,
  ) {
    super(typeof error === "string" ? error : JSON.stringify(error));
    this.status = response?.status;
    this.headers = response?.headers;
  }

  static from(text: string, response?: Response): ReportedError {
    try {
      return new ReportedError(JSON.parse(text) ?? text, response);
    } catch {
      return new ReportedError(text || "no reason given", response);
    }
  }
}

/** A fault that the same request may well not meet again. */
export class PassingError extends Error {
  constructor(readonly fault: AssayError) {
    super(fault.message);
  }
}

export class Silence extends Error {
  constructor(readonly silentMs: number) {
    super(`Nothing arrived for ${silentMs} ms.`);
  }
}

export function observe(error: unknown, apiKey: string | undefined): Failure {
  if (error instanceof AssayError) return { kind: "known", error };
  if (error instanceof PassingError) return { kind: "known", error: error.fault, passing: true };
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
    if (root instanceof Silence) return { kind: "network", code: "SILENT", detail: "", silentMs: root.silentMs };
    const code = codeOf(root) ?? (error instanceof SyntaxError ? "MALFORMED" : "");
    return { kind: "network", code, detail: tidy(messageOf(root) || code) };
  }
  const inner = unwrap(body);
  const fields = errorBody.safeParse(inner).data ?? {};
  const said = typeof inner === "string" ? inner : (fields.message ?? fields.detail ?? messageOf(error));
  const detail = tidy([said, fields.metadata?.raw].filter(Boolean).join(": "));
  const numbered = Number(fields.code);
  const named = STATUS_OF.get(String(fields.code)) ?? STATUS_OF.get(fields.type ?? "");
  const quotas = fields.details?.flatMap(({ violations = [] }) => violations.map(({ quotaId }) => quotaId)) ?? [];
  const delays = [
    ...(fields.details ?? []).map(({ retryDelay }) => retryDelay),
    /(?:retry|try again) in (\S+)/i.exec(said)?.[1],
  ];
  return {
    kind: "refusal",
    status: status ?? (numbered >= 400 && numbered < 600 ? numbered : named),
    inStream: status === undefined,
    detail,
    text: [detail, fields.code, fields.type, fields.param, ...quotas].filter(Boolean).join(" ").toLowerCase(),
    // The headers of a stream that began well say nothing of an error within it.
    waitMs: (status === undefined ? undefined : retryAfterMs(headers)) ?? delays.map(durationMs).find(Boolean),
  };
}

/** Gemini wraps its error in a list, and most servers put it under `error`. */
function unwrap(body: unknown): unknown {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  return (first as { error?: unknown } | null | undefined)?.error ?? first;
}

export function diagnose(failure: Failure, endpoint: Endpoint): Diagnosis {
  switch (failure.kind) {
    case "known":
      return {
        error: failure.error,
        retryReason: failure.passing ? `${nameOf(endpoint)} broke off its reply` : undefined,
      };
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
    return { error: new AssayError(code, problem, { remedy }), retryReason, waitMs: refusal.waitMs };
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
  if (endpoint.api === "chat" && WANTS_RESPONSES.test(text)) {
    return fail("model.rejected", "rejected the request", `Set ${setting}.api to "responses".`);
  }
  if (status === 403) return fail("model.auth", "denied access", "Check that the API key may use this model.");
  if (status === 404 || status === 405) {
    const remedy = `Check the model's name, ${endpoint.api === "chat" ? "" : `that the server speaks the ${endpoint.api} API, `}and ${setting}.apiBase, which usually ends in /v1.`;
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

function diagnoseNetwork({ code, detail, silentMs }: Failure & { kind: "network" }, endpoint: Endpoint): Diagnosis {
  const name = nameOf(endpoint);
  const setting = `providers.${endpoint.provider}`;
  if (code === "MALFORMED") {
    const remedy = `Try again. If it persists, check that ${setting}.apiBase is a model server.`;
    return { error: new AssayError("model.protocol", `${name} sent something that is not JSON.`, { remedy }) };
  }
  if (/^(SILENT|UND_ERR_(HEADERS|BODY)_TIMEOUT)$/.test(code)) {
    const problem = `${name} did not answer in time; it may stay silent for ${(silentMs ?? endpoint.timeoutMs) / 1000} s.`;
    const remedy = `Try again, or raise ${setting}.timeoutSeconds.`;
    return { error: new AssayError("model.timeout", problem, { remedy }), retryReason: `${name} went silent` };
  }
  const certificate = /CERT|SSL|TLS|SIGNATURE/.test(code);
  const remedy = certificate
    ? `Check ${setting}.apiBase. VS Code trusts the system's certificates; elsewhere, name a private authority in NODE_EXTRA_CA_CERTS.`
    : `Check ${endpoint.local ? "that the server is running" : "the network and the proxy (http.proxy in VS Code, or HTTPS_PROXY)"}, and ${setting}.apiBase.`;
  const problem = `The connection to "${endpoint.provider}" at ${endpoint.apiBase} failed: ${sentence(detail)}`;
  return {
    error: new AssayError("model.connection", problem, { remedy }),
    retryReason: certificate || code === "ENOTFOUND" ? undefined : `The connection to ${name} failed`,
  };
}

/** Gemini words a passing rate limit like OpenAI's empty account, but says when to come back, even for a daily one. */
function isOutOfQuota(text: string, waitMs: number): boolean {
  if (/insufficient[_ ](quota|credit|balance|funds)|credit balance|billing[_ ]hard[_ ]limit/.test(text)) return true;
  if (/quota/.test(text) && /perday/.test(text)) return true;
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

/** Reads "34s", "1m12.5s" or "250ms". */
function durationMs(text: string | undefined): number | undefined {
  const units: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
  const parts = [...(text ?? "").matchAll(/([\d.]+)(ms|[smh])/g)];
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (units[unit] ?? 0), 0);
  return total > 0 ? Math.ceil(total) : undefined;
}

export function nameOf({ builtIn, provider }: Endpoint): string {
  return builtIn?.label ?? `"${provider}"`;
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
