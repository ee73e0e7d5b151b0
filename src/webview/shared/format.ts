import { counted } from "../../base/text";
import type { Language } from "../../protocol/environment";

export const LANGUAGE_NAMES: Record<Language, string> = { python: "Python", r: "R" };

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const MINUTE_MS = 60_000;

export function formatTokens(count: number): string {
  return count < 10_000 ? counted(count, "token") : `${COMPACT.format(count)} tokens`;
}

export function formatDuration(durationMs: number): string {
  const seconds = Math.max(0, durationMs) / 1000;
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  if (seconds < 60) return `${Math.floor(seconds)}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${Math.floor(seconds % 60)}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** "5 minutes ago" within a week, and the date after that. */
export function formatAge(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / MINUTE_MS);
  if (minutes < 1) return "just now";
  if (minutes < 60) return RELATIVE.format(-minutes, "minute");
  if (minutes < 24 * 60) return RELATIVE.format(-Math.floor(minutes / 60), "hour");
  if (minutes < 7 * 24 * 60) return RELATIVE.format(-Math.floor(minutes / (24 * 60)), "day");
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
