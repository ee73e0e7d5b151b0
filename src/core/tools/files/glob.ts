// A module of its own, since picomatch is CommonJS and loads at first use.
import picomatch from "picomatch";

/** Matches the end of a path, from the start of a name. Parentheses are plain text, as in `data (1).csv`. */
export function globPattern(glob: string): RegExp {
  const literal = glob.replace(/^\.\//, "").replace(/[()|"]/g, "\\$&");
  return picomatch.makeRe(`**/${literal}`, { dot: true, nocase: true, posix: true, windows: false });
}
