import { nameOf, type ProvenanceRecord } from "../../protocol/artifact";
import type { Comparison, Inquiry, Preview } from "../../protocol/provenance-page";
import type { Difference } from "../../protocol/reproduction";
import type { EditorContext } from "../context";
import { targetOf } from "./choosing";
import { describeRuntime } from "./naming";

/** `sides` are the two contents by their labels, older first. */
export function comparisonOf(differences: Difference[], sides: Record<string, Preview>): Comparison {
  const all = Object.entries(sides).map(([label, preview]) => ({ label, preview }));
  const both = (...kinds: Preview["kind"][]): boolean =>
    differences.length > 0 && all.length === 2 && all.every(({ preview }) => kinds.includes(preview.kind));
  return { differences, sides: both("picture", "chart") ? all : [], diffable: both("text", "table", "chart") };
}

export async function compareEnvironments(
  { client }: EditorContext,
  ...records: [ProvenanceRecord, ProvenanceRecord]
): Promise<Inquiry> {
  const [before, after] = records;
  const differences = await client.request("artifact/compareEnvironments", {
    before: targetOf(before),
    after: targetOf(after),
  });
  const row = (name: string, valueIn: (environment: ProvenanceRecord["environment"]) => string) =>
    [name, valueIn(before.environment), valueIn(after.environment)] as [string, string, string];
  const rows = [
    row("Environment", ({ environmentName }) => environmentName),
    row("Interpreter", ({ interpreter }) => interpreter || "unknown"),
    row("Runtime", describeRuntime),
    row("Platform", ({ platform }) => platform ?? "unknown"),
    ...differences
      .filter(({ kind }) => kind === "package")
      .map(({ path: name }) => row(name, ({ packages }) => packages[name] ?? "not installed")),
  ];
  const labelOf = (record: ProvenanceRecord): string =>
    `${nameOf(record)} v${record.version}${record.environment.provenance === "assumed" ? " (assumed)" : ""}`;
  return { kind: "environments", labels: [labelOf(before), labelOf(after)], rows: rows.filter(([, a, b]) => a !== b) };
}
