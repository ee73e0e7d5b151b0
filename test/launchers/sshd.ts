import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { freePort, startDaemon } from "./daemons";

/**
 * An sshd on loopback, with throwaway keys and a made-up home that greets on both streams. `args` gives ssh a config
 * with the hosts `lab`, `inner` (through `lab`), `keyless`, and `behind-keyless`.
 */
export async function startSshd(variables: Record<string, string> = {}) {
  const home = temporaryFolder({ ".bashrc": "echo 'Welcome to the lab'; printf 'Quota: 80%%'", "project/.keep": "" });
  const folder = temporaryFolder({ banner: "Authorised users only\n" });
  const at = (name: string) => join(folder, name);
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  const port = await freePort();
  const assignments = Object.entries({ ...variables, HOME: home }).map((pair) => pair.join("="));
  const server = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${at("host")}`, `AuthorizedKeysFile ${at("user.pub")}`],
    ...["PidFile none", "StrictModes no", "UsePAM no", "PermitUserRC no", `Banner ${at("banner")}`],
    ...["PasswordAuthentication yes", "MaxStartups 100", `SetEnv ${assignments.join(" ")}`],
  ];
  const client = [
    ...["Host lab inner", `IdentityFile ${at("user")}`, "Host inner", "ProxyJump lab"],
    ...["Host behind-keyless", "ProxyJump keyless", "Host keyless", "PubkeyAuthentication no"],
    ...["Host *", "HostName 127.0.0.1", `Port ${port}`, "HostKeyAlias lab", `UserKnownHostsFile ${at("known")}`],
    ...["IdentityAgent none", "IdentitiesOnly yes", "RequestTTY force"],
  ];
  writeFileSync(at("sshd_config"), server.join("\n"));
  writeFileSync(at("ssh_config"), client.join("\n"));
  writeFileSync(at("known"), `lab ${readFileSync(at("host.pub"), "utf8")}`);
  // As root it insists on this folder, which its service would have made.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const command = ["/usr/sbin/sshd", "-D", "-e", "-f", at("sshd_config")];
  const { stop } = await startDaemon(command, (log) => log.includes("Server listening"));
  return { args: ["-F", at("ssh_config")], home, port, stop };
}
