// Rolls the SDK's types into dist/sdk.d.ts. Run by itself, it also compares them with the report in docs/api/,
// or with `--update` rewrites that report.
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { REPOSITORY } from "./setup/programs.mjs";

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  rollUpTypes(process.argv.includes("--update") ? "update" : "compare");
}

/** @param {"update" | "compare"} [report] */
export function rollUpTypes(report) {
  // Inside the repository, so that the declarations find node_modules.
  mkdirSync(join(REPOSITORY, ".cache"), { recursive: true });
  const folder = mkdtempSync(join(REPOSITORY, ".cache", "types-"));
  try {
    const compilerOptions = emitDeclarations(folder);
    const result = Extractor.invoke(extractorConfig(folder, compilerOptions, report), {
      localBuild: report !== "compare",
      printApiReportDiff: report === "compare",
      messageCallback: (message) =>
        (message.handled = message.messageId.match(/preamble|version-notice|copied/) !== null),
    });
    if (result.succeeded) return;
    if (result.apiReportChanged) console.error("The public API changed. If that is meant, run: npm run api");
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function emitDeclarations(folder) {
  const { compilerOptions } = ts.readConfigFile(join(REPOSITORY, "tsconfig.json"), ts.sys.readFile).config;
  const program = ts.createProgram([join(REPOSITORY, "src", "sdk", "index.ts")], {
    ...ts.convertCompilerOptionsFromJson(compilerOptions, REPOSITORY).options,
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    stripInternal: true,
    rootDir: join(REPOSITORY, "src"),
    outDir: folder,
  });
  const { diagnostics } = program.emit();
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
  return compilerOptions;
}

function extractorConfig(folder, compilerOptions, report) {
  const entry = join(folder, "sdk", "index.d.ts");
  const reportFolder = join(REPOSITORY, "docs", "api");
  if (report) mkdirSync(reportFolder, { recursive: true });
  return ExtractorConfig.prepare({
    packageJsonFullPath: join(REPOSITORY, "package.json"),
    configObject: {
      projectFolder: REPOSITORY,
      mainEntryPointFilePath: entry,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [entry] }, skipLibCheck: true },
      apiReport: {
        enabled: report !== undefined,
        reportFileName: "assay",
        reportFolder,
        reportTempFolder: folder,
        includeForgottenExports: true,
      },
      dtsRollup: { enabled: true, untrimmedFilePath: join(REPOSITORY, "dist", "sdk.d.ts") },
      messages: {
        compilerMessageReporting: { default: { logLevel: "error" } },
        extractorMessageReporting: { default: { logLevel: "none" } },
        tsdocMessageReporting: { default: { logLevel: "none" } },
      },
    },
  });
}
