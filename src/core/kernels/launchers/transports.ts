// The programs that lead to other machines. None may prompt, or put a terminal in the way of the protocol.
import type { SettingsOf } from "../../config/launchers";
import { option, type Transport } from "./command";

/**
 * ssh keeps the first value of an option, so these also win over the user's config. A kernel's ssh uses a shared
 * connection and never becomes its master, whose end would take the other kernels with it.
 */
const SSH_OPTIONS = [
  "-T",
  ...sshOptions("BatchMode=yes", "RemoteCommand=none", "ClearAllForwardings=yes", "ControlMaster=no"),
];
/** A launcher's `args` win over these. No heartbeat runs before a kernel reports, which in a queue may take hours. */
const SSH_TIMEOUTS = sshOptions("ConnectTimeout=30", "ServerAliveInterval=15", "ServerAliveCountMax=3");
/** The ssh that leads through a jump host gets no options of the first, and would open a password window. */
const SSH_VARIABLES = { SSH_ASKPASS_REQUIRE: "never" };

export function ssh(host: string, args: string[] = []): Transport {
  return {
    command: ["ssh", ...SSH_OPTIONS, ...args, ...SSH_TIMEOUTS, host],
    shell: true,
    variables: SSH_VARIABLES,
    remedy:
      `Check that "ssh ${host}" logs in without asking anything (with a key, an agent or an open ControlMaster), ` +
      "and that the launcher's python and cwd exist there.",
  };
}

export function kubernetes({ pod, container, namespace, context }: SettingsOf<"kubernetes">): Transport {
  const where = [...option("context", context), ...option("namespace", namespace), ...option("container", container)];
  return {
    command: ["kubectl", "exec", "--stdin", "--quiet", ...where, pod, "--"],
    remedy: `Check with "kubectl get pods" that ${pod} is running, and that it has the launcher's python.`,
  };
}

/** One argument after the id is run as a shell line. Piped input is relayed. */
export function e2b({ sandbox }: SettingsOf<"e2b">): Transport {
  return {
    command: ["e2b", "sandbox", "exec", sandbox],
    shell: true,
    remedy: `Check with "e2b sandbox list" that ${sandbox} is running, and that the CLI and the template are recent.`,
  };
}

/** Its gateway is not in anyone's known_hosts at first, and nobody can be asked. A key that changes is still refused. */
export function daytona({ token, host, port }: SettingsOf<"daytona">): Transport {
  const args = ["-l", token, "-o", "StrictHostKeyChecking=accept-new", ...(port ? ["-p", String(port)] : [])];
  const remedy = "Check that the sandbox is running, and that the token has not expired.";
  return { ...ssh(host, args), secret: token, remedy };
}

/** What follows `--` goes to the ssh that the CLI starts. */
export function prime({ sandbox }: SettingsOf<"prime">): Transport {
  return {
    command: ["prime", "sandbox", "ssh", sandbox, "--", ...SSH_OPTIONS],
    shell: true,
    variables: SSH_VARIABLES,
    remedy: `Check with "prime sandbox list" that ${sandbox} is running, and that it has the launcher's python.`,
  };
}

function sshOptions(...options: string[]): string[] {
  return options.flatMap((each) => ["-o", each]);
}
