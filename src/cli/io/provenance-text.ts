// What `assay provenance` prints.
import {
  AUTHOR_LABELS,
  authorOf,
  describeCommit,
  isComputed,
  type ArtifactSummary,
  type ProvenanceRecord,
} from "../../protocol/artifact";
import { describeReason, notesBeside } from "../../protocol/artifact-state";
import type { RecordedFinding } from "../../protocol/finding";
import { changeOfStep, labelOfStep, subjectOfStep, type RowStep } from "../../protocol/row-step";

type Field = [label: string, values: (string | null)[]];

const LABEL_WIDTH = 13;

export function describeRecord(record: ProvenanceRecord, rows: RowStep[], dependents: ArtifactSummary[]): string {
  const author = authorOf(record);
  const fields = layOut([
    ["File", [`${record.path}, version ${record.version}, ${record.bytes} bytes, ${record.createdAt}`]],
    ["State", [record.state]],
    ["Why", record.reasons.map(describeReason)],
    ["SHA-256", [record.sha256]],
    author === "cell"
      ? ["Cell", [`${record.cellId} (${record.attribution})`]]
      : ["Written by", [AUTHOR_LABELS[author]]],
    ["Agent", [record.agentId && `${record.agentId}, in the session ${record.sessionKey ?? ""}`]],
    ...(isComputed(record) ? computation(record) : []),
    ["Findings", record.findings.map(findingLine)],
    ["Rows", rowLines(rows)],
    madeFromIt(dependents),
    ["Notes", notesBeside(record)],
  ]);
  return record.code === null ? fields : `${fields}\n\n${record.code.trimEnd()}`;
}

/** A file that cells have only read. */
export function describeSource(path: string, dependents: ArtifactSummary[]): string {
  return layOut([["File", [`${path}, which no cell wrote`]], madeFromIt(dependents)]);
}

function computation({ generationId, environment, inputs }: ProvenanceRecord): Field[] {
  const { environmentName, runtime, version, provenance, interpreter, packages, platform } = environment;
  return [
    ["Generation", [generationId]],
    ["Environment", [`${environmentName}: ${runtime} ${version} (${provenance})`, interpreter, platform]],
    ["Packages", [`${Object.keys(packages).length}; --json lists them`]],
    ["Git commit", [describeCommit(environment)]],
    ["Inputs", inputs.map(({ path, sha256 }) => `${path}  ${sha256?.slice(0, 12) ?? "no hash"}`)],
  ];
}

function findingLine({ id, kind, message, dismissed, ...place }: RecordedFinding): string {
  return `${message} (${kind}; ${placeOf(place)}; ${dismissed ? "dismissed" : "id"} ${id})`;
}

function rowLines(steps: RowStep[]): string[] {
  const cells = steps.map((step) => ({
    count: step.after?.toLocaleString("en-US") ?? "",
    change: step.unseen ? "unseen" : changeOfStep(step),
    what: `${labelOfStep(step)} ${subjectOfStep(step)}`.trimEnd(),
    place: placeOf(step),
  }));
  const widest = (column: "count" | "change"): number =>
    cells.reduce((most, cell) => Math.max(most, cell[column].length), 0);
  const [counts, changes] = [widest("count"), widest("change")];
  return cells.map(
    ({ count, change, what, place }) => `${count.padStart(counts)}  ${change.padStart(changes)}  ${what} (${place})`,
  );
}

function placeOf({ cellId, line }: { cellId: string; line: number }): string {
  return `cell ${cellId.slice(0, 8)}, line ${line}`;
}

function madeFromIt(dependents: ArtifactSummary[]): Field {
  return ["Made from it", dependents.map((artifact) => `${artifact.path}  ${stateAndReason(artifact)}`)];
}

/** The state as `--json` names it, and its first reason. */
export function stateAndReason({ state, reasons: [reason] }: ArtifactSummary): string {
  return reason ? `${state}: ${describeReason(reason)}` : state;
}

function layOut(fields: Field[]): string {
  const lines = fields.flatMap(([label, values]) =>
    values.filter(Boolean).map((value, index) => (index === 0 ? label : "").padEnd(LABEL_WIDTH) + (value ?? "")),
  );
  return lines.join("\n");
}
