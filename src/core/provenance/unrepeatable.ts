interface Sign {
  cause: string;
  calls: RegExp;
  unless?: RegExp;
}

/** Python whose result may follow the hashes of strings. */
export const SET_ORDER = /\b(?:set|frozenset|hash)\(|\{[^{}:\n]*(?:,| for )[^{}:\n]*\}|\.keys\(\) *[-&|^]/;

/** Calls, in Python, R and SQL, whose results differ from run to run. */
const SIGNS: Sign[] = [
  {
    cause: "the clock",
    calls:
      /\b(?:\w+\.)?(?:now|utcnow|today)\(|\btime\.(?:time|time_ns|ctime|strftime|localtime|gmtime|perf_counter|monotonic)\(|\b(?:Sys\.(?:time|Date)|proc\.time|system\.time)\(|\bcurrent_(?:timestamp|date)\b/i,
  },
  {
    cause: "chance that no seed controls",
    calls:
      /\b(?:uuid[147]|urandom|SystemRandom|secrets\.\w+|token_(?:hex|bytes|urlsafe)|UUIDgenerate|mkdtemp|mkstemp|tempfile|getpid|gen_random_uuid)\(|(?<![.\w])uuid\(|\b(?:using sample|tablesample|order by random)\b/i,
  },
  {
    cause: "the order in which parallel work ends",
    calls: /\b(?:as_completed|imap_unordered|Thread|ThreadPool|ThreadPoolExecutor)\(/,
  },
];

/** Where no seed was recorded, these differ too. */
const UNSEEDED: Sign = {
  cause: "unseeded chance",
  calls:
    /\b(?:random\.\w+|default_rng|randn?|randint|shuffle|permutation|sample|train_test_split|r(?:norm|unif|binom|pois|exp))\(/,
  unless: /\b(?:manual_)?seed\(\s*[^\s)]|\b(?:random_state|seed)\s*=\s*\d|default_rng\(\s*[^\s)]/,
};

export function signsOfChange(hasRecordedSeed: boolean): Sign[] {
  return hasRecordedSeed ? SIGNS : [...SIGNS, UNSEEDED];
}

/** Such as "the clock". It is a guess from the code. */
export function unrepeatableIn(code: string, hasRecordedSeed: boolean): string | undefined {
  return signsOfChange(hasRecordedSeed).find(({ calls, unless }) => calls.test(code) && !unless?.test(code))?.cause;
}
