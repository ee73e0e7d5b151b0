import { readFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import type { Command } from "commander";
import { AssayError } from "../../base/errors";
import type { ProvenanceRecord } from "../../protocol/artifact";
import type { Exported } from "../../protocol/export";
import type { ProvenanceApi } from "../../sdk/provenance";
import { writeOutputFile } from "../io/files";
import { print, printJson, tell } from "../io/terminal";
import {
  locateArtifact,
  versionOption,
  withWorkspace,
  workspaceCommand,
  type WorkspaceOptions,
} from "./workspace-command";

interface Options extends WorkspaceOptions {
  at?: number;
  session?: string;
  notebook?: string;
  script?: string;
  record?: string;
  withInputs?: boolean;
}

export function addProvenance(program: Command): void {
  workspaceCommand(program, "provenance [file]", "show which cell, kernel, packages and inputs made a file")
    .addOption(versionOption())
    .option("--notebook <file>", "save the cells that rebuild it as a notebook, with the pinned packages beside it")
    .option("--script <file>", "the same, as a script")
    .option("--session <key>", "in place of a file: export all the cells of a session")
    .option("--record <file>", "save a record from which `assay reproduce` rebuilds it in any workspace")
    .option("--with-inputs", "with --record: put the input files in the record")
    .action((file: string | undefined, options: Options) =>
      withWorkspace(options, async (opened) => {
        const { provenance } = opened.assay;
        if (file === undefined) {
          if (options.session !== undefined && (options.notebook ?? options.script) !== undefined) {
            return saveExports(provenance, { sessionKey: options.session }, options);
          }
          throw new AssayError("usage.no-file", "No file was named.", {
            remedy: "Name one, or give --session with --notebook or --script.",
          });
        }
        const address = { path: await locateArtifact(opened, file), version: options.at };
        const record = await provenance.of(address.path, address);
        if (!record) {
          throw new AssayError(
            "provenance.unknown",
            `Assay has no record of ${file}${options.at ? " at that version" : ""}.`,
            {
              remedy: "`assay artifacts` lists the files that have one.",
            },
          );
        }
        await saveExports(provenance, address, options);
        if (options.record !== undefined) {
          await save(
            options.record,
            await provenance.exportRecord(address.path, { ...address, inputs: options.withInputs }),
          );
        }
        if (options.json) printJson(record);
        else print(describe(record));
      }),
    );
}

async function saveExports(
  api: ProvenanceApi,
  what: Parameters<ProvenanceApi["export"]>[0],
  options: Options,
): Promise<void> {
  for (const format of ["notebook", "script"] as const) {
    const file = options[format];
    if (file === undefined) continue;
    const { text, pins } = await api.export(what, format);
    await save(file, text);
    await savePins(file, pins);
  }
}

/** A project's own requirements.txt is never replaced. */
async function savePins(file: string, { name, text }: Exported["pins"]): Promise<void> {
  const usual = join(dirname(file), name);
  const existing = await readFile(usual, "utf8").catch(() => text);
  await save(existing === text ? usual : join(dirname(file), `${parse(file).name}.${name}`), text);
}

async function save(file: string, text: string): Promise<void> {
  await writeOutputFile(file, text);
  tell(`Saved ${file}`);
}

function describe(record: ProvenanceRecord): string {
  const { environment, inputs, changes } = record;
  const { environmentName, runtime, version, provenance, interpreter, packages, platform, gitCommit } = environment;
  const rows: [label: string, values: (string | null)[]][] = [
    ["File", [`${record.path}, version ${record.version}, ${record.bytes} bytes, ${record.createdAt}`]],
    ["SHA-256", [record.sha256]],
    ["Stale", changes.map(({ path, change }) => `${path} has been ${change} since`)],
    ["Cell", [record.cellId && `${record.cellId} (${record.attribution})`]],
    ["Agent", [record.agentId && `${record.agentId}, in the session ${record.sessionKey ?? ""}`]],
    ["Generation", [record.generationId]],
    ["Environment", [`${environmentName}: ${runtime} ${version} (${provenance})`, interpreter, platform]],
    ["Packages", [`${Object.keys(packages).length}; --json lists them`]],
    ["Git commit", [gitCommit]],
    ["Inputs", inputs.map(({ path, sha256 }) => `${path}  ${sha256?.slice(0, 12) ?? "no hash"}`)],
    ["Notes", record.notes],
  ];
  const lines = rows.flatMap(([label, values]) =>
    values.filter(Boolean).map((value, index) => (index === 0 ? label : "").padEnd(13) + (value ?? "")),
  );
  return [...lines, ...(record.code === null ? [] : ["", record.code.trimEnd()])].join("\n");
}
