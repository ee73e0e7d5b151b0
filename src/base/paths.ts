import { homedir } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";

export function contains(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== ".." && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

/** The path relative to the folder, with forward slashes; undefined when it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  return contains(folder, path) ? relative(folder, path).replaceAll(sep, "/") : undefined;
}

export function expandTilde(path: string): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path;
}

/** A label may come from a kernel on another platform, or from a record that someone else wrote. */
export function isInside(label: string): boolean {
  const escapes = sep === "/" ? /^\/|^[a-z]:[\\/]|(^|\/)\.\.(\/|$)|\0/i : /^[\\/]|:|(^|[\\/])\.\.([\\/]|$)|\0/;
  return label !== "" && !escapes.test(label);
}

export function isLabel(text: string): boolean {
  return isInside(text) || isAbsolute(text);
}
