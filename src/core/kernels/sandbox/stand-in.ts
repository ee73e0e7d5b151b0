import type { Environment } from "../../../protocol/environment";
import type { Launch, LaunchRequest } from "../launchers/launcher";
import { localLaunch, supervisorCommand } from "../launchers/local";
import { startProcess } from "../launchers/process";
import { standInPrefix } from "./bubblewrap";
import { filesOf, ownCode } from "./guarded";
import { requireBubblewrap } from "./support";

/** An unconfined kernel that finds `standIn` at the workspace's path. Null where nothing can be mounted. */
export async function launchWithStandIn(
  request: LaunchRequest,
  standIn: string,
  environment: Environment,
): Promise<Launch | null> {
  const { python, workspace } = request;
  const program = process.platform === "linux" ? await requireBubblewrap(workspace).catch(() => null) : null;
  if (program === null) return null;
  const kept = [...ownCode(), ...(await filesOf(python, workspace)), ...(await filesOf(environment, workspace))];
  const prefix = await standInPrefix(program, workspace, standIn, kept);
  const started = startProcess([...prefix, ...supervisorCommand(python.interpreter)], { variables: python.variables });
  return { ...localLaunch(started, request), cwd: workspace };
}
