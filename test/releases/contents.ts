import { readFileSync } from "node:fs";
import type { Embedded } from "../../src/server/embedded";

/** All that a user can read of a workspace's data, as JSON. */
export async function contentsOf({ assay, client }: Embedded) {
  const { sessions, provenance, memory } = assay;
  const conversations = [];
  for (const { key: sessionKey } of sessions.list()) {
    const read = async (agentId?: string) => {
      return { ...(await client.request("session/view", { sessionKey, agentId })), seq: undefined };
    };
    const view = await read();
    const children = await Promise.all(view.children.map(({ agentId }) => read(agentId)));
    conversations.push({ snapshot: sessions.export(sessionKey), view, children });
  }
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
