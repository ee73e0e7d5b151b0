// What `assay refresh` prints.
import { describeNumber, summaryOf, TURN_LABELS, type Refresh, type RefreshedFile } from "../../protocol/refresh";

const MAX_PLAIN_NUMBERS = 30;
const ORDER = ["failed", "changed", "skipped", "unchanged"];
const STATUS_WIDTH = 11;

export function describeRefresh(refresh: Refresh): string {
  const { dryRun, files, numbers, refreshId } = refresh;
  const shown = numbers.slice(0, numbers.filter(({ turn }) => turn).length + MAX_PLAIN_NUMBERS);
  const more = numbers.length - shown.length;
  const sections = [
    [
      ...shown.map((number) => describeNumber(number) + (number.turn ? `  (${TURN_LABELS[number.turn]})` : "")),
      ...(more > 0 ? [`… and ${more} more; --json lists them`] : []),
    ],
    files
      .toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))
      .flatMap((file) => linesOf(file, dryRun)),
    [summaryOf(refresh) + (refreshId ? " `assay refresh --undo` brings back the old files." : "")],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

function linesOf({ path, status, differences, error }: RefreshedFile, dryRun: boolean): string[] {
  const details = [
    ...differences.flatMap(({ detail, picture }) =>
      picture ? [detail, `Where they differ (PNG): ${picture}`] : detail,
    ),
    ...(error === null ? [] : [error]),
  ];
  const indented = details.flatMap((detail) => detail.split("\n")).map((line) => " ".repeat(STATUS_WIDTH) + line);
  return [(dryRun && error === null ? "stale" : status).padEnd(STATUS_WIDTH) + path, ...indented];
}
