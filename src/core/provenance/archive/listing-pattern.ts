// A module of its own, since picomatch is CommonJS and loads at first use.
import picomatch from "picomatch";

/** Of the syntax that picomatch knows, Python, R, polars and DuckDB share only `*`, `**`, `?` and `[...]`. */
const OPTIONS = { dot: true, posix: true, windows: false, nobrace: true, noextglob: true, nonegate: true };

export function listingPattern(glob: string): RegExp {
  return picomatch.makeRe(glob.replace(/[()|"]/g, "\\$&"), { ...OPTIONS, nocase: process.platform === "win32" });
}
