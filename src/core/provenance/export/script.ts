import type { Program } from "./program";

/** In the `# %%` format, which editors run cell by cell. */
export function toScript({ language, blocks }: Program, heading: string[]): string {
  const comments = heading.flatMap((text) => text.split(/[\r\n]+/)).map((line) => `# ${line}`.trimEnd());
  // In a kernel, this import holds for all later cells.
  const postpones = ({ code, support }: Program["blocks"][number]): boolean =>
    !support && /^from __future__ import .*\bannotations\b/m.test(code);
  const future = language === "python" && blocks.some(postpones) ? ["from __future__ import annotations\n"] : [];
  return [`${comments.join("\n")}\n`, ...future, ...blocks.map(({ code }) => `# %%\n${code.trimEnd()}\n`)].join("\n");
}
