const LISTED_ITEMS = 40;
/** Kernels mark their own cuts in the same way. */
const GAP = /\n\[\.\.\. ([\d,]+) characters omitted \.\.\.\]\n/g;

/** Keeps the head and the tail of a long text, with a count of what is between, earlier cuts included. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const middle = text.slice(half, -half);
  let count = middle.length;
  for (const [gap, omitted = ""] of middle.matchAll(GAP)) count += Number(omitted.replaceAll(",", "")) - gap.length;
  const gap = `\n[... ${count.toLocaleString("en-US")} characters omitted ...]\n`;
  return (text.slice(0, half) + gap + text.slice(-half)).toWellFormed();
}

/** Joins with commas, and counts those past the limit. */
export function listed(items: string[], limit = LISTED_ITEMS): string {
  const more = items.length > limit ? ` and ${items.length - limit} more` : "";
  return items.slice(0, limit).join(", ") + more;
}

/** A Markdown list of the items that are not false. */
export function bulleted(items: (string | false)[]): string {
  return items.flatMap((item) => (item === false ? [] : `- ${item}`)).join("\n");
}

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, label = ""): string {
  const fence = "`".repeat(Math.max(3, longestBackticks(text) + 1));
  return `${fence}${label}\n${text}\n${fence}`;
}

/** A Markdown code span that nothing in the text can close. */
export function code(text: string): string {
  const ticks = "`".repeat(longestBackticks(text) + 1);
  const padding = ticks.length > 1 ? " " : "";
  return ticks + padding + text.replace(/[\r\n]+/g, " ") + padding + ticks;
}

function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
}
