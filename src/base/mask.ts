// Takes secrets out of text that is about to leave the machine.
import { escapeRegExp } from "./text";

/** What stands in a secret's place. */
export const MASKED = /\[secret:\w+\]/;

/** What stands between a name and its value in a shell, JSON, YAML, R's printing or a repr, escaped or not. */
const ASSIGNS = String.raw`(?:\\?["'])?[ \t]{0,80}[=: \t][ \t]{0,80}(?:\\?["'])?`;
/** Not a template's placeholder, an image's tag, or a password that a library has hidden already. */
const URL_PASSWORD =
  /(:\/\/[^\s:/"'<>,;]{0,128}:)(?![{$*[]|%[s(]|\d+[?#,;])([^\s/"'<>\\]{1,256})(?=@(?!sha256:)[\w[/])/g;
const PICTURE = /^[A-Za-z0-9+/]{4096}/;

export interface Secret {
  /** Shown in its place. */
  name: string;
  value: string;
  /** A value that could as well be a word or a number is masked only where it follows its name. */
  isOrdinary: boolean;
}

export class Mask {
  readonly #names = new Map<string, string>();
  readonly #anywhere: RegExp | undefined;
  readonly #afterName: { pattern: RegExp; name: string }[] = [];

  constructor(secrets: Secret[]) {
    for (const { name, value, isOrdinary } of secrets) {
      if (isOrdinary) {
        const source = `(${escapeRegExp(name)}${ASSIGNS})${escapeRegExp(value)}(?!\\w)`;
        this.#afterName.push({ pattern: new RegExp(source, "gi"), name });
      } else for (const form of formsOf(value)) if (!this.#names.has(form)) this.#names.set(form, name);
    }
    const longestFirst = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    if (longestFirst.length > 0) this.#anywhere = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  }

  /** Masking twice gives the same as masking once. */
  text(text: string): string {
    const pieces = text.split(new RegExp(`(${MASKED.source})`));
    return pieces.map((piece, index) => (index % 2 === 0 ? this.#mask(piece) : piece)).join("");
  }

  /** A copy of plain data, with every text in it masked. */
  all<Value>(value: Value): Value {
    if (typeof value === "string") return (PICTURE.test(value) ? value : this.text(value)) as Value;
    if (Array.isArray(value)) return value.map((item: unknown) => this.all(item)) as Value;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.all(item)])) as Value;
  }

  #mask(text: string): string {
    let masked = this.#anywhere ? text.replace(this.#anywhere, (form) => markOf(this.#names.get(form) ?? "")) : text;
    for (const { pattern, name } of this.#afterName) masked = masked.replace(pattern, `$1${markOf(name)}`);
    return masked.replace(URL_PASSWORD, `$1${markOf("password")}`);
  }
}

/** The passwords of the URLs in a text, as they are written there. */
export function urlPasswords(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(([, , password]) => password ?? []);
}

function markOf(name: string): string {
  return `[secret:${name.replace(/\W/g, "_") || "value"}]`;
}

/** A value as it is printed: plain, in a string literal, in a URL or in HTML, and each of those within JSON. */
function formsOf(value: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const inRepr = inJson(value).replaceAll('\\"', '"');
  const inUrl = encodeURIComponent(value.toWellFormed());
  const inHtml = value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const forms = [
    value,
    inJson(value),
    inRepr,
    inRepr.replaceAll("'", "\\'"),
    inUrl,
    inUrl.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`),
    inHtml,
    // A key of several lines is also printed a line at a time.
    ...value.split(/\r?\n/).filter((line) => /^\S{32,}$/.test(line)),
  ];
  return [...forms, ...forms.map(inJson)];
}
