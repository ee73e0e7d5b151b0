import { readFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import type { Command } from "commander";
import { AssayError } from "../../base/errors";
import { holdingsIn, wrongEnding, type Exported } from "../../protocol/export";
import { describeSaved, RECORD_HOLDS } from "../../protocol/project-record";
import type { ProvenanceApi } from "../../sdk/provenance";
import { writeOutputFile } from "../io/files";
import { describeRecord, describeSource } from "../io/provenance-text";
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
  withHistory?: boolean;
  save?: boolean;
  withAnswers?: boolean;
}

export function addProvenance(program: Command): void {
  workspaceCommand(program, "provenance [file]", "show a file's state, what made it, and what was made from it")
    .addOption(versionOption())
    .option("--notebook <file>", "save the cells that rebuild it as a notebook, with the pinned packages beside it")
    .option("--script <file>", "the same, as a script")
    .option("--session <key>", "in place of a file: export all the cells of a session")
    .option("--record <file>", "save a record from which `assay reproduce` rebuilds it in any workspace")
    .option("--with-inputs", "with --record: put the input files in the record")
    .option("--with-history", "with --record: add the earlier cells that the file does not seem to need")
    .option("--save", "write the record of all the project's artifacts into .assay/provenance, to commit")
    .option("--with-answers", "with --save: add what models, children and tools answered to the cells")
    .option("--no-with-answers", "with --save: take those answers out again")
    .action((file: string | undefined, options: Options) =>
      withWorkspace(options, async (opened) => {
        const { provenance } = opened.assay;
        if (options.save) return saveProject(provenance, file, options);
        if (file === undefined) {
          if (options.session !== undefined && (options.notebook ?? options.script) !== undefined) {
            return saveExports(provenance, { sessionKey: options.session }, options);
          }
          throw new AssayError("usage.no-file", "No file was named.", {
            remedy: "Name one, give --save, or give --session with --notebook or --script.",
          });
        }
        const address = { path: await locateArtifact(opened, file), version: options.at };
        const record = await provenance.of(address.path, address);
        const dependents = await provenance.dependents(address.path);
        if (!record) {
          const needsRecord = options.at ?? options.notebook ?? options.script ?? options.record;
          if (dependents.length > 0 && needsRecord === undefined) {
            return options.json ? printJson({ path: file, dependents }) : print(describeSource(file, dependents));
          }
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
          const { withInputs: inputs, withHistory: history } = options;
          const text = await provenance.exportRecord(address.path, { ...address, inputs, history });
          await save(options.record, text);
          tell(["It holds:", ...holdingsIn(text)].join("\n  "));
        }
        const rows = await provenance.rows(address.path, address);
        if (options.json) printJson({ ...record, rows, dependents });
        else print(describeRecord(record, rows, dependents));
      }),
    );
}

async function saveProject(api: ProvenanceApi, file: string | undefined, options: Options): Promise<void> {
  if (file !== undefined) {
    throw new AssayError("usage.save", "--save writes the record of the whole project, and takes no file.", {
      remedy: "For one file, use --record.",
    });
  }
  const saved = await api.save({ answers: options.withAnswers });
  for (const warning of saved.warnings) tell(`assay: ${warning}`, "yellow");
  if (options.json) return printJson(saved);
  const lines = [
    ...saved.written.map((path) => `wrote    ${path}`),
    ...saved.removed.map((path) => `removed  ${path}`),
  ];
  print([...lines, ...(lines.length > 0 ? [""] : []), describeSaved(saved), RECORD_HOLDS].join("\n"));
}

async function saveExports(
  api: ProvenanceApi,
  what: Parameters<ProvenanceApi["export"]>[0],
  options: Options,
): Promise<void> {
  for (const format of ["notebook", "script"] as const) {
    const file = options[format];
    if (file === undefined) continue;
    const exported = await api.export(what, format);
    const wrong = wrongEnding(file, exported);
    if (wrong) throw new AssayError("usage.export-name", wrong.problem, { remedy: wrong.remedy });
    await save(file, exported.text);
    await savePins(file, exported.pins);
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
