// Gives each number in a text its status.
import { Pace } from "../../base/pacing";
import { rootAgentId } from "../../base/root-agent";
import type { MarkedNumber, NumberStatus } from "../../protocol/number";
import { History, type Shown } from "./history";
import { Matcher, roundsTo, satisfies, type Match } from "./match";
import { numeralsIn } from "./text/numerals";
import { claimsIn, type Claim } from "./prose/claims";
import { inFormatOf } from "./prose/format";
import type { Markup } from "./prose/markup";
import type { Source } from "./source";
import { Standings, type Answer, type Records, type Standing } from "./standing";
import { labelWords } from "./text/words";

export interface Evidence extends Records {
  /** Oldest first. */
  sources: Source[];
}

interface Verdict {
  status: NumberStatus;
  reason: string;
  match?: Match;
  now?: string | undefined;
}

/** A sentence with more numbers than this is a list, in which one says nothing of the next. */
const MAX_RELATED = 8;
const NOT_SHOWN: Verdict = { status: "unsourced", reason: "It is in no cell's output." };
/** A later cell may have used the same names for a subgroup. */
const WHOLE = ["overall", "pooled"];
const EARLIER = ["before", "raw", "original", "initial", "from", "started", "total"];

export class Checker {
  readonly #history: History;
  readonly #matcher: Matcher;
  readonly #standings: Standings;

  constructor(private readonly evidence: Evidence) {
    this.#history = new History(evidence.sources);
    this.#matcher = new Matcher(this.#history);
    this.#standings = new Standings(this.#history, evidence);
  }

  /** @param given What the user wrote. A number from there is left out, unless a cell computed it. */
  async check(text: string, markup: Markup = "markdown", given: string[] = []): Promise<MarkedNumber[]> {
    const fromUser = given.flatMap(numeralsIn);
    const isGiven = (claim: Claim): boolean =>
      fromUser.some(({ value }) =>
        [1, claim.percent ? 100 : 1 / claim.scale].some((by) => roundsTo(Math.abs(value * by), claim)),
      );
    const marked: MarkedNumber[] = [];
    const pace = new Pace();
    for (const claims of Map.groupBy(claimsIn(text, markup), ({ sentence }) => sentence).values()) {
      for (const [claim, verdict] of await this.#judgeSentence(claims, pace)) {
        const isLinked = verdict.status === "computed" || verdict.status === "outdated";
        if (isLinked || !(isGiven(claim) || this.#isSetting(claim))) marked.push(this.#marked(claim, verdict));
      }
    }
    return marked;
  }

  #marked({ offset, hasDecimalComma, ...claim }: Claim, { status, reason, match, ...verdict }: Verdict): MarkedNumber {
    const asWritten = (number: string): string => (hasDecimalComma ? number.replace(".", ",") : number);
    const [text, now] = [asWritten(claim.text), verdict.now && asWritten(verdict.now)];
    const marked = { text, status, cellId: null, ...(now !== undefined && { now }), offset, reason };
    if (!match) return marked;
    const { cellId, agentId, sessionKey } = match.source;
    const child = agentId !== rootAgentId(sessionKey) && { childId: agentId };
    return {
      ...marked,
      cellId: status === "uncertain" ? null : cellId,
      match: {
        cellId,
        ...child,
        line: this.#history.printersOf(match)[0]?.line,
        label: match.number.label,
        text: match.number.text,
      },
    };
  }

  /** The numbers that are sure of their source then vouch for their neighbours. */
  async #judgeSentence(claims: Claim[], pace: Pace): Promise<Map<Claim, Verdict>> {
    const verdicts = new Map<Claim, Verdict>();
    for (const claim of claims) {
      await pace.rest();
      verdicts.set(claim, await this.#judge(claim, []));
    }
    for (const claim of claims.length <= MAX_RELATED ? claims : []) {
      const others = claims.flatMap((other) => (other === claim || other.bound ? [] : (verdicts.get(other) ?? [])));
      const beside = others.flatMap(({ status, match }) =>
        status === "computed" || status === "outdated" ? (match ?? []) : [],
      );
      const isOpen = claim.bound !== undefined || verdicts.get(claim)?.status === "uncertain";
      if (isOpen && beside.length > 0) verdicts.set(claim, await this.#judge(claim, beside));
    }
    return verdicts;
  }

  async #judge(claim: Claim, beside: Shown[]): Promise<Verdict> {
    let [best, bestScore] = [NOT_SHOWN, -Infinity];
    for (const match of this.#matcher.matches(claim, beside)) {
      // A number that happens to equal an outdated one, under a poorer label, does not save it.
      if (best.status === "computed" || (best.status === "outdated" && match.score < bestScore - 0.5)) break;
      const verdict = await this.#verdict(claim, match, await this.#standings.of(match));
      // Nor does it save one that was typed.
      const isChance = verdict.status === "uncertain" && best.status === "unsourced" && match.score < bestScore;
      if (best === NOT_SHOWN || (rankOf(verdict) > rankOf(best) && !isChance))
        [best, bestScore] = [verdict, match.score];
    }
    return best;
  }

  async #verdict(claim: Claim, match: Match, standing: Standing): Promise<Verdict> {
    const shown = `${match.number.text} (${match.number.label})`;
    if (standing.is === "typed") return { status: "unsourced", reason: standing.reason };
    if (standing.is === "relayed") {
      const origin = await this.#origin(match, standing.answer);
      if (origin !== "computed" && origin !== "outdated")
        return { status: "unsourced", reason: "Another model stated it, and no cell computed it." };
      if (origin === "outdated")
        return { status: origin, reason: "A child computed it from data or code that has since been replaced.", match };
    }
    const { objection } = match;
    if (objection) return { status: "uncertain", reason: `A cell showed ${shown}, but ${objection}.`, match };
    if (standing.is === "doubtful") return { status: "uncertain", reason: standing.reason, match };
    const computed: Verdict = { status: "computed", reason: `A cell computed ${shown}.`, match };
    if (standing.is !== "stale" && standing.is !== "replaced") return computed;

    const { successor, ownWords } = standing;
    const now = successor && restated(claim, match, successor);
    if (successor && now === claim.text) {
      const { text, label } = successor.number;
      return { status: "computed", reason: `A cell computed ${text} (${label}).`, match: { ...match, ...successor } };
    }
    // A count from before some rows were dropped is still a fact about the data.
    const isHistory = Number.isInteger(match.number.value) && !claim.bound;
    const meaning = standing.is === "stale" ? [] : [...ownWords, ...WHOLE, ...(isHistory ? EARLIER : [])];
    if (meaning.some((word) => claim.words.sentence.has(word))) return computed;
    const { bound = "", text = "" } = successor?.number ?? {};
    const later = successor && now === undefined ? ` A later cell shows ${bound}${text}.` : "";
    return { status: "outdated", reason: `It was computed ${standing.reason}.${later}`, match, now };
  }

  /** The status of a relayed number among the cells of the child that stated it. */
  async #origin({ number, source }: Shown, { text, agentId }: Answer): Promise<NumberStatus> {
    const sources = this.evidence.sources.filter((cell) => cell.agentId === agentId && cell !== source);
    const child = new Checker({ ...this.evidence, sources });
    const said = claimsIn(text).filter(({ value }) => [1, 100].some((by) => roundsTo(Math.abs(value * by), number)));
    const verdicts = await Promise.all(said.map((claim) => child.#judge(claim, [])));
    return verdicts.sort((a, b) => rankOf(b) - rankOf(a))[0]?.status ?? "unsourced";
  }

  /** A threshold or an option in the code, or the name of a group, as in "days above 25 mm" and "8 cylinders". */
  #isSetting(claim: Claim): boolean {
    const { value, percent, isLimit, bound, words } = claim;
    const isIt = (written: string | undefined): boolean =>
      Number(written) === value || (percent && Number(written) === value / 100);
    const isNamed = (name: string | undefined): boolean => labelWords(name ?? "").some((word) => words.near.has(word));
    const inCode = this.evidence.sources.some(({ statements }) =>
      statements.some(({ text }) => {
        const limits = [...text.matchAll(/(?:(?<!-)>|<(?!-)|==|\.[gl][te]\()=?\s*(-?[\d.]+)/g)];
        const options = /\b(?:dict|c|list|print|cat|frame|submit_output)\(/.test(text)
          ? []
          : [...text.matchAll(/[(,]\s*([\w.]+) ?= ?([\d.]+)/g)];
        return (
          (isLimit && !bound && limits.some((limit) => isIt(limit[1]))) ||
          options.some((option) => isIt(option[2]) && isNamed(option[1]))
        );
      }),
    );
    const names = ({ number }: Shown): boolean =>
      [number.row, number.column].some((name) => !number.listed && name.endsWith(` ${claim.text}`) && isNamed(name));
    return inCode || this.#history.shown.some(names);
  }
}

function rankOf({ status }: Verdict): number {
  return ["unsourced", "uncertain", "outdated", "computed"].indexOf(status);
}

/** The claim as it would be written of the successor. Undefined where no change of digits would make it true. */
function restated(claim: Claim, { factor }: Match, { number }: Shown): string | undefined {
  if (claim.bound) return satisfies(number, claim) ? claim.text : undefined;
  if (number.bound || (number.isPValue && number.value === 0)) return undefined;
  // "Fell by 0.41" gets a sign if the change is now a rise, so that the words cannot hide it.
  const value = number.value * (claim.sign === "-" ? Math.abs(factor) : factor);
  return roundsTo(Math.abs(value), claim) && value * claim.value >= 0 ? claim.text : inFormatOf(claim, value);
}
