// Chooses which of a cell's findings are said.
import { createHash } from "node:crypto";
import { splitFindings, type Finding } from "../../protocol/finding";
import type { ReportedFinding } from "../kernels/watching";
import type { StoredFinding } from "../store/schema/findings";

/** A sentence has the counts in it, so the same fault in other data is another finding. */
export function findingId({ kind, message }: Pick<Finding, "kind" | "message">): string {
  return createHash("sha256").update(`${kind}\n${message}`).digest("hex").slice(0, 12);
}

/** @param isKnown Whether the finding with this id was said before, or is dismissed. */
export function triage(reported: ReportedFinding[], isKnown: (id: string) => boolean): StoredFinding[] {
  const findings = reported.map((finding) => ({ ...finding, id: findingId(finding) }));
  const fresh = findings.filter(
    (finding) =>
      finding === findings.find(({ id, key }) => id === finding.id || key === finding.key) && !isKnown(finding.id),
  );
  const { spelled, named } = splitFindings(fresh);
  return findings.map((finding) => {
    const { id, kind, line, statementLine = line, message } = finding;
    const telling = spelled.includes(finding) ? "said" : named.includes(finding) ? "named" : "known";
    return { id, kind, line, statementLine, message, telling };
  });
}
