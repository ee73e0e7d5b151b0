// What this thread has opened lately. A kernel's watch hears that too, and cannot tell whose doing it is.
import { resolve } from "node:path";

const MAX_OPENINGS = 100_000;

let log = [];

/** Runs `open`, which opens the file or folder once. */
export function logged(path, open) {
  const sinceMs = Date.now();
  const result = open();
  if (log.length >= MAX_OPENINGS) log = log.slice(MAX_OPENINGS / 2);
  log.push({ path, sinceMs, untilMs: Date.now() + 1 });
  return result;
}

/** The path of each opening that was certainly within these times. */
export async function openings({ sinceMs, untilMs }) {
  const later = log.slice(log.findLastIndex((opening) => opening.sinceMs < sinceMs) + 1);
  return later.filter((opening) => opening.untilMs <= untilMs).map(({ path }) => resolve(path));
}
