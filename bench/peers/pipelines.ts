// Snakemake and DVC, given the same steps as a declared pipeline.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findTool, TOOLCHAIN } from "../../scripts/setup/programs.mjs";
import { temporaryFolder } from "../../test/support/folders";
import { SCIENCE_PYTHON } from "../../test/support/toolchain";

const PREFIX = join(TOOLCHAIN, "pipelines");

export interface Stage {
  input: string;
  outputs: string[];
  /** A whole Python program. */
  code: string;
}

export interface Pipeline {
  name: string;
  folder: string;
  /** The whole command that brings it up to date. */
  update(): Promise<unknown>;
}

/** Each in a folder of its own, built once. */
export async function pipelinesOf(files: Record<string, string>, stages: Stage[]): Promise<Pipeline[]> {
  if (!existsSync(join(PREFIX, "bin", "dvc"))) {
    await execa(findTool("uv"), ["venv", "--clear", "--python", SCIENCE_PYTHON, PREFIX]);
    await execa(findTool("uv"), ["pip", "install", "--compile-bytecode", "--python", PREFIX, "snakemake", "dvc"]);
  }
  const scripts = Object.fromEntries(stages.map(({ code }, index) => [`step${index}.py`, code]));
  const command = (index: number): string => `${SCIENCE_PYTHON} step${index}.py`;
  const open = (name: string, program: string) => {
    const folder = temporaryFolder({ ...files, ...scripts });
    const run = (...args: string[]) =>
      execa(join(PREFIX, "bin", program), args, { cwd: folder, env: { DVC_NO_ANALYTICS: "1" } });
    return { name, folder, run };
  };

  const snakemake = open("Snakemake", "snakemake");
  const rules = stages.map(
    ({ input, outputs }, index) =>
      `rule step${index}:\n  input: "${input}", "step${index}.py"\n  output: ${JSON.stringify(outputs)}\n  shell: "${command(index)}"`,
  );
  const all = `rule all:\n  input: ${JSON.stringify(stages.flatMap(({ outputs }) => outputs))}`;
  writeFileSync(join(snakemake.folder, "Snakefile"), [all, ...rules, ""].join("\n"));

  const dvc = open("DVC", "dvc");
  const entries = stages.map(({ input, outputs }, index) => [
    `step${index}`,
    { cmd: command(index), deps: [input, `step${index}.py`], outs: outputs },
  ]);
  writeFileSync(join(dvc.folder, "dvc.yaml"), JSON.stringify({ stages: Object.fromEntries(entries) }));
  await dvc.run("init", "--no-scm");
  await dvc.run("config", "core.analytics", "false");
  await dvc.run("config", "core.check_update", "false");

  const pipelines = [
    { ...snakemake, update: () => snakemake.run("--cores", "all", "--quiet") },
    { ...dvc, update: () => dvc.run("repro", "--quiet") },
  ];
  for (const pipeline of pipelines) await pipeline.update();
  return pipelines;
}
