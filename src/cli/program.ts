import { Command, CommanderError } from "commander";
import { messageOf } from "../base/errors";
import { VERSION } from "../base/version";
import { addArtifacts } from "./commands/artifacts";
import { addCheck } from "./commands/check";
import { addDoctor } from "./commands/doctor";
import { addEnvs } from "./commands/envs";
import { addFindings } from "./commands/findings";
import { addGenerations } from "./commands/generations";
import { addMcp } from "./commands/mcp";
import { addProvenance } from "./commands/provenance";
import { addRefresh } from "./commands/refresh";
import { addReproduce, addVerify } from "./commands/reproduce";
import { addRun } from "./commands/run";
import { addSessions } from "./commands/sessions";
import { addVersions } from "./commands/versions";
import { EXIT, exitCodeFor, stopping, watchForStop } from "./io/exit";
import { log } from "./io/terminal";

const COMMANDS = [
  addRun,
  addEnvs,
  addGenerations,
  addArtifacts,
  addProvenance,
  addFindings,
  addReproduce,
  addVerify,
  addRefresh,
  addCheck,
  addVersions,
  addSessions,
  addDoctor,
  addMcp,
];

/** A command that ends badly without an error sets `process.exitCode` itself. */
export async function main(args: string[]): Promise<void> {
  watchForStop();
  const program = new Command("assay")
    .description("A data-analysis agent that runs on your interpreter and can rebuild every result.")
    .version(VERSION)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const add of COMMANDS) add(program);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    else if (!stopping.aborted) {
      log.warn(messageOf(error));
      if (error instanceof Error && error.stack) log.debug(error.stack);
      process.exitCode = exitCodeFor(error);
    }
  }
}
