import type { VNode } from "preact";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

/** The lines of a unified diff. */
export function DiffLines({ lines }: { lines: string[] }): VNode {
  return (
    <pre class="code wrap diff">
      {lines.map((line) => (
        <div class={KINDS[line.charAt(0)]}>{line === "@@" ? "⋯" : line}</div>
      ))}
    </pre>
  );
}
