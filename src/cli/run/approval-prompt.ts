import { createInterface } from "node:readline";
import { Mutex } from "../../base/waiting";
import type { ApprovalDecision, PendingApproval } from "../../protocol/approval";
import { listingOf, RUN_RECORD, type Review } from "../../protocol/project-record";
import { oneLine, tell } from "../io/terminal";
import type { Progress } from "./progress";

const DECISIONS: [RegExp, ApprovalDecision][] = [
  [/^y(es)?$/i, "once"],
  [/^a(lways)?$/i, "session"],
  [/^(no?)?$/i, "deny"],
];

/** Asks on the terminal, one request at a time. */
export class ApprovalPrompt {
  readonly #turns = new Mutex();
  #first = true;

  constructor(
    private readonly progress: Progress,
    private readonly offersSandbox: () => Promise<boolean>,
  ) {}

  ask(approval: PendingApproval, signal: AbortSignal): Promise<{ decision: ApprovalDecision }> {
    return this.#turns.run(async () => {
      const subject = await describe(approval);
      const hint = this.#first && (await this.offersSandbox());
      this.#first = false;
      return this.progress.paused(async () => {
        signal.throwIfAborted();
        const asker = approval.childName === null ? "The agent" : `The child ${oneLine(approval.childName)}`;
        tell(`${asker} asks to ${subject.action}:`, "bold");
        // The bar shows where the request ends, whatever it holds.
        tell(subject.body.replace(/^/gm, "│ "));
        if (hint) tell("With --approval sandbox, cells run unasked in a sandbox.", "dim");
        return { decision: await readDecision(signal) };
      });
    }, signal);
  }
}

async function describe({ name, arguments: args, change }: PendingApproval): Promise<{ action: string; body: string }> {
  if (name === "run_cell" && typeof args.code === "string") {
    return { action: `run this ${args.language === "r" ? "R" : "Python"} cell`, body: args.code };
  }
  if (name === RUN_RECORD) return { action: "run code from a record", body: listingOf(args as unknown as Review) };
  if (!change) return { action: `use ${name}`, body: JSON.stringify(args, null, 2) };
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", change.before ?? "", change.after, "", "", { context: 3, timeout: 2000 });
  const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]);
  const verb = change.before === null ? "create" : lines ? "change" : "replace all of";
  return { action: `${verb} ${oneLine(change.path)}`, body: lines?.join("\n") ?? change.after };
}

/** The terminal stays in its ordinary mode, so Ctrl-C is still a signal. The end of input denies. */
async function readDecision(signal: AbortSignal): Promise<ApprovalDecision> {
  const question = "Allow? [y] once, [a] always in this session, [N] no: ";
  if (process.stdin.readableEnded) return "deny";
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  try {
    process.stderr.write(question);
    for await (const line of lines) {
      const decision = DECISIONS.find(([answer]) => answer.test(line.trim()))?.[1];
      if (decision) return decision;
      process.stderr.write(question);
    }
    tell("");
    return "deny";
  } finally {
    lines.close();
  }
}
