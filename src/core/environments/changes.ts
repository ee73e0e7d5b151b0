// The difference that activation makes. Only this is ever cached, so the user's own variables are never stored.
import { z } from "zod";
import type { Variables } from "./machine";

export const changesSchema = z.record(
  z.string(),
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("set"), value: z.string() }),
    z.object({ type: z.literal("wrap"), before: z.string(), after: z.string() }),
    z.object({ type: z.literal("unset") }),
  ]),
);

export type Changes = z.infer<typeof changesSchema>;

/** A shell keeps these for itself. */
export const SHELL_VARIABLES = new Set(["_", "SHLVL", "PWD", "OLDPWD", "PS1", "PROMPT"]);

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|PWD|CREDENTIAL|AUTH|COOKIE|PRIVATE|DSN|CONN|URL|URI/i;
const SECRET_VALUE = /:\/\/[^/\s]*@|password=/i;
/** A shorter value, such as "1" or "true", turns up inside others by chance. */
const MIN_DISTINCTIVE_LENGTH = 6;

export function changesBetween(before: Variables, after: Variables): Changes {
  const changes: Changes = {};
  for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [old, value] = [before[name], after[name]];
    if (old === value || SHELL_VARIABLES.has(name)) continue;
    const at = old && value ? value.lastIndexOf(old) : -1;
    if (value === undefined) changes[name] = { type: "unset" };
    else if (!old || at < 0) changes[name] = { type: "set", value };
    else changes[name] = { type: "wrap", before: value.slice(0, at), after: value.slice(at + old.length) };
  }
  return changes;
}

export function applyChanges(variables: Variables, changes: Changes): Variables {
  const result = new Map(Object.entries(variables));
  for (const [name, change] of Object.entries(changes)) {
    if (change.type === "unset") result.delete(name);
    else
      result.set(name, change.type === "set" ? change.value : change.before + (result.get(name) ?? "") + change.after);
  }
  return Object.fromEntries(result);
}

/**
 * Whether the changes may be written to disk: nothing in them looks like a secret, and nothing was copied from one of
 * the user's variables. What is part of the `places` (the prefix, its project) is known anyway, like the user's name.
 */
export function isStorable(changes: Changes, users: Variables, places: string[]): boolean {
  const distinctive = Object.values(users).filter(
    (value) => value.length >= MIN_DISTINCTIVE_LENGTH && !places.some((place) => place.includes(value)),
  );
  return Object.entries(changes).every(([name, change]) => {
    if (change.type === "unset") return true;
    if (name === "PATH" && change.type === "set") return false;
    const text = change.type === "set" ? change.value : change.before + change.after;
    return !SECRET_NAME.test(name) && !SECRET_VALUE.test(text) && !distinctive.some((value) => text.includes(value));
  });
}
