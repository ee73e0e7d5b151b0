import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defaultConfig, configSchema } from "../../src/core/config/config";
import { KnownSecrets } from "../../src/core/environments/known-secrets";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { cacheBreaks } from "../support/prefixes";

function maskOf(variables: Record<string, string>, dotenv = "", config = defaultConfig()) {
  const workspace = temporaryFolder({ ".env": dotenv });
  const machine = { platform: process.platform, home: workspace, variables };
  return new KnownSecrets({ workspace, config: () => config, machine }).mask;
}

describe("masking secrets", () => {
  for (const [name, value] of Object.entries({
    DB_PASSWORD: "p@ss#word1",
    PGPASSWORD: "swordfishes",
    MYSQL_PWD: "hunter2",
    GITHUB_TOKEN: "ghp_abcdefghijklmnopqrstuvwxyz",
    AWS_SECRET_ACCESS_KEY: "/JalrXUtnFEMI/K7MDENG+bPxRfiCY",
    CENSUS_KEY: "0a1b2c3d4e5f60718293",
    REDCAP: "9F86D081884C7D659A2FEAA0C55AD015",
    smtp_pass: `it's "x" & <y>\\1`,
  })) {
    it(`hides ${name} however it is printed`, () => {
      const mask = maskOf({}, `${name}=${JSON.stringify(value)}`);
      const json = JSON.stringify(value).slice(1, -1);
      for (const form of [value, json, JSON.stringify(json).slice(1, -1), encodeURIComponent(value)]) {
        assert.equal(mask.text(`<${form}>`), `<[secret:${name}]>`);
      }
    });
  }

  it("leaves ordinary values alone", () => {
    const ordinary = {
      USER: "margarethe",
      DB_USER: "analyst_01",
      DB_PORT: "5432",
      DB_HOST: "db.lab.example.org",
      PWD: "/home/margarethe",
      SORT_KEY: "patient_id_2024",
      MAX_TOKENS: "4096",
      TOKENIZERS_PARALLELISM: "false",
      API_KEY_FILE: "keys2024.txt",
      GOOGLE_APPLICATION_CREDENTIALS: "/home/m/service.json",
      SSH_AUTH_SOCK: "/tmp/agent.123456789",
      BUCKET: "cohort-2024-final-v2-exports",
      AUTHOR: "Margarethe Olsen",
    };
    const lines = Object.entries(ordinary).map(([name, value]) => `${name}=${value}`);
    const urls = [
      "docker://python:3.12@sha256:ab12",
      "http://localhost:8080/a@b",
      "http://a.org:80,bob@x.org",
      "f'pg://{user}:{password}@host'",
    ];
    const text = [...lines, ...urls].join("\n");
    assert.equal(maskOf(ordinary, lines.join("\n")).text(text), text);
  });

  it("hides a password that is also a word or a number only after its name", () => {
    const mask = maskOf({ DB_USER: "margarethe", DB_PASSWORD: "margarethe", PIN_SECRET: "2024" });
    assert.equal(
      mask.text("margarethe in 2024: {'DB_PASSWORD': 'margarethe'} PIN_SECRET=2024 pg://margarethe:margarethe@db/x"),
      "margarethe in 2024: {'DB_PASSWORD': '[secret:DB_PASSWORD]'} PIN_SECRET=[secret:PIN_SECRET] pg://margarethe:[secret:password]@db/x",
    );
  });

  it("knows the config's keys, and the passwords within URLs and connection strings", () => {
    const config = configSchema.parse({
      providers: { a: { apiKey: "sk-0123456789abcdef" }, b: { apiKey: "lm-studio" } },
      tools: {
        mcpServers: {
          web: { url: "https://mcp.example.org", headers: { Authorization: "Bearer abc.def.123" } },
          local: { command: "serve", args: ["--token", "t0ken-value", "--port", "8123"] },
        },
      },
    });
    const mask = maskOf({ URL: "pg://ann:s3cr%40t!x@db:5432/x", ODBC: "Server=db;Uid=ann;Pwd=0dbc-pass;" }, "", config);
    const masked = mask.text("sk-0123456789abcdef abc.def.123 t0ken-value s3cr@t!x 0dbc-pass lm-studio 8123 ann");
    assert.match(masked, /^(\[secret:\w+\] ){5}lm-studio 8123 ann$/);
    assert.equal(mask.text(masked), masked);
  });

  it("keeps them from the provider, exports and reports, while cells still have them", async () => {
    const [password, token, rotated] = ["Tr0ub4dor&3", "tok_51Habcdefgh12345678", "n3w-Passw0rd"];
    const { assay, client, server, workspace, print } = await openAssay({
      variables: { ...process.env, LAB_TOKEN: token },
      files: {
        ".env": `DB_USER=margarethe\nDB_PASSWORD=${password}\nDB_URL=pg://margarethe:\${DB_PASSWORD}@db:5432/x\n`,
        "settings.py": `TOKEN = "${token}"\n`,
      },
      script: [
        cell("import os\nprint({k: v for k, v in os.environ.items() if k[:3] in ('DB_', 'LAB')}, open('.env').read())"),
        cell("raise OSError('cannot reach ' + os.environ['DB_URL'])"),
        cell("Sys.getenv(c('DB_PASSWORD', 'LAB_TOKEN'))", "r"),
        { toolCalls: [{ name: "read_file", arguments: { path: "settings.py" } }] },
        {
          toolCalls: [{ name: "write_file", arguments: { path: "settings.py", content: "T = '[secret:LAB_TOKEN]'" } }],
        },
        cell("llm_query(os.environ['LAB_TOKEN']); host.delegate('Use ' + os.environ['DB_PASSWORD'])"),
        "An answer.",
        "The child's answer.",
        "Done.",
        "Done again.",
      ],
    });
    await assay.run(`Connect with ${password}`);
    assert.equal(await print("print(os.environ['DB_PASSWORD'])"), password);
    await print(`open('out.txt', 'w').write(str(len('${token}')))`);
    writeFileSync(join(workspace, ".env"), `DB_PASSWORD=${rotated}\n`);
    await assay.run(`It is now ${rotated}`);

    const sessionKey = assay.sessions.list()[0]!.key;
    const leaving = {
      requests: JSON.stringify(server.requests.map(({ body }) => body)),
      session: JSON.stringify(assay.sessions.export(sessionKey)),
      notebook: (await assay.provenance.export({ path: "out.txt" }, "notebook")).text,
      script: (await assay.provenance.export({ path: "out.txt" }, "script")).text,
      record: await assay.provenance.exportRecord("out.txt"),
      report: await client.request("workspace/mask", { text: "<p>Tr0ub4dor&amp;3</p>" }),
    };
    for (const [what, text] of Object.entries(leaving)) {
      assert.doesNotMatch(text, /Tr0ub4dor|tok_51H|n3w-Pass/, what);
      assert.match(text, /\[secret:\w+\]/, what);
    }
    for (const text of [leaving.notebook, leaving.script])
      assert.match(text, /Secrets are masked in its code\. .* put back the value of \[secret:\w+\]/);
    assert.equal(server.requests.length, 10);
    assert.match(server.requests[2]!.last, /cannot reach pg:\/\/margarethe:\[secret:\w+\]@db:5432\/x/);
    assert.match(server.requests[5]!.last, /only stands for a secret/);
    assert.equal(readFileSync(join(workspace, "settings.py"), "utf8"), `TOKEN = "${token}"\n`);
    assert.deepEqual(cacheBreaks(server.requests.filter(({ index }) => index !== 6 && index !== 7)), []);
  });
});
