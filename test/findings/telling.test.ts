// Who is told of a finding, and where it is kept.
import assert from "node:assert/strict";
import { Project } from "../cli/process";
import { openProject } from "../provenance/project";
import { plans, SESSION } from "../support/agents";
import { cell } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";

const COUNTIES = Array.from({ length: 120 }, (_, n) => {
  const [fips, day] = [String(2013 + n * 10).padStart(5, "0"), String(1 + (n % 12)).padStart(2, "0")];
  return `${fips},s${n % 5},${day}/03/2021,${n % 10 ? 10 + (n % 20) : -999}`;
});
const files = {
  "counties.csv": ["fips,state,date,rate", ...COUNTIES, ""].join("\n"),
  "visits.csv": "site,count\na,1\na,2\nb,3\nb,4\nc,5\nc,6\n",
};
const FOUR_FAULTS = `import pandas as pd
counties = pd.read_csv("counties.csv")
joined = counties.merge(pd.DataFrame({"state": ["s0", "s1", "s2", "s3", "s4"] * 2}), on="state")
dates = pd.to_datetime(counties.date)
counties.rate.mean()`;
const READ = 'import pandas as pd\nvisits = pd.read_csv("visits.csv")';
const JOIN = 'joined = visits.merge(pd.DataFrame({"site": list("aabbcc"), "year": range(6)}), on="site")';

const kinds = (findings: { kind: string }[]) => findings.map(({ kind }) => kind);

describe("findings", () => {
  it("gives the model three in full and names the fourth, keeps all four, and spells each out once", async () => {
    const { assay, server, run } = await openProject({ files, script: [cell(FOUR_FAULTS), "Done."] });
    const { metadata } = await assay.run("Go.");
    assert.deepEqual(kinds(metadata.findings), ["sentinel", "misread", "join-multiplied", "misread"]);
    const told = server.requests[1].last;
    assert.equal(told.match(/^\[Finding: [a-z-]+, line \d\] .*\d/gm)?.length, 3, told);
    assert.match(told, /^\[Also found: misread, line 4 \(.*date.*…\)\]$/m);

    const again = await run(FOUR_FAULTS);
    assert.deepEqual(again.findings, [{ kind: "misread", line: 4, message: metadata.findings[3].message }]);
    assert.deepEqual((await run(FOUR_FAULTS)).findings, []);
    assert.equal((await run(FOUR_FAULTS, { sessionKey: "another" })).findings.length, 4);
  });

  it("stays with the files that rest on its statement, and can be dismissed and restored", async () => {
    const { assay, client, run, record, until } = await openProject({ files });
    const { cellId, findings } = await run(`${READ}\n${JOIN}\njoined.to_csv("joined.csv")\nvisits.to_csv("plain.csv")`);
    await run('import pandas as pd\npd.read_csv("joined.csv").head(2).to_csv("later.csv")', { sessionKey: "later" });
    assert.deepEqual((await run(`${JOIN}\njoined.to_csv("again.csv")`)).findings, []);
    const kept = async (path: string) => (await record(path)).findings.map(({ line, dismissed }) => [line, dismissed]);
    assert.deepEqual(await Promise.all(["joined.csv", "plain.csv", "later.csv", "again.csv"].map(kept)), [
      [[3, false]],
      [],
      [[3, false]],
      [[1, false]],
    ]);

    const [{ id }] = assay.findings.list();
    await client.request("cell/dismissFinding", { id, dismissed: true });
    await until(
      "entry",
      ({ entry }) => entry.id === cellId && entry.type === "cell" && entry.cell.findings[0]?.dismissed,
    );
    assert.deepEqual(await kept("later.csv"), [[3, true]]);
    assert.deepEqual((await run(`${READ}\n${JOIN}`, { sessionKey: "later" })).findings, []);
    assay.findings.restore(findings[0]);
    assert.deepEqual(kinds((await run(JOIN, { sessionKey: "later" })).findings), ["join-multiplied"]);
    assert.throws(() => assay.findings.dismiss("none"), /No finding in this workspace has the id "none"/);

    await run('visits.to_csv("joined.csv")');
    assert.deepEqual(await kept("joined.csv"), []);
    await assay.sessions.delete(SESSION);
    assert.deepEqual(await kept("later.csv"), [[3, false]]);
  });

  it("is off by the config, and at once by the editor's setting", async () => {
    const off = await openProject({ files, config: { findings: { enabled: false } } });
    assert.deepEqual((await off.run(`${READ}\n${JOIN}\njoined.to_csv("joined.csv")`)).findings, []);
    const rows = await off.provenance.rows("joined.csv");
    assert.deepEqual(
      rows.map(({ unseen, detail }) => [unseen, detail]),
      [[true, "the cell was not watched"]],
    );

    const { core, run } = await openProject({ files });
    await run(READ);
    core.configure({ findings: false });
    assert.deepEqual((await run(JOIN)).findings, []);
    core.configure({});
    assert.deepEqual(kinds((await run(JOIN)).findings), ["join-multiplied"]);
  });

  it("reaches a child and its parent, and the agent that started a background cell", async () => {
    const code = `${READ}\n${JOIN}`;
    const { run, server } = await openProject({ files, script: plans({ Join: [cell(code), "Joined."] }) });
    const { note } = await run("host.delegate('Join')");
    assert.match(server.requests[1].last, /\[Finding: join-multiplied, line 3\]/);
    assert.match(note ?? "", /A cell of the child .* \(join-multiplied\)/);

    const { stdout } = await run(`import time
job = host.exec_background(${JSON.stringify(code)})
while (seen := host.exec_peek(job))["status"] == "running": time.sleep(0.2)
print(seen["output"])`);
    assert.match(stdout, /\[Finding: join-multiplied, line 3\]/);
  });

  it("is in the CLI: as the cell ends, with the file's rows, and in a list from which it is dismissed", async () => {
    const code = `${READ}\n${JOIN}\njoined[joined.year > 0].to_csv("joined.csv")`;
    const project = await Project.create({ files, script: [cell(code), "Done."] });
    try {
      const { stderr } = await project.assay("run", "--env", SCIENCE_PYTHON, "--approval", "auto", "Go.");
      assert.equal(stderr.match(/\[Finding: join-multiplied, line 3\] .*12/g)?.length, 1, stderr);
      const { stdout } = await project.assay("provenance", "joined.csv");
      assert.match(
        stdout,
        /Rows +6 +Read visits\.csv.*\n +12 +\+6 +Join .*\n +10 +−2 +Filter.*\n +10 +Write joined\.csv/,
      );
      const [, id] = /Findings +.*line 3; id (\w+)\)/.exec(stdout) ?? assert.fail(stdout);
      assert.equal((await project.json("findings", "--dismiss", id))[0].dismissed, true);
      assert.match((await project.assay("findings")).stdout, /join-multiplied +3 +\(dismissed\)/);
    } finally {
      await project.server.close();
    }
  });
});
