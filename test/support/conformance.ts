// The promises that hold wherever a kernel runs. The cells need nothing but the standard library.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { plans } from "./agents";
import { openAssay, type Setup } from "./assay";
import { cell, type Responder } from "./model-server";
import { restoreVariablesAfterEach } from "./process-variables";
import { eventually } from "./waiting";

export interface Place {
  /** Asked anew for each test. */
  setup(): Setup;
  /** Its processes cannot be seen from this machine, so a kernel there is asked for them. */
  elsewhere?: boolean;
  /** What else must be gone after a clean exit: containers, jobs. */
  leftovers?(): string;
}

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const LOOP = "answers = []\nfor i in range(10):\n    answers.append(llm_query(f'doc {i}'))";
const PROCESSES = "import subprocess; subprocess.run('cat /proc/[0-9]*/cmdline', shell=True)";
const SHOW = "print(*answers, sep=',')";
const ALL = Array.from({ length: 10 }, (_, i) => `DOC ${i}`).join();

/** Selects a launcher with these settings, under the name `far`. */
export function onLauncher(settings: object): Setup {
  return { env: "far", config: { launchers: { far: settings } } };
}

export function conformance(place: Place) {
  const open = (setup: Setup = {}) => openAssay({ ...place.setup(), ...setup });
  restoreVariablesAfterEach();

  it("keeps variables across cells and after an exception, and restores its own names", async () => {
    const { assay, print } = await open();
    await print("total = 40");
    assert.equal((await assay.execute("total += 2\n1 / 0")).error?.name, "ZeroDivisionError");
    await print("host = llm_query = None");
    assert.equal(await print("print(total, callable(llm_query), callable(host.llm))"), "42 True True");
  });

  it("carries any output, and figures", async () => {
    const { assay } = await open();
    const writes =
      "import os, sys\nprint('数据' * 9000, flush=True); os.write(1, b'\\xff'); print('warned', file=sys.stderr)";
    const figure = `import base64\nclass Dot:\n    def _repr_png_(self): return base64.b64decode('${PNG}')\nDot()`;
    const { stdout, stderr, displays, artifacts } = await assay.execute(`${writes}\n${figure}`);
    assert.deepEqual([stdout, stderr], [`${"数据".repeat(9000)}\n\ufffd`, "warned\n"]);
    assert.deepEqual([displays[0].data["image/png"], artifacts.length], [PNG, 1]);
  });

  it("resumes at call 8 of 10, after an exception and after a crash", async () => {
    const paid: string[] = [];
    const flaky = new Set(["doc 7"]);
    const script: Responder = ({ last }) =>
      flaky.delete(last) ? { status: 400, message: "Flaky" } : (paid.push(last), last.toUpperCase());
    const { assay, print } = await open({ script });
    assert.equal((await assay.execute(LOOP)).status, "error");
    assert.equal(await print(`for i in range(7, 10):\n    answers.append(llm_query(f'doc {i}'))\n${SHOW}`), ALL);
    assert.equal(paid.splice(0).length, 10);

    const other = { sessionKey: "crashing" };
    const crashed = await assay.execute(`import os\n${LOOP}\n    if i == 6: os._exit(3)`, other);
    assert.deepEqual([crashed.status, paid.length], ["crashed", 7]);
    assert.match(crashed.error!.message, /code 3/);
    assert.deepEqual([await print(`${LOOP}\n${SHOW}`, other), paid.length], [ALL, 10]);
  });

  it("interrupts a cell and keeps its variables", async () => {
    const { assay, print, until } = await open();
    const running = assay.execute("import time\nkept = 1\nprint('begun', flush=True)\ntime.sleep(600)");
    await until("cell.output");
    await assay.kernels.interrupt();
    assert.deepEqual([(await running).status, await print("print(kept)")], ["interrupted", "1"]);
  });

  it("takes a file there, brings an artifact back with its provenance, and reproduces it", async () => {
    const [input, output] = [`data/${randomUUID()}.bin`, `${randomUUID()}.bin`];
    const bytes = Buffer.from(Array.from({ length: 1_200_000 }, (_, index) => index % 251));
    const { assay, print, workspace } = await open({ files: { [input]: bytes } });
    const send = `import os\nhost.send_files('${input}')\nprint(os.stat('${input}').st_ino)`;
    assert.equal(await print(send), await print(send), "A file that is there already is left alone.");
    const made = await assay.execute(`with open('${output}', 'wb') as f: f.write(open('${input}', 'rb').read()[::-1])`);
    assert.ok(readFileSync(join(workspace, output)).equals(bytes.reverse()));
    const { cellId, generationId, attribution, inputs } = await assay.provenance.of(output);
    assert.deepEqual(
      [cellId, generationId, attribution, inputs.map(({ path }) => path)],
      [made.cellId, made.generationId, "observed", [input]],
    );
    const { verdict, error } = await assay.provenance.reproduce(output);
    assert.deepEqual([verdict, error], ["identical", null]);
  });

  it("gives a child the same environment and the shared variables, and restores a checkpoint", async () => {
    const script = plans({ Sum: [cell("import sys\nhost.submit_output([sum(rows), sys.executable], [])")] });
    const { assay, print } = await open({ script });
    const delegating = "import sys\nrows = [1, 2, 3]\nresult = host.delegate('Sum', share=['rows'])";
    assert.equal(await print(`${delegating}\nprint(result['output'] == [6, sys.executable] or result)`), "True");
    const [first, second] = assay.provenance.generations();
    assert.deepEqual([second.environment, second.agentId === first.agentId], [first.environment, false]);

    await assay.kernels.checkpoint();
    await assay.kernels.restart();
    assert.ok((await assay.kernels.restore())?.restored.includes("rows"));
    assert.equal(await print("print(rows)"), "[1, 2, 3]");
  });

  it("gets the workspace's variables and no model key, and leaves nothing running", async () => {
    const marker = randomUUID();
    process.env.OPENAI_API_KEY = marker;
    const { assay, print, events } = await open({ files: { ".env": "COLOUR=red" } });
    assert.equal(await print("import os; print(os.environ['COLOUR'], 'OPENAI_API_KEY' in os.environ)"), "red False");
    await print(
      `import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)', '${marker}'])`,
    );
    const listed = async (there: typeof print) =>
      (place.elsewhere ? await there(PROCESSES) : processesHere()).includes(marker);
    assert.ok(await listed(print));

    await assay.close();
    assert.equal(events.findLast((event) => event.type === "generation")?.generation.endedReason, "closed");
    const witness = await open();
    await eventually(async () => !(await listed(witness.print)) && !place.leftovers?.());
  });
}

function processesHere() {
  return execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" });
}
