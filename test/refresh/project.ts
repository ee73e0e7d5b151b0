import type { RefreshOptions } from "../../src/sdk/index";
import { openProject } from "../provenance/project";
import type { Setup } from "../support/assay";

export const load = (path: string) => `open('${path}').read()`;
export const save = (path: string, text: string) => `with open('${path}', 'w') as file: file.write(${text})`;
export const copy = (from: string, to: string, change = "") => save(to, load(from) + change);

export async function openRefresh(setup: Setup) {
  const project = await openProject(setup);
  const { provenance } = project;
  return {
    ...project,
    async refresh(options?: RefreshOptions) {
      const result = await provenance.refresh(options);
      return { ...result, statuses: Object.fromEntries(result.files.map(({ path, status }) => [path, status])) };
    },
    notCurrent: async () =>
      (await provenance.artifacts()).flatMap(({ path, state }) => (state === "current" ? [] : path)),
  };
}
