// Keeps what this version stores, for later versions to open: `npm run record-release`.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { closeAll, openAssay } from "../support/assay";
import { cell } from "../support/model-server";
import { REPOSITORY } from "../support/toolchain";
import { contentsOf } from "./contents";

const { version } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
const fixture = join(REPOSITORY, "test", "fixtures", "releases", version);
if (existsSync(fixture)) throw new Error(`${fixture} exists. What a release stored is never recorded again.`);

const first = await openAssay({
  env: "/usr/bin/python3",
  files: { "rain.csv": "mm\n3\n4\n", "notes.txt": "The user's own notes" },
  script: [
    { reasoning: "I should look first.", toolCalls: [{ name: "read_file", arguments: { path: "rain.csv" } }] },
    cell("rain = [int(line) for line in open('rain.csv').readlines()[1:]]\nprint(rlm_query('Halve it'), sum(rain))"),
    cell("open('half.txt', 'w').write('3.5')"),
    "Halved.",
    "In all 7 mm.",
    "The user added up the rain.",
    "A paid answer.",
  ],
});
const { assay, workspace } = first;
assay.runtime.addContextProvider(() => ({ source: "lims", content: "Gauge 2" }));
await assay.run("How much rain fell? Ça va, 数据");
await assay.runtime.compactSession("sdk:default");
await assay.execute("open('total.txt', 'w').write(str(sum(rain)))");
await assay.execute("open('total.txt', 'w').write(f'{sum(rain)} mm'); open('notes.txt', 'w').write('Overwritten')");
await assay.execute("llm_query('Paid for'); 1 / 0");
await assay.sessions.ingest("imported", [{ role: "user", content: "Hello", mood: "calm" }], { metadata: { lab: 7 } });
await assay.run("/status", { sessionKey: "imported" });
assay.memory.write("Rain is in mm.");
// Where it was recorded is no part of the format.
first.core.services.store.db.exec(`UPDATE generations SET placement = json_set(placement, '$.host', 'recorder')`);
await assay.close();

const { assay, client, core } = await openAssay({ ...first, env: "/usr/bin/python3" });
const contents = await contentsOf({ assay, client });
core.services.store.db.exec("UPDATE hosts SET machine = 'recorder'; VACUUM");
await closeAll();

mkdirSync(fixture, { recursive: true });
cpSync(core.services.store.folder!, join(fixture, "data"), { recursive: true });
cpSync(workspace, join(fixture, "workspace"), { recursive: true });
writeFileSync(join(fixture, "contents.json"), `${JSON.stringify(contents, null, 1)}\n`);
