import type { z } from "zod";
import { AssayError, codeOf, problemOf } from "../../../base/errors";
import { abortable } from "../../../base/waiting";
import { OLDEST_PYTHON } from "../../../protocol/environment";
import type { ActivatedEnvironment } from "../../environments/environment";
import { bootstrapPayload } from "../launchers/bootstrap";
import type { Launch } from "../launchers/launcher";
import { KERNEL_FOLDERS, KERNEL_LIMITS } from "../settings";
import type { Connection } from "./connection";
import { outputSchema, reportSchema, spawnedSchema, type Spawned } from "./messages";

const START_TIMEOUT_MS = 120_000;
const QUOTED_CHARACTERS = 2_000;

export interface Handshake extends Spawned {
  report: z.infer<typeof reportSchema>;
}

interface WorkerOptions {
  environment: ActivatedEnvironment;
  observers?: string[];
  findings?: boolean;
  seed: number;
}

/** Has the supervisor start a worker, and hears who that is. On failure no process is left. */
export async function shakeHands(
  launch: Launch,
  connection: Connection,
  { environment, observers = [], findings = false, seed }: WorkerOptions,
  signal: AbortSignal,
): Promise<Handshake> {
  let spawned: Spawned | undefined;
  let printed = "";
  connection.listener = (method, params) => {
    if (method === "spawned") spawned = spawnedSchema.parse(params);
    if (method === "output") printed = (printed + outputSchema.parse(params).text).slice(-QUOTED_CHARACTERS);
  };
  const { cwd, temporaryFolder, heartbeatTimeoutMs, startTimeoutMs = START_TIMEOUT_MS } = launch;
  const giveUp = (): void => connection.close(`It did not answer within ${startTimeoutMs / 1000} seconds.`);
  const timer = Number.isFinite(startTimeoutMs) ? setTimeout(giveUp, startTimeoutMs) : undefined;
  try {
    if (launch.bootstrap) launch.process.input.write(await bootstrapPayload());
    const { language, interpreter } = environment;
    const rVariables = environment.launcher === undefined ? (launch.rVariables ?? environment.variables) : undefined;
    const worker = language === "r" ? { command: [interpreter], rVariables } : {};
    const params = {
      language,
      observers,
      findings,
      seed,
      limits: KERNEL_LIMITS,
      folders: KERNEL_FOLDERS,
      cwd,
      temporaryFolder,
      heartbeatTimeoutMs,
      hostCleansUp: launch.sharesFiles,
      variables: launch.variables,
      ...worker,
    };
    const report = reportSchema.parse(await abortable(connection.call("start", params).result, signal));
    if (heartbeatTimeoutMs) connection.startHeartbeat(heartbeatTimeoutMs);
    const { placement, ...place } = spawnedSchema.parse(spawned);
    return { ...place, report, placement: { ...placement, ...(await launch.placement?.()) } };
  } catch (error) {
    connection.close("The kernel did not start.");
    // Before there is a supervisor, nothing reads the input or has anything to clean up.
    if (!spawned && codeOf(error) !== "kernel.request") launch.process.kill();
    await connection.ended;
    signal.throwIfAborted();
    const said = [printed, ...connection.noise].join("\n").trim().slice(-QUOTED_CHARACTERS);
    const problem = `The kernel on ${environment.name} (${environment.interpreter}) did not start. ${problemOf(error)}`;
    throw new AssayError("kernel.start", said ? `${problem}\n${said}\n` : problem, {
      remedy:
        launch.remedy ??
        `Check that this interpreter runs, or select another environment. Python must be ${OLDEST_PYTHON} or later.`,
      cause: error,
    });
  } finally {
    clearTimeout(timer);
  }
}
