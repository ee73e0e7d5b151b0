import { existsSync, rmSync, writeFileSync } from "node:fs";
import { findProgram, runProgram } from "./programs.mjs";

/** Debian's packages ask this program whether they may start their services. */
const POLICY = "/usr/sbin/policy-rc.d";

/** The servers that the launchers' tests start for themselves, each with the services that its package would enable. */
const SERVERS = {
  podman: [
    "podman.socket",
    "podman.service",
    "podman-restart.service",
    "podman-auto-update.service",
    "podman-auto-update.timer",
  ],
  "openssh-server": ["ssh.service"],
  munge: ["munge.service"],
  slurmctld: ["slurmctld.service"],
  slurmd: ["slurmd.service"],
};

/** Leaves no service of these packages running, or set to run at the next boot. */
export async function installFromDebian(aptGet, packages) {
  console.error(`Installing with apt-get: ${packages.join(" ")}`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  await runProgram(aptGet, ["update", "-qq"], options);
  const ownPolicy = !existsSync(POLICY);
  if (ownPolicy) writeFileSync(POLICY, "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  try {
    await runProgram(aptGet, ["install", "-qq", "--yes", "--no-install-recommends", ...packages], options);
  } finally {
    if (ownPolicy) rmSync(POLICY);
  }
  const services = packages.flatMap((name) => SERVERS[name] ?? []);
  const present = services.filter((name) => existsSync(`/lib/systemd/system/${name}`));
  const systemctl = findProgram("systemctl");
  if (systemctl && present.length > 0) await runProgram(systemctl, ["disable", "--quiet", ...present]);
}

/** Those that `npm run test:launchers` lacks. */
export function missingServers() {
  const programs = {
    podman: "podman",
    runc: "runc",
    "openssh-client": "ssh",
    "openssh-server": "sshd",
    munge: "munged",
    "slurm-client": "srun",
    slurmctld: "slurmctld",
    slurmd: "slurmd",
  };
  const lacks = (program) => !findProgram(program) && !existsSync(`/usr/sbin/${program}`);
  return Object.keys(programs).filter((name) => lacks(programs[name]));
}
