import type { Command } from "commander";
import { counted } from "../../base/text";
import { describeNumber, type DocumentNumber } from "../../protocol/number";
import { EXIT } from "../io/exit";
import { print, printJson, tell } from "../io/terminal";
import { locateArtifact, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

export function addCheck(program: Command): void {
  workspaceCommand(program, "check [documents...]", "find the numbers in a manuscript that are out of date")
    .option("--strict", "also fail on a number that no cell computed")
    .action((named: string[], options: WorkspaceOptions & { strict?: boolean }) =>
      withWorkspace(options, async (opened) => {
        const { provenance } = opened.assay;
        const located = await Promise.all(named.map((file) => locateArtifact(opened, file)));
        const documents = named.length > 0 ? located : await provenance.documents();
        const numbers = await provenance.check(documents);
        const failing = numbers.filter(
          ({ status }) => status === "outdated" || (options.strict && status === "unsourced"),
        );
        if (failing.length > 0) process.exitCode = EXIT.failed;

        if (documents.length === 0)
          tell("No document shows an artifact, so none was checked. Name one: assay check paper.md", "yellow");
        else if (numbers.length > 0 && numbers.every(({ status }) => status === "unsourced"))
          tell(
            "No number here comes from a cell on record in this workspace, so none can be found outdated.",
            "yellow",
          );
        if (options.json) return printJson(numbers);
        for (const number of failing)
          print(`${number.path}:${number.line}: ${describeNumber(number)}. ${number.reason}`);
        if (documents.length > 0) print(summaryOf(numbers, documents));
      }),
    );
}

function summaryOf(numbers: DocumentNumber[], documents: string[]): string {
  const counts = [...Map.groupBy(numbers, ({ status }) => status)].map(([status, { length }]) => `${length} ${status}`);
  const places = new Set(numbers.map(({ path }) => path)).size;
  const total = `${counted(numbers.length, "number")} in ${counted(Math.max(places, documents.length), "document")}`;
  return counts.length > 0 ? `${total}: ${counts.join(", ")}` : total;
}
