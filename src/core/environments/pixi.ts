import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { findProgram, firstWhere, isPresent, jsonOf } from "./disk";
import type { Machine } from "./machine";

export interface PixiProject {
  manifest: string;
  environment: string;
}

const markerSchema = z.object({ manifest_path: z.string(), environment_name: z.string() });

/** The project that a conda prefix belongs to. Its place counts before pixi's marker, which a move leaves stale. */
export async function pixiProjectOf(root: string): Promise<PixiProject | null> {
  const project = /^(.*)[\\/]\.pixi[\\/]envs$/.exec(dirname(root))?.[1];
  if (project !== undefined) {
    const manifest = await firstWhere([join(project, "pixi.toml"), join(project, "pyproject.toml")], isPresent);
    if (manifest) return { manifest, environment: basename(root) };
  }
  const marker = markerSchema.safeParse(await jsonOf(join(root, "conda-meta", "pixi"))).data;
  if (!marker || !(await isPresent(marker.manifest_path))) return null;
  return { manifest: marker.manifest_path, environment: marker.environment_name };
}

export async function findPixi(machine: Machine): Promise<string | undefined> {
  return (await findProgram("pixi", machine)) ?? machine.variables.PIXI_EXE;
}
