import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted } from "../../base/text";
import type { Lineage, LineageNode } from "../../protocol/lineage";
import type { Details } from "../../protocol/provenance-page";
import { Code } from "../shared/code";
import { Button, Icon, IconButton } from "../shared/controls";
import { fileName, LANGUAGE_NAMES } from "../shared/format";
import { post } from "./editor";
import { layOut } from "./layout";
import { Section } from "./section";

type CellNode = Extract<LineageNode, { type: "cell" }>;
type FileNode = Extract<LineageNode, { type: "file" }>;

/** The graph of cells and files that led to the artifact, beside the code of the cell that is chosen in it. */
export function LineageView({ details }: { details: Details }): VNode {
  const { lineage, record } = details;
  const cells = lineage.nodes.filter((node) => node.type === "cell");
  const [chosenId, choose] = useState(record.cellId);
  const chosen = cells.find(({ id }) => id === chosenId);
  const nameOf = (cell: CellNode): string => cellName(lineage, cell.cellId);
  const { width, height, nodes, edges } = useMemo(() => layOut(lineage), [lineage]);

  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, last] = [frame.current, nodes.at(-1)];
    if (box && last) box.scrollTo(last.x + (last.width - box.clientWidth) / 2, height);
  }, []);

  const omitted = Object.entries({ "earlier cell": lineage.omitted.cells, "more input": lineage.omitted.inputs })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun));
  return (
    <div class="pair">
      <Section title="Lineage" aside={<Legend />}>
        <div class="card graph-frame" ref={frame}>
          <div class="graph" style={{ width: `${width}px`, height: `${height}px` }}>
            <svg width={width} height={height} aria-hidden="true">
              <marker id="arrow" viewBox="0 0 8 8" refX="6" refY="4" markerWidth="5" markerHeight="5" orient="90">
                <path d="M0,0L8,4L0,8z" />
              </marker>
              {edges.map(({ from, to, kind, path }) => (
                <path d={path} class={`edge ${kind} ${from === chosenId || to === chosenId ? "near" : ""}`} />
              ))}
            </svg>
            {nodes.map(({ node, x, y, ...size }) => (
              <div
                key={node.id}
                style={{ left: `${x}px`, top: `${y}px`, width: `${size.width}px`, height: `${size.height}px` }}
              >
                {node.type === "cell" ? (
                  <CellButton
                    cell={node}
                    name={nameOf(node)}
                    chosen={node === chosen}
                    onChoose={() => choose(node.id)}
                  />
                ) : (
                  <FileButton file={node} details={details} />
                )}
              </div>
            ))}
          </div>
        </div>
        {omitted.length > 0 && <p class="remark muted small">Not drawn: {omitted.join(" and ")}.</p>}
      </Section>
      {chosen && (
        <Section title="Code">
          <div class="card">
            <div class="code-title row small">
              <span class="grow">
                <strong>{nameOf(chosen)}</strong>{" "}
                {chosen.cellId === record.cellId && <span class="muted">made {details.name}</span>}
              </span>
              {details.sessionTitle !== null && (
                <Button kind="link" onClick={() => post({ type: "reveal-cell", cellId: chosen.cellId })}>
                  Show in chat
                </Button>
              )}
              <IconButton icon="copy" label="Copy code" onClick={() => post({ type: "copy", text: chosen.code })} />
            </div>
            <div class="scrolls tall" tabIndex={0}>
              <Code code={chosen.code} language={chosen.language} wrap />
            </div>
          </div>
        </Section>
      )}
    </div>
  );
}

/** Cells are numbered within one lineage. */
export function cellName({ nodes, omitted }: Lineage, cellId: string): string {
  const index = nodes.filter((node) => node.type === "cell").findIndex((cell) => cell.cellId === cellId);
  return index < 0 ? "An earlier cell" : `Cell ${omitted.cells + index + 1}`;
}

function CellButton(props: { cell: CellNode; name: string; chosen: boolean; onChoose: () => void }): VNode {
  const { code, language, status } = props.cell;
  const lines = code.split("\n").map((line) => line.trim());
  const gist =
    lines.find((line) => line && !/^(#|import |from \S+ import |library\()/.test(line)) ?? lines.find(Boolean);
  return (
    <button type="button" class="node cell" aria-pressed={props.chosen} title="Show its code" onClick={props.onChoose}>
      <span class="row">
        <Icon name={status === "ok" ? "code" : "error"} tone={status === "ok" ? undefined : "bad"} />
        <strong>{props.name}</strong>{" "}
        <span class="muted">
          {LANGUAGE_NAMES[language]}
          {status !== "ok" && ", ran in part"}
        </span>
      </span>{" "}
      <code class="truncate">{gist}</code>
    </button>
  );
}

function FileButton({
  file: { path, version },
  details: { record, name },
}: {
  file: FileNode;
  details: Details;
}): VNode {
  const self = path === record.path && version === record.version;
  const change = path === record.path ? undefined : record.changes.find((other) => other.path === path)?.change;
  const open = (): void =>
    post(self ? { type: "command", command: "openArtifact" } : { type: "open-input", path, version });
  return (
    <button
      type="button"
      class={self ? "node file row self" : "node file row"}
      title={`${self || version === null ? "Open" : "Show the provenance of"} ${path}${change ? `, ${change} since` : ""}`}
      onClick={open}
    >
      <Icon name={change ? "warning" : version === null ? "database" : "file"} tone={change && "caution"} />
      <span class="truncate">{self ? name : fileName(path)}</span>{" "}
      {version !== null && <span class="version">v{version}</span>}
    </button>
  );
}

function Legend(): VNode {
  return (
    <span class="legend row muted small" aria-hidden="true">
      <i /> files <i class="variables" /> variables
    </span>
  );
}
