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

/** "1 cell", "1,200 cells". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? singular : plural}`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${units[power] ?? ""}`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The most common line ending. */
export function lineEnding(text: string): "\n" | "\r\n" | "\r" {
  const counts = { "\n": 0, "\r\n": 0, "\r": 0 };
  for (const [ending] of text.slice(0, 65_536).matchAll(/\r\n?|\n/g)) counts[ending as keyof typeof counts] += 1;
  return (["\n", "\r\n", "\r"] as const).reduce((best, ending) => (counts[ending] > counts[best] ? ending : best));
}

export function withLineEnding(text: string, ending: string): string {
  return text.replace(/\r\n?|\n/g, ending);
}

/** The start of `text`, and how much was left out. */
export function truncate(text: string, maxChars: number, fullLength = text.length): string {
  if (fullLength <= maxChars) return text;
  return `${text.slice(0, maxChars).toWellFormed()}… [${fullLength - maxChars} more characters]`;
}

/** Quoted where a name could pass for several lines of a listing. */
export function showName(name: string): string {
  return /\p{Cc}|^\s|\s$/u.test(name) ? JSON.stringify(name) : name;
}

export function shortHash(sha256: string | null | undefined): string {
  return sha256?.slice(0, 12) ?? "unknown";
}

/** The wanted name, or else the first of `wanted-2`, `wanted-3` and so on that is not taken. */
export function unusedName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let copy = 2; taken.includes(name); copy++) name = `${wanted}-${copy}`;
  return name;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
