import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { askPython, makeVenv } from "../support/environments";
import { needs } from "../support/needs";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { eventually } from "../support/waiting";
import { SYSTEM_PATH, User } from "./user";

/** A conda prefix with these activation scripts. */
function prefixWith(user: User, scripts: Record<string, string>) {
  needs("a POSIX prefix");
  const root = join(user.home, "scripted");
  for (const folder of ["conda-meta", "bin"]) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync(SCIENCE_PYTHON, join(root, "bin", "python"));
  for (const [name, text] of Object.entries(scripts)) user.write(join(root, "etc", "conda", "activate.d", name), text);
  return root;
}

/** `seen` are the variables as a process of its Python reports them. */
async function activate(user: User, root: string, catalog = user.catalog(), signal?: AbortSignal) {
  const { interpreter, variables, warnings } = await catalog.activate(await catalog.resolve(root), { signal });
  const seen = askPython(interpreter, "import json, os; print(json.dumps(dict(os.environ)))", variables);
  return { seen: JSON.parse(seen) as Partial<Record<string, string>>, warnings };
}

describe("activation", () => {
  it("passes on the user's variables and .env, but no model key and nothing of the editor's", async () => {
    const key = "sk-0123456789abcdef";
    const hidden = {
      OPENAI_API_KEY: "a",
      LAB_TOKEN: "b",
      KEY_UNDER_ANOTHER_NAME: key,
      PYTHONHOME: "/nowhere",
      ELECTRON_RUN_AS_NODE: "1",
      VSCODE_PID: "1",
    };
    const user = new User({ variables: { ...hidden, AWS_PROFILE: "lab", DATABASE_URL: "old" } });
    user.write(".env", "DATABASE_URL=db://${AWS_PROFILE}\nANTHROPIC_API_KEY=c\nCOPY=${OPENAI_API_KEY}\n");
    const config = { launchers: {}, providers: { lab: { apiKey: key } } };
    const { seen } = await activate(user, makeVenv().root, user.catalog({ config, secretNames: ["LAB_TOKEN"] }));

    assert.deepEqual([seen.AWS_PROFILE, seen.DATABASE_URL, seen.COPY], ["lab", "db://lab", ""]);
    const leaked = [...Object.keys(hidden), "ANTHROPIC_API_KEY"].filter((name) => name in seen);
    assert.deepEqual(leaked, []);
  });

  it("reads a .env that PowerShell wrote", async () => {
    const user = new User();
    writeFileSync(join(user.workspace, ".env"), "\ufeffREGION=Québec\r\n", "utf16le");
    assert.equal((await activate(user, makeVenv().root)).seen.REGION, "Québec");
  });

  it("leaves the environment that Assay was started in", async () => {
    const [outer, chosen] = [makeVenv(), makeVenv()];
    const user = new User({ tools: [outer.interpreter], variables: { VIRTUAL_ENV: outer.root, CONDA_PREFIX: "/c" } });
    const { seen } = await activate(user, chosen.root);
    assert.deepEqual([seen.VIRTUAL_ENV, seen.CONDA_PREFIX], [chosen.root, undefined]);
    assert.deepEqual(seen.PATH?.split(delimiter), [chosen.bin, ...SYSTEM_PATH]);
  });

  it("applies scripts in order, with what they add, unset and print", async () => {
    const user = new User({ variables: { FLAGS: "-g", UNWANTED: "1" } });
    const root = prefixWith(user, {
      "a.sh": 'echo noise; export FLAGS="-O2 $FLAGS" PATH="/other:$PATH" TEXT="a=b\nc"; unset UNWANTED',
      "b.sh": 'export LATER="$TEXT!"',
      "c.fish": "set -x IGNORED 1",
    });
    user.write(join(root, "conda-meta", "state"), JSON.stringify({ env_vars: { CONFIGURED: "yes" } }));
    const { seen, warnings } = await activate(user, root);

    assert.deepEqual([seen.FLAGS, seen.LATER, seen.UNWANTED, seen.CONFIGURED], ["-O2 -g", "a=b\nc!", undefined, "yes"]);
    assert.deepEqual(seen.PATH?.split(delimiter).slice(0, 2), [join(root, "bin"), "/other"]);
    assert.deepEqual(warnings, []);
  });

  for (const ending of ["false", "exit 3", "exec false"]) {
    it(`reports a script that ends in \`${ending}\``, async () => {
      const user = new User();
      const { warnings } = await activate(user, prefixWith(user, { "bad.sh": `echo no licence >&2; ${ending}` }));
      assert.match(warnings.join(), /scripted was not fully activated: .*bad\.sh/);
    });
  }

  it("runs scripts once, and again after an edit, a change of what they read, or a refresh", async () => {
    const user = new User({ variables: { MODE: "a" } });
    const log = join(user.home, "runs");
    const script = `printf x >> '${log}'; export DERIVED="$MODE"`;
    const root = prefixWith(user, { "count.sh": script });
    const cache = new Map<string, unknown>();
    const runs = () => readFileSync(log, "utf8").length;

    const catalog = user.catalog({ cache });
    await Promise.all([activate(user, root, catalog), activate(user, root, catalog)]);
    await activate(user, root, user.catalog({ cache }));
    assert.equal(runs(), 1);

    user.variables.MODE = "b";
    assert.equal((await activate(user, root, catalog)).seen.DERIVED, "b");
    user.write(join(root, "etc", "conda", "activate.d", "count.sh"), `${script}c`);
    assert.equal((await activate(user, root, catalog)).seen.DERIVED, "bc");
    await catalog.list({ refresh: true });
    await activate(user, root, catalog);
    assert.equal(runs(), 4);
  });

  it("has R configure Java only where rJava is installed", async () => {
    const user = new User();
    const root = prefixWith(user, { "r.sh": 'export SAID="$(R CMD javareconf)$(R RHOME)"' });
    user.write(join(root, "bin", "R"), '#!/bin/sh\necho "($*)"', 0o755);
    assert.equal((await activate(user, root)).seen.SAID, "(RHOME)");
    user.write(join(root, "lib", "R", "library", "rJava", "DESCRIPTION"), "");
    assert.equal((await activate(user, root)).seen.SAID, "(CMD javareconf)(RHOME)");
  });

  it("never stores a secret that a script sets or copies", async () => {
    for (const script of ["export DB_PASSWORD=swordfish", 'export PLAIN="$MINE"']) {
      const user = new User({ variables: { MINE: "swordfish" } });
      const cache = new Map<string, unknown>();
      const { seen } = await activate(user, prefixWith(user, { "s.sh": script }), user.catalog({ cache }));
      assert.equal(seen.DB_PASSWORD ?? seen.PLAIN, "swordfish");
      assert.doesNotMatch(JSON.stringify([...cache]), /swordfish/);
    }
  });

  it("stops a script that hangs, and tries again the next time", async () => {
    const user = new User();
    const started = join(user.home, "started");
    const root = prefixWith(user, { "s.sh": `[ -e '${started}' ] || { : > '${started}'; sleep 600; }; export OK=1` });
    const catalog = user.catalog();
    const stop = new AbortController();
    const first = activate(user, root, catalog, stop.signal);
    await eventually(() => existsSync(started));
    stop.abort();

    await assert.rejects(first, { name: "AbortError" });
    assert.equal((await activate(user, root, catalog)).seen.OK, "1");
  });
});
