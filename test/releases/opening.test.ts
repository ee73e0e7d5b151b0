import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { adoptSessions } from "../../src/core/store/location/data-folder";
import { openAgent, SESSION } from "../support/agents";
import { temporaryFolder } from "../support/folders";
import { REPOSITORY } from "../support/toolchain";
import { contentsOf } from "./contents";

const RELEASES = join(REPOSITORY, "test", "fixtures", "releases");

/** Only the fields that `model` has, since a later version may add others. */
function shapedLike(value: unknown, model: unknown): unknown {
  if (!(value instanceof Object && model instanceof Object)) return value;
  const inner = (item: unknown, key: PropertyKey) => shapedLike(item, Reflect.get(model, key));
  if (Array.isArray(value)) return value.map(inner);
  return Object.fromEntries(Object.keys(model).map((key) => [key, inner(Reflect.get(value, key), key)]));
}

for (const version of readdirSync(RELEASES)) {
  describe(`what version ${version} stored`, () => {
    let copies = 0;

    async function open() {
      const home = process.env.ASSAY_HOME!;
      const workspace = temporaryFolder();
      const from = `release-${version}-${copies++}`;
      cpSync(join(RELEASES, version, "workspace"), workspace, { recursive: true });
      cpSync(join(RELEASES, version, "data"), join(home, "workspaces", from), { recursive: true });
      await adoptSessions({ home, workspace, from });
      return openAgent({ workspace, script: ["Carried on."] });
    }

    it("opens whole", async () => {
      const { assay, client } = await open();
      const stored = JSON.parse(readFileSync(join(RELEASES, version, "contents.json"), "utf8"));
      assert.deepEqual(shapedLike(await contentsOf({ assay, client }), stored), stored);
      assert.deepEqual(client.workspace.notices, []);
    });

    it("can be carried on, with its summary, journal and Undo", async () => {
      const { assay, core, workspace, server, print } = await open();
      assert.deepEqual([await print("print(llm_query('Paid for'))"), server.requests.length], ["A paid answer.", 0]);
      await assay.run("And now?");
      assert.match(server.requests[0].text, /The user added up the rain/);
      const overwriting = core.services.store.cells.ofSession(SESSION).find(({ undoable }) => undoable.length > 0)!;
      await assay.provenance.undo(overwriting.cellId);
      assert.equal(readFileSync(join(workspace, "notes.txt"), "utf8"), "The user's own notes");
    });
  });
}
