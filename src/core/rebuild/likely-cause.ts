import type { RecipeCell } from "../provenance/recipe/recipe";

/** Calls, in Python, R and SQL, whose results differ from run to run. */
const SIGNS = [
  {
    cause: "the clock",
    calls:
      /\b(?:\w+\.)?(?:now|utcnow|today)\(|\btime\.(?:time|time_ns|ctime|strftime|localtime|gmtime|perf_counter|monotonic)\(|\b(?:Sys\.(?:time|Date)|proc\.time|system\.time)\(|\bcurrent_(?:timestamp|date)\b/i,
  },
  {
    cause: "chance that no seed controls",
    calls: /\b(?:uuid[14]|urandom|SystemRandom|secrets\.\w+|UUIDgenerate|mkdtemp|mkstemp|tempfile|getpid)\(/,
  },
  {
    cause: "unseeded chance",
    calls:
      /\b(?:random\.\w+|default_rng|randn?|randint|shuffle|permutation|sample|train_test_split|r(?:norm|unif|binom|pois|exp))\(/,
    unless: /\b(?:manual_)?seed\(\s*[^\s)]|\b(?:random_state|seed)\s*=\s*\d|default_rng\(\s*[^\s)]/,
  },
  {
    cause: "the order in which parallel work ends",
    calls: /\b(?:as_completed|imap_unordered|Thread)\(/,
  },
];

/** For a replay that differs though no input, package or interpreter does. */
export function likelyCauseOf(cells: RecipeCell[]): string {
  const named = ({ cellId }: RecipeCell): string => `cell ${cellId.slice(0, 8)}`;
  const causes = SIGNS.flatMap(({ cause, calls, unless }) => {
    const cell = cells.find(({ code }) => calls.test(code));
    if (!cell || cells.some(({ code }) => unless?.test(code))) return [];
    return `${cause} (${named(cell)} uses ${calls.exec(cell.code)?.[0].replace(/\($/, "") ?? ""})`;
  });
  const online = cells.find(({ trace, code }) => trace.network ?? /["']https?:\/\//.test(code));
  if (online) causes.unshift(`the network (${named(online)} used it)`);
  const blind = cells.find(({ trace }) => trace.spawned ?? trace.unseen);
  if (blind && causes.length === 0) causes.push(`something that ${named(blind)} read without being seen`);
  const guess =
    causes.length > 0
      ? `The likely cause is ${causes.join(", or ")}.`
      : "A library may use the clock, chance or several threads.";
  return `No known input, package or interpreter has changed. ${guess}`;
}
