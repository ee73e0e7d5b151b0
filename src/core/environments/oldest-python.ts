import type { Environment } from "./environment";

/** The worker's `main.py` refuses an older one by itself. */
export const OLDEST_PYTHON = "3.9";

/** As far as its files tell. A Python of unknown version says so itself, when its kernel starts. */
export function isTooOld({ language, version }: Environment): boolean {
  const older = version !== undefined && version.localeCompare(OLDEST_PYTHON, "en", { numeric: true }) < 0;
  return language === "python" && older;
}
