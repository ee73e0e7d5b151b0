// Rolls the SDK's types into dist/sdk.d.ts. Run by itself, it also compares them with the report in docs/api/,
// or with `--update` rewrites that report.
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { REPOSITORY, runProgram, TSC } from "./setup/programs.mjs";

const TSCONFIG = join(REPOSITORY, "tsconfig.json");

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await rollUpTypes(process.argv.includes("--update") ? "update" : "compare");
}

/** @param {"update" | "compare"} [report] */
export async function rollUpTypes(report) {
  // Inside the repository, so that the declarations find node_modules.
  mkdirSync(join(REPOSITORY, ".cache"), { recursive: true });
  const folder = mkdtempSync(join(REPOSITORY, ".cache", "types-"));
  try {
    await emitDeclarations(folder);
    const result = Extractor.invoke(extractorConfig(folder, report), {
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

async function emitDeclarations(folder) {
  const source = join(REPOSITORY, "src");
  const project = {
    extends: TSCONFIG,
    compilerOptions: {
      noEmit: false,
      noCheck: true,
      declaration: true,
      emitDeclarationOnly: true,
      stripInternal: true,
      rootDir: source,
      outDir: folder,
    },
    include: [join(source, "sdk", "index.ts")],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(project));
  await runProgram(process.execPath, [TSC, "-p", folder]);
}

function extractorConfig(folder, report) {
  const entry = join(folder, "sdk", "index.d.ts");
  const reportFolder = join(REPOSITORY, "docs", "api");
  if (report) mkdirSync(reportFolder, { recursive: true });
  return ExtractorConfig.prepare({
    packageJsonFullPath: join(REPOSITORY, "package.json"),
    configObject: {
      projectFolder: REPOSITORY,
      mainEntryPointFilePath: entry,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { extends: TSCONFIG, include: [entry] }, skipLibCheck: true },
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
