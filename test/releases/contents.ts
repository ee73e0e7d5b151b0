import { readFileSync } from "node:fs";
import type { Workbench } from "../../src/sdk/workbench";

/** All that a user can read of a workspace's data, as JSON. */
export async function contentsOf(workbench: Workbench) {
  const { sessions, provenance, memory } = workbench.assay;
  const conversations = sessions.list().map(({ key: sessionKey }) => {
    const view = workbench.view({ sessionKey });
    return {
      snapshot: sessions.export(sessionKey),
      view,
      children: view.children.map(({ agentId }) => workbench.view({ sessionKey, agentId })),
    };
  });
  const artifacts = [];
  for (const { path } of await provenance.artifacts()) {
    for (const { version } of await provenance.versions(path)) {
      const content = readFileSync(await provenance.contentFile(path, { version }), "utf8");
      artifacts.push({ record: await provenance.of(path, { version }), content });
    }
  }
  const contents = {
    conversations,
    artifacts,
    generations: provenance.generations(),
    memory: memory.read(),
    history: memory.readHistory(),
  };
  return JSON.parse(JSON.stringify(contents));
}
