import { z } from "zod";
import type { Failure } from "./failure";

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
] as const;

/** A way in which requests are changed for a model that rejects the usual form. */
export type Quirk = (typeof QUIRKS)[number];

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
  needs?: string;
}

const UNSUPPORTED =
  /unsupported|(not|n't|no endpoints.{0,20}|only) support|not (allowed|permitted|enabled|available|accept)|disabled|unknown|unrecognized|unexpected|requires? -|not a (multimodal|vision)/;
const IMAGE = /image|\bvision|multimodal/;
/** Words that blame one image or one tool, where the model takes others. */
const ONE_IMAGE = /\bformat|too (large|big|many)|size|dimension|decode|corrupt|mime|media.type/;
const ONE_TOOL =
  /schema|too (many|long)|maximum|unique|duplicate|tool_call_id|tool_use_id|[._]parameters|tools[.[]\d|reasoning_effort/;

/** The first rule that fits is taken. */
const RULES: Rule[] = [
  {
    quirk: "no-temperature",
    wording: [/temperature/],
    needs: "temperature",
    lasting: true,
    warning: "rejects this temperature, so its own is used.",
  },
  {
    quirk: "other-token-field",
    wording: [/max_(completion_)?tokens/, new RegExp(`${UNSUPPORTED.source}|instead`)],
    needs: "max-tokens",
    lasting: true,
  },
  {
    quirk: "no-max-tokens",
    wording: [/max_?(completion_|output_?)?tokens/],
    needs: "max-tokens",
    lasting: true,
    warning: "rejects this maxTokens, so its own limit is used.",
  },
  {
    quirk: "no-reasoning-effort",
    wording: [/reasoning[_. ]?effort|does not support thinking/],
    needs: "reasoning_effort",
    lasting: true,
    warning: "rejects this reasoningEffort, so its own is used.",
  },
  { quirk: "no-stream-options", wording: [/stream_options|include_usage/], lasting: true },
  {
    quirk: "no-provider-data",
    wording: [/reasoning_(content|details)|extra_content/, UNSUPPORTED],
    needs: "provider-data",
    lasting: true,
  },
  {
    quirk: "no-images",
    wording: [IMAGE, ONE_IMAGE],
    needs: "images",
    lasting: false,
    warning: "could not read an image, so this request goes without images.",
  },
  {
    quirk: "no-images",
    wording: [new RegExp(`${IMAGE.source}|content.{0,30}must be a string`)],
    needs: "images",
    lasting: true,
    warning: "takes no images, so it will not see figures or attachments.",
  },
  {
    quirk: "no-tools",
    wording: [/role .?user.? after role .?tool/],
    needs: "tools",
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
    needs: "tools",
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

/** The change that may get a refused request accepted. `features` names what the request had. */
export function adaptationFor(failure: Failure, features: Set<string>, tried: Set<Quirk>): Adaptation | undefined {
  if (failure.kind !== "refusal") return undefined;
  const { status = 400, text } = failure;
  // OpenRouter says 404 when no route has a feature, and llama.cpp says 500.
  const aboutTheRequest =
    [400, 415, 422].includes(status) ||
    ([404, 500, 501].includes(status) && (UNSUPPORTED.test(text) || /must alternate/.test(text)));
  if (!aboutTheRequest) return undefined;
  return RULES.find(
    ({ quirk, needs, wording }) =>
      !tried.has(quirk) && (!needs || features.has(needs)) && wording.every((pattern) => pattern.test(text)),
  );
}

const storedQuirks = z.array(z.enum(QUIRKS)).catch([]);

export function recallQuirks(store: QuirkStore, key: string): Set<Quirk> {
  return new Set(storedQuirks.parse(store.get(key) ?? []));
}
