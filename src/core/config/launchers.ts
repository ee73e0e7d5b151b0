import { z } from "zod";

const word = z.string().min(1);
/** It stands where a program would take a leading dash for an option. */
const operand = word.regex(/^[^-]/, { error: 'expected a name that does not begin with "-"' });
const words = z.array(z.string());
const gpus = z.union([z.int().positive(), word]).optional();

/** Both are paths on the far side. */
const python = word.default("python3");
const remote = { python, cwd: word.optional() };
/** A line for the far side's login shell, run before Python: `module load python`. */
const setup = word.optional();

const container = z.strictObject({
  type: z.literal("container"),
  image: operand,
  engine: z.enum(["docker", "podman", "apptainer"]).optional(),
  cpus: z.number().positive().optional(),
  memory: word.optional(),
  gpus,
  network: z.boolean().optional(),
  args: words.optional(),
  python,
});

const ssh = z.strictObject({ type: z.literal("ssh"), host: operand, args: words.optional(), setup, ...remote });

const slurm = z.strictObject({
  type: z.literal("slurm"),
  /** The login node, where `srun` is not on this machine. */
  host: operand.optional(),
  sshArgs: words.optional(),
  partition: word.optional(),
  account: word.optional(),
  cpus: z.int().positive().optional(),
  memory: word.optional(),
  gpus,
  time: z.union([z.int().positive(), word]).optional(),
  args: words.optional(),
  setup,
  ...remote,
});

const command = z.strictObject({
  type: z.literal("command"),
  /** A prefix: the interpreter and its arguments are appended. */
  command: words.min(1),
  /** The command hands what follows to a shell, as ssh does, so that is appended as one quoted line. */
  shell: z.boolean().optional(),
  ...remote,
});

const kubernetes = z.strictObject({
  type: z.literal("kubernetes"),
  pod: operand,
  container: word.optional(),
  namespace: word.optional(),
  context: word.optional(),
  ...remote,
});

const e2b = z.strictObject({ type: z.literal("e2b"), sandbox: operand, ...remote });

const daytona = z.strictObject({
  type: z.literal("daytona"),
  /** Daytona's gateway takes the credential as the user's name. */
  token: operand,
  host: operand.default("ssh.app.daytona.io"),
  port: z.int().min(1).max(65_535).optional(),
  ...remote,
});

const prime = z.strictObject({ type: z.literal("prime"), sandbox: operand, ...remote });

const modal = z.strictObject({
  type: z.literal("modal"),
  image: word.default("python:3.13-slim"),
  app: word.default("assay"),
  cpus: z.number().positive().optional(),
  memoryMegabytes: z.int().positive().optional(),
  gpu: word.optional(),
  network: z.boolean().optional(),
  timeoutMinutes: z.int().positive().max(1440).default(60),
  /** Names of Modal volumes, by where they are mounted. */
  volumes: z.record(word, word).optional(),
  ...remote,
});

const hosted = [kubernetes, e2b, daytona, prime, modal] as const;

/** One entry of `launchers` in the config. */
export const launcherSchema = z.discriminatedUnion("type", [container, ssh, slurm, command, ...hosted]);

export type LauncherSettings = z.infer<typeof launcherSchema>;
export type SettingsOf<Type extends LauncherSettings["type"]> = Extract<LauncherSettings, { type: Type }>;
