import { type Block, literal, type Program } from "./program";

/** In the `# %%` format, which editors run cell by cell. */
export function toScript({ language, blocks }: Program, heading: string[]): string {
  const parts = blocks.map((block) => `# %%\n${(language === "r" ? inR(block) : inPython(block)).trimEnd()}\n`);
  const shown =
    language === "python" && blocks.some(({ code }) => /\bdisplay\(/.test(code)) ? ["display = print\n"] : [];
  const comments = heading.flatMap((text) => text.split(/[\r\n]+/)).map((line) => `# ${line}`.trimEnd());
  return [`${comments.join("\n")}\n`, ...shown, ...parts].join("\n");
}

function inR({ code, fails }: Block): string {
  return fails ? `# This failed, after doing some of its work.\ntry(eval(parse(text = ${literal(code)})))` : code;
}

function inPython({ code, fails }: Block): string {
  const plain = withoutMagics(code);
  // Top-level `await` and a `__future__` import are not allowed in the middle of a script.
  const special = /^(?![ \t]|def |async def |class |#).*\bawait\b|^async (for|with)\b|^from __future__ /m.test(plain);
  const run = special
    ? [
        `_result = eval(compile(${literal(plain)}, "<cell>", "exec", __import__("ast").PyCF_ALLOW_TOP_LEVEL_AWAIT))`,
        "if _result is not None:",
        '    __import__("asyncio").run(_result)',
      ]
    : [`exec(${literal(plain)})`];
  if (!fails) return special ? run.join("\n") : plain;
  const guarded = [
    "try:",
    ...run.map((line) => `    ${line}`),
    "except (Exception, SystemExit) as _error:",
    "    print(repr(_error))",
  ];
  return ["# This failed, after doing some of its work.", ...guarded].join("\n");
}

/** Strings and comments are matched first, so that a line inside a string is left alone. */
const LEXEMES =
  /"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|#.*|^([ \t]*)(!(?!=)|%{1,2}(?=[a-z]))(.*)/gm;

function withoutMagics(code: string): string {
  const shell = /^\s*%%(?:bash|sh)\b.*\n([^]*)/.exec(code)?.[1];
  if (shell !== undefined) return `__import__("subprocess").run(["bash", "-c", ${literal(shell)}])`;
  return code.replace(LEXEMES, (text, indent: string | undefined, mark: string, rest: string) => {
    if (indent === undefined) return text;
    if (mark === "!") return `${indent}__import__("subprocess").run(${literal(rest)}, shell=True)`;
    const [, name, argument = ""] = /^(\w+)\s*(.*)/.exec(rest) ?? [];
    if (mark === "%" && (name === "time" || name === "timeit")) return indent + argument;
    if (name === "cd") return `${indent}__import__("os").chdir(${literal(argument.trim())})`;
    return `${indent}pass  # ${mark}${rest}`;
  });
}
