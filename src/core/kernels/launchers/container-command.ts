// Each engine's words for one kind of container.
import type { SettingsOf } from "../../config/launchers";
import type { Mount } from "../../sandbox/container-mounts";
import { option } from "./command";
import { bootstrapCommand } from "./remote";

export type Engine = NonNullable<SettingsOf<"container">["engine"]>;

export interface ContainerPlan {
  engine: Engine;
  name: string;
  mounts: Mount[];
  cwd: string;
  network: boolean;
  /** Absent on Windows, where the engine itself gives files to the user. */
  user?: { uid: number; gid: number };
  /** The image has no account for the user's id, and libraries that ask for a name fail without one. */
  userName: string;
  /** A folder on this machine for Apptainer's /tmp, which otherwise holds only a few megabytes. */
  temporary?: string;
}

export function containerCommand(settings: SettingsOf<"container">, plan: ContainerPlan): string[] {
  const limits = [...option("cpus", settings.cpus), ...option("memory", settings.memory), ...(settings.args ?? [])];
  const [python = "", ...bootstrap] = bootstrapCommand(settings);
  return plan.engine === "apptainer"
    ? ["apptainer", "exec", ...apptainerOptions(settings, plan), ...limits, settings.image, python, ...bootstrap]
    : [
        plan.engine,
        "run",
        ...runOptions(settings, plan),
        ...limits,
        `--entrypoint=${python}`,
        settings.image,
        ...bootstrap,
      ];
}

function runOptions({ gpus }: SettingsOf<"container">, plan: ContainerPlan): string[] {
  const { engine, name, mounts, cwd, network, user, userName } = plan;
  return [
    // The engine's log would keep a copy of the whole protocol.
    ...["--rm", "--interactive", `--name=${name}`, "--log-driver=none", `--workdir=${cwd}`],
    // The image may have no /tmp, and has no home for this user.
    ...["--tmpfs=/tmp:rw,exec,mode=1777", "--env=HOME=/tmp", `--env=USER=${userName}`],
    // The other way to let a container past SELinux relabels the user's files.
    "--security-opt=label=disable",
    ...mounts.map(engine === "docker" ? dockerMountOption : mountOption),
    ...(user ? [`--user=${user.uid}:${user.gid}`] : []),
    ...(user && user.uid !== 0 && engine === "podman" ? ["--userns=keep-id"] : []),
    ...(network ? [] : ["--network=none"]),
    ...(engine === "docker" ? option("gpus", gpus) : podmanDevices(gpus)),
  ];
}

function podmanDevices(gpus: number | string | undefined): string[] {
  const devices = typeof gpus === "number" ? [...Array(gpus).keys()] : (gpus?.split(",") ?? []);
  return devices.map((device) => `--device=nvidia.com/gpu=${device}`);
}

function apptainerOptions({ gpus }: SettingsOf<"container">, plan: ContainerPlan): string[] {
  return [
    ...["--containall", `--pwd=${plan.cwd}`, ...option("workdir", plan.temporary)],
    ...plan.mounts.map(mountOption),
    ...(plan.network ? [] : ["--net", "--network=none"]),
    ...(gpus === undefined ? [] : ["--nv"]),
  ];
}

/** Where `docker` talks to Podman, a comma or a quote in `--mount` is lost on the way. `--volume` keeps them. */
function dockerMountOption(mount: Mount): string {
  const paths = [mount.source, mount.target];
  const needsVolume = /[,"]/.test(paths.join("")) && !paths.join("").includes(":");
  return needsVolume ? `--volume=${[...paths, ...(mount.readOnly ? ["ro"] : [])].join(":")}` : mountOption(mount);
}

/** A line of CSV, for all three engines. The shorter options take a colon or a comma in a path for a separator. */
function mountOption({ source, target, readOnly }: Mount): string {
  const paths = [`source=${source}`, `destination=${target}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=${["type=bind", ...paths, ...(readOnly ? ["readonly"] : [])].join(",")}`;
}
