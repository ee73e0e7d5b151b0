import type { LauncherSettings } from "../../config/launchers";
import { withoutCredentials } from "../../sandbox/credentials";
import type { Sandbox } from "../../sandbox/sandbox";
import { launchCommand } from "./command";
import { launchContainer } from "./container";
import type { Launch, LaunchRequest } from "./launcher";
import { launchModal } from "./modal";
import { launchEnclosed } from "./sandboxed";
import { launchSlurm } from "./slurm";
import { daytona, e2b, kubernetes, prime, ssh } from "./transports";

/** Starts a launcher of the config. `sandbox` is given in that mode; only a container can be held to its rules. */
export async function launchNamed(
  settings: LauncherSettings,
  given: LaunchRequest,
  sandbox?: Sandbox,
): Promise<Launch> {
  const forwarded = given.python.forwarded ?? {};
  const request = sandbox ? { ...given, python: { ...given.python, forwarded: withoutCredentials(forwarded) } } : given;
  switch (settings.type) {
    case "container":
      return sandbox
        ? launchEnclosed(sandbox, request, (rules) => launchContainer(settings, request, rules))
        : launchContainer(settings, request);
    case "slurm":
      return launchSlurm(settings, request);
    case "modal":
      return launchModal(settings, request);
    case "command":
      return launchCommand(settings, settings, request);
    case "ssh":
      return launchCommand(ssh(settings.host, settings.args), settings, request);
    case "kubernetes":
      return launchCommand(kubernetes(settings), settings, request);
    case "e2b":
      return launchCommand(e2b(settings), settings, request);
    case "daytona":
      return launchCommand(daytona(settings), settings, request);
    case "prime":
      return launchCommand(prime(settings), settings, request);
  }
}
