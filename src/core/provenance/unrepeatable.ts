/** Calls, in Python, R and SQL, whose results differ from run to run. */
export const SIGNS = [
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

/** Such as "the clock". It is a guess from the code. */
export function unrepeatableIn(code: string): string | undefined {
  return SIGNS.find(({ calls, unless }) => calls.test(code) && !unless?.test(code))?.cause;
}
