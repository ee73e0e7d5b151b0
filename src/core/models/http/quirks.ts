import { z } from "zod";
import type { ApiName } from "../../config/models";
import { WANTS_RESPONSES, type Failure } from "./failure";

const QUIRKS = [
  "no-temperature",
  "other-token-field",
  "no-max-tokens",
  "no-reasoning-effort",
  "no-stream-options",
  "no-provider-data",
  "no-images",
  "no-tools",
  "alternating-roles",
  "other-api",
  "no-reasoning-summary",
  "no-encrypted-reasoning",
  "stale-reasoning",
  "thinking-budget",
  "no-cache-marks",
  "short-call-ids",
  "no-store-field",
] as const;

/** A way in which requests are changed for a model that rejects the usual form. */
export type Quirk = (typeof QUIRKS)[number];

/** Something about a request that a server might reject. */
export type Feature =
  ApiName | "default-api" | "temperature" | "max-tokens" | "effort" | "tools" | "images" | "provider-data";

/** A request that was refused. */
export interface Sent {
  features: Set<Feature>;
  /** The keys of the user's `extraBody`. */
  extraFields: string[];
  quirks: Set<Quirk>;
}

export interface QuirkStore {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
}

export interface Adaptation {
  quirk: Quirk;
  /** False when the fault may lie with this request, not with the model. */
  lasting: boolean;
  /** What the user loses by it, after the model's name. */
  warning?: string;
}

interface Rule extends Adaptation {
  /** All must match the error. */
  wording: RegExp[];
  /** What the request must have had, for the change to make a difference. */
  needs?: Feature[];
}

const UNSUPPORTED =
  /unsupported|(not|n't|no endpoints.{0,20}|only) support|not (allowed|permitted|enabled|available|accept)|disabled|unknown|unrecognized|unexpected|requires? -|not a (multimodal|vision)/;
const IMAGE = /image|\bvision|multimodal/;
/** Words that blame one image or one tool, where the model takes others. */
const ONE_IMAGE =
  /\bformat|too (large|big|many)|exceed|could not process|valid image|size|dimension|decode|corrupt|mime|media.type/;
const ONE_TOOL =
  /schema|too (many|long)|maximum|unique|duplicate|tool_call_id|tool_use_id|[._]parameters|tools[.[]\d|reasoning_effort/;

/** The first rule that fits is taken. */
const RULES: Rule[] = [
  { quirk: "other-api", wording: [WANTS_RESPONSES], needs: ["default-api", "chat"], lasting: true },
  {
    quirk: "other-api",
    wording: [
      /not supported (with|in|by) the responses api|responses (api|operation).{0,40}(not|only)|operation is unsupported/,
    ],
    needs: ["default-api", "responses"],
    lasting: true,
  },
  // Claude's thinking is bound to all that came before it, so a summary or a new system prompt voids it. OpenAI's is
  // bound to the organisation of the key.
  {
    quirk: "stale-reasoning",
    wording: [
      /signature.{0,20}thinking|thinking.{0,60}(signature|cannot be modified)|invalid_encrypted_content|encrypted content.{0,80}(verified|decrypted)|required (following|.reasoning.) item|item with id .rs_/,
    ],
    needs: ["provider-data"],
    lasting: false,
  },
  {
    quirk: "no-encrypted-reasoning",
    wording: [/encrypted.content|\binclude\b/, UNSUPPORTED],
    needs: ["responses"],
    lasting: true,
  },
  { quirk: "no-reasoning-summary", wording: [/reasoning[. ]summar/], needs: ["responses"], lasting: true },
  {
    quirk: "thinking-budget",
    wording: [/adaptive|output_config|effort parameter/, /^(?!.*(effort level|should be .low|type\.disabled))/],
    needs: ["messages", "effort"],
    lasting: true,
  },
  { quirk: "no-cache-marks", wording: [/cache_control|prompt_cache_key/], lasting: true },
  // Azure passes the field on to other makers' models, which store nothing and do not know it.
  { quirk: "no-store-field", wording: [/\bstore\b/, /extra|unknown|unrecognized/], needs: ["chat"], lasting: true },
  {
    quirk: "short-call-ids",
    wording: [/tool.call.id was|tool_calls\[\d+\]\.id|tool_use\.id/],
    needs: ["chat"],
    lasting: true,
  },
  {
    quirk: "no-temperature",
    wording: [/temperature/],
    needs: ["temperature"],
    lasting: true,
    warning: "rejects this temperature, so its own is used.",
  },
  {
    quirk: "other-token-field",
    wording: [/max_(completion_)?tokens/, new RegExp(`${UNSUPPORTED.source}|instead`)],
    needs: ["chat", "max-tokens"],
    lasting: true,
  },
  {
    quirk: "no-max-tokens",
    wording: [/max_?(completion_|output_?)?tokens/],
    needs: ["max-tokens"],
    lasting: true,
    warning: "rejects this maxTokens, so a default limit is used.",
  },
  {
    quirk: "no-reasoning-effort",
    wording: [/effort|does not support thinking|thinking\.type/],
    needs: ["effort"],
    lasting: true,
    warning: "rejects this reasoningEffort, so its own is used.",
  },
  { quirk: "no-stream-options", wording: [/stream_options|include_usage/], lasting: true },
  {
    quirk: "no-provider-data",
    wording: [/reasoning_(content|details)|extra_content/, UNSUPPORTED],
    needs: ["provider-data"],
    lasting: true,
  },
  {
    quirk: "no-images",
    wording: [IMAGE, ONE_IMAGE],
    needs: ["images"],
    lasting: false,
    warning: "could not read an image, so this request goes without images.",
  },
  {
    quirk: "no-images",
    wording: [new RegExp(`${IMAGE.source}|content.{0,30}must be a string`)],
    needs: ["images"],
    lasting: true,
    warning: "takes no images, so it will not see figures or attachments.",
  },
  {
    quirk: "no-tools",
    wording: [/role .?user.? after role .?tool/],
    needs: ["tools"],
    lasting: false,
    warning: "takes no message straight after a tool's result, so this request goes without tools.",
  },
  {
    quirk: "no-tools",
    wording: [
      /tool|function.call/,
      new RegExp(`${UNSUPPORTED.source}|\\btools\\b`),
      new RegExp(`^(?!.*(${ONE_TOOL.source}))`),
    ],
    needs: ["tools"],
    lasting: true,
    warning: "takes no tools, so it can only run cells.",
  },
  {
    quirk: "alternating-roles",
    wording: [
      /must alternate|successive user|system (role|message).{0,30}(not support|beginning)|developer instruction/,
    ],
    lasting: true,
  },
];

/** The change that may get a refused request accepted. */
export function adaptationFor(failure: Failure, { features, extraFields, quirks }: Sent): Adaptation | undefined {
  if (failure.kind !== "refusal") return undefined;
  const { status = 400, text } = failure;
  // OpenRouter says 404 when no route has a feature, and llama.cpp says 500.
  const aboutTheRequest =
    [400, 415, 422].includes(status) ||
    ([404, 500, 501].includes(status) && (UNSUPPORTED.test(text) || /must alternate/.test(text)));
  if (!aboutTheRequest) return undefined;
  const mayChangeApi = features.has("default-api") && !quirks.has("other-api");
  // Giving up the tools or the reasoning would hide the remedy, which is to name the other API.
  if (WANTS_RESPONSES.test(text) && !mayChangeApi) return undefined;
  const stray = extraFields.find((field) => text.includes(field.toLowerCase()));
  if (stray && mayChangeApi && !features.has("chat") && /unknown|unsupported|extra inputs/.test(text)) {
    const warning = `is reached through chat completions, since its own API has no "${stray}", which is in extraBody.`;
    return { quirk: "other-api", lasting: true, warning };
  }
  return RULES.find(
    ({ quirk, needs = [], wording }) =>
      !quirks.has(quirk) && needs.every((need) => features.has(need)) && wording.every((pattern) => pattern.test(text)),
  );
}

const storedQuirks = z.array(z.enum(QUIRKS)).catch([]);

export function recallQuirks(store: QuirkStore, key: string): Set<Quirk> {
  return new Set(storedQuirks.parse(store.get(key) ?? []));
}
