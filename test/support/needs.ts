// The one way to skip a test on a platform: it says what it needs, and its title gets the reason.
import { existsSync } from "node:fs";

export const WINDOWS = process.platform === "win32";
/** `npm run test:windows` on Linux. */
export const WINE = WINDOWS && existsSync(`${process.env.SYSTEMROOT}\\system32\\wineboot.exe`);

/** For each need: why this machine cannot meet it, or false. */
const LACKING = {
  POSIX: WINDOWS && "it needs fork, signals or a POSIX shell",
  Linux: process.platform !== "linux" && "it is about Linux",
  "a POSIX shell": WINDOWS && "Windows has no POSIX shell",
  "POSIX folders": WINDOWS && "it is about the folders of Linux and macOS",
  "a POSIX prefix": WINDOWS && "its environments are made of links and shell scripts",
  links: WINE && "Wine makes no symbolic links",
  "Ctrl-Break": WINE && "Wine does not deliver Ctrl-Break",
  "creation times": WINE && "Wine keeps no creation times, by which a moved folder is known",
  "the real cmd.exe": WINE && "Wine's cmd.exe expands % once more than Windows' does",
  "large folders": WINE && "Wine reads a whole folder for each new file, so thousands take minutes",
  R: WINE && "no R is installed under Wine",
  Jupyter: WINE && "no Jupyter is installed under Wine",
  "python-dotenv": WINE && "python-dotenv is not installed under Wine",
  git: WINE && "no git is installed under Wine",
  "package managers": WINE && "conda, uv, pixi and Poetry are not installed under Wine",
  Wine: !WINE && "it needs the share and the drive that test:windows makes under Wine",
  Windows: !WINDOWS && "it is about Windows",
};

export type Need = keyof typeof LACKING;

let test: Mocha.Test | undefined;

globalThis.beforeEach?.(function () {
  test = this.currentTest;
});

/** Skips the running test, unless this machine has all of these. */
export function needs(...needed: Need[]) {
  const reason = reasonAgainst(needed);
  if (!reason || !test) return;
  test.title += ` (skipped: ${reason})`;
  test.skip();
}

/** As `describe`, for tests whose hooks have the need too. */
export function describeNeeding(needed: Need[], title: string, declare: () => void) {
  const reason = reasonAgainst(needed);
  if (reason) describe.skip(`${title} (skipped: ${reason})`, declare);
  else describe(title, declare);
}

function reasonAgainst(needed: Need[]) {
  return needed.map((need) => LACKING[need]).find(Boolean);
}
