/** For a POSIX shell. */
export function quoteWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** For a shell on another machine, which alone knows where a leading `~/` leads. */
export function quoteCommand(words: string[]): string {
  return words.map((word) => (word.startsWith("~/") ? `~/${quoteWord(word.slice(2))}` : quoteWord(word))).join(" ");
}
