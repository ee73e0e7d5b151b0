// Compares the words of a sentence with those of a label, which are shorter: "temp_max" for "maximum temperature".

/** Each concept with the labels that stand for it, and then the further words by which prose speaks of it. */
const CONCEPTS: Record<string, [labels: string, prose: string]> = {
  mean: ["means? avg average[sd]? averaging", "m"],
  median: ["median 50%", "typical"],
  sd: ["sd std stdev deviation", "±"],
  se: ["se sem err stderr bse error", "±"],
  max: [
    "max maximum 100% nlargest",
    "highs? highest largest greatest peak(?:s|ed)? reached most hottest heaviest oldest range[sd]? runs",
  ],
  min: ["min minimum 0% nsmallest", "lows? lowest smallest least coldest youngest range[sd]? runs"],
  quartile: ["qu 25% 75% quantile iqr", "quartiles? percentiles? interquartile"],
  count: [
    "n counts? len length nrow nobs dim shape size rows support freq table crosstab observations",
    "records sample",
  ],
  correlation: ["r rho cor corr correlat.* pearsonr? spearmanr?", "ρ"],
  coefficient: ["coefs? coefficients? estimate slope beta params", "b β effect each adds?"],
  interval: ["ci conf confint confidence interval", ""],
  fit: ["rsquared squared r2", "r² explain(?:s|ed) variance variation"],
  p: ["p pr prob pval pvalues?", ""],
  statistic: ["statistic stat", "t f z w u χ²"],
  chi: ["chi chisq", "χ²?"],
  difference: ["diff difference gap delta change", "more less adds?"],
  ratio: ["ratio fold", "times"],
  total: ["sum total", ""],
  share: ["pct percent(?:age)? share prop proportion frac fraction", ""],
  missing: ["na nan null isna isnull missing", ""],
  weight: ["wt weight", ""],
  power: ["hp horsepower", ""],
  rain: ["prcp precip(?:itation)? rain(?:fall)?", ""],
};
const PATTERNS = Object.entries(CONCEPTS).map(([name, [labels, prose]]) => ({
  concept: `#${name}`,
  label: anyOf(labels),
  prose: anyOf(`${labels} ${prose}`.trim()),
}));
const ANY_LABEL = anyOf(
  Object.values(CONCEPTS)
    .map(([labels]) => labels)
    .join(" "),
);
const EMPTY = anyOf(
  "the an of in on at to for by with and or is are was were be has have had it its their this that as from than " +
    "no value values result print cat display df data np pd pl round float int true false dtype name",
);
const COUNTING = "zero one two three four five six seven eight nine ten".split(" ");

/** A label's words, cut to their stems. One that stands for a concept is given as that. */
export function labelWords(text: string): string[] {
  const words = wordsIn(text).flatMap((word) => {
    const concept = ANY_LABEL.test(word) ? PATTERNS.find(({ label }) => label.test(word))?.concept : undefined;
    return concept ?? (EMPTY.test(word) ? [] : stemOf(word));
  });
  return [...new Set(words)];
}

/** All the label words that this prose may mean. A label may abbreviate, so each beginning of a word counts. */
export function proseWords(text: string): Set<string> {
  const meant = new Set<string>();
  const words = wordsIn(text);
  for (const [index, word] of words.entries()) {
    // "bp" for "blood pressure".
    const pair = [word, words[index + 1] ?? "the"];
    if (pair.every((one) => /^\p{L}/u.test(one) && !EMPTY.test(one))) meant.add(pair.map((one) => one[0]).join(""));
    for (const { concept, prose } of PATTERNS) if (prose.test(word)) meant.add(concept);
    if (COUNTING.includes(word)) meant.add(String(COUNTING.indexOf(word)));
    meant.add(word);
    if (/^\p{L}+$/u.test(word)) for (let length = 3; length < word.length; length++) meant.add(word.slice(0, length));
  }
  // The article is no group's name.
  if (!/(?<!^|[.!?] )\bA\b|\ba(?:[^\w ]|$| (?:has|had|is|was|and)\b)/.test(text.trim())) meant.delete("a");
  return meant;
}

function wordsIn(text: string): string[] {
  const parted = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/\bR\^\{?2/g, "R²");
  return parted.toLowerCase().match(/\d+\.\d+|\d+%|\p{L}[\p{L}\p{N}]*|\d+|±/gu) ?? [];
}

function stemOf(word: string): string {
  return word.replace(/(?<=\p{L}{3})(?:ies|ions?|ing|e[ds]?|s|y)$/u, "").replace(/^(\p{L}{7}).+/u, "$1");
}

function anyOf(words: string): RegExp {
  return new RegExp(`^(?:${words.replaceAll(" ", "|")})$`, "u");
}
