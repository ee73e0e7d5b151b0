import { codeOf, messageOf } from "../../base/errors";

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${units[power] ?? ""}`;
}

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}

/** Quoted where a name could pass for several lines of a listing. */
export function showName(name: string): string {
  return /\p{Cc}|^\s|\s$/u.test(name) ? JSON.stringify(name) : name;
}

/** The start of `text`, and how much was left out. */
export function clip(text: string, maxChars: number, fullLength = text.length): string {
  if (fullLength <= maxChars) return text;
  return `${text.slice(0, maxChars).toWellFormed()}… [${fullLength - maxChars} more characters]`;
}

/** `fetch` says only "fetch failed", and keeps the reason in a cause. */
export function innermostMessage(error: unknown): string {
  if (error instanceof Error && error.cause instanceof Error) return innermostMessage(error.cause);
  return messageOf(error) || (codeOf(error) ?? "no reason given");
}
