import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { eventually } from "../support/waiting";
import { freePort, startDaemon } from "./daemons";

export const NODE = "node1";

/**
 * A Slurm cluster of one node that claims 16 CPUs, with the partitions `main` and `closed`, whose jobs never start.
 * It has a munge key of its own, so nobody else can submit to it.
 */
export async function startCluster() {
  const folder = temporaryFolder({ "state/.keep": "", "spool/.keep": "" });
  const at = (name: string) => join(folder, name);
  const { username } = userInfo();
  // The daemons listen only on the address of this name, which on Debian is a loopback one.
  const [host] = hostname().split(".");
  const settings = [
    ...["ClusterName=assay", `SlurmctldHost=${host}`, `SlurmUser=${username}`],
    ...[`SlurmdUser=${username}`, `SlurmctldPort=${await freePort()}`, `SlurmdPort=${await freePort()}`],
    ...[`AuthInfo=socket=${at("munge.socket")}`, "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny"],
    ...[`StateSaveLocation=${at("state")}`, `SlurmdSpoolDir=${at("spool")}`, "MailProg=/bin/true"],
    ...[`SlurmctldPidFile=${at("slurmctld.pid")}`, `SlurmdPidFile=${at("slurmd.pid")}`],
    ...["ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none", "MpiDefault=none", "ReturnToService=2"],
    ...["SelectType=select/cons_tres", "SelectTypeParameters=CR_CPU_Memory", "DefMemPerCPU=500"],
    ...["JobAcctGatherType=jobacct_gather/linux", "JobAcctGatherParams=OverMemoryKill", "JobAcctGatherFrequency=1"],
    "SlurmdParameters=config_overrides",
    `NodeName=${NODE} NodeAddr=${host} CPUs=16 RealMemory=16000`,
    `PartitionName=main Nodes=${NODE} Default=YES State=UP`,
    `PartitionName=closed Nodes=${NODE} State=DOWN`,
  ];
  writeFileSync(at("slurm.conf"), `${settings.join("\n")}\n`);
  writeFileSync(at("munge.key"), randomBytes(32));
  chmodSync(at("munge.key"), 0o600);
  process.env.SLURM_CONF = at("slurm.conf");

  const files = ["socket", "key-file", "pid-file", "seed-file"].map(
    (name) => `--${name}=${at(`munge.${name.split("-")[0]}`)}`,
  );
  const idle = () =>
    spawnSync("sinfo", ["-h", "-p", "main", "-o", "%T"], { encoding: "utf8" }).stdout.trim() === "idle";
  const daemons = [
    await startDaemon(["/usr/sbin/munged", "--foreground", "--force", ...files], () => existsSync(at("munge.socket"))),
    await startDaemon(["/usr/sbin/slurmctld", "-D", "-i"], (log) => log.includes("Running as primary")),
    await startDaemon(["/usr/sbin/slurmd", "-D", "-N", NODE], idle),
  ];
  return {
    async stop() {
      execFileSync("scancel", [`--user=${username}`]);
      await eventually(() => queue() === "");
      for (const daemon of daemons.reverse()) await daemon.stop();
    },
  };
}

/** The jobs that are waiting, running or ending, one a line. */
export function queue(format = "%i", ...args: string[]) {
  return execFileSync("squeue", ["--noheader", `--format=${format}`, ...args], { encoding: "utf8" }).trim();
}
