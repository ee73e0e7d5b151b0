import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { cellReport, outputsOf } from "../../base/cell-report";
import type { CellResult } from "../../protocol/cell";
import { VERSION } from "../../base/version";
import { abortable } from "../../base/waiting";
import type { Assay } from "../../sdk";
import { stopping } from "../io/exit";

const CELL_CHARACTERS = 20_000;
/** The official client drops a connection over a message of 10 MB. */
const IMAGE_CHARACTERS = 2_000_000;

const READS = { readOnlyHint: true, openWorldHint: false };
const RUNS_CODE = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };
const CHANGES_KERNEL = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };

const STATES = "An artifact's state is current, stale, edited, missing or unknown, and its reasons say why.";

const path = z.string().min(1).describe("A file that a cell wrote, relative to the workspace.");

/** Resolves when the client has gone. */
export async function serve(assay: Assay, sessionKey: string): Promise<void> {
  const server = new McpServer({ name: "assay", version: VERSION });
  addKernelTools(server, assay, sessionKey);
  addEnvironmentTools(server, assay, sessionKey);
  addProvenanceTools(server, assay);
  const gone = new Promise<void>((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    server.server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport());
  try {
    await abortable(gone, stopping);
  } finally {
    await server.close();
  }
}

function addKernelTools(server: McpServer, assay: Assay, sessionKey: string): void {
  server.registerTool(
    "run_cell",
    {
      description:
        "Runs Python or R in a persistent kernel in the workspace. Variables stay from one call to the next.",
      inputSchema: { code: z.string(), language: z.enum(["python", "r"]).default("python") },
      annotations: RUNS_CODE,
    },
    async ({ code, language }, { signal }) =>
      cellContent(assay.mask(await assay.execute(code, { sessionKey, language, signal }))),
  );
  server.registerTool(
    "list_variables",
    { description: "Lists the kernel's variables, with their types, shapes and previews.", annotations: READS },
    async () => json({ variables: assay.mask(await assay.kernels.variables({ sessionKey })) }),
  );
  server.registerTool(
    "interrupt_kernel",
    { description: "Interrupts the cell that is running. Variables stay.", annotations: CHANGES_KERNEL },
    async () => {
      await assay.kernels.interrupt({ sessionKey });
      return json({ ok: true });
    },
  );
  server.registerTool(
    "restart_kernel",
    { description: "Restarts the kernel. Its variables are gone.", annotations: CHANGES_KERNEL },
    async () => {
      await assay.kernels.restart({ sessionKey });
      return json({ ok: true });
    },
  );
}

function addEnvironmentTools(server: McpServer, assay: Assay, sessionKey: string): void {
  server.registerTool(
    "list_environments",
    { description: "Lists the Python and R environments that cells can run on.", annotations: READS },
    async () => json({ environments: await assay.environments.list() }),
  );
  server.registerTool(
    "use_environment",
    {
      description: "Runs later cells on another environment. Variables do not carry over.",
      inputSchema: { name: z.string().min(1).describe("A name from list_environments, or an interpreter's path.") },
      annotations: CHANGES_KERNEL,
    },
    async ({ name }) => json({ ok: true, environment: await assay.environments.use(name, { sessionKey }) }),
  );
}

function addProvenanceTools(server: McpServer, assay: Assay): void {
  const { provenance } = assay;
  server.registerTool(
    "list_generations",
    { description: "Lists the kernels that have run in this workspace, with their interpreters.", annotations: READS },
    () => json({ generations: provenance.generations() }),
  );
  server.registerTool(
    "list_artifacts",
    {
      description: `Lists the files and figures that cells have made in this workspace. ${STATES}`,
      annotations: READS,
    },
    async () => json({ artifacts: await provenance.artifacts() }),
  );
  server.registerTool(
    "get_provenance",
    {
      description:
        "Names the cell, kernel, packages and input files that made a file, and the artifacts that were made from it " +
        `(dependents). A file that cells only read has only those. ${STATES}`,
      inputSchema: { path: path.describe("A file that a cell wrote or read, relative to the workspace.") },
      annotations: READS,
    },
    async ({ path }) => {
      const record = assay.mask(await provenance.of(path));
      const dependents = await provenance.dependents(path);
      if (record || dependents.length > 0) return json({ ...(record ?? { path }), dependents });
      throw new Error(`No cell is recorded as having written ${path}, or made anything from it. See list_artifacts.`);
    },
  );
  server.registerTool(
    "reproduce",
    {
      description:
        "Replays the cells that made a file in a fresh kernel and a scratch folder, and says whether the result is " +
        "identical. Their effects on databases and web services happen again. Cells that changed files outside the " +
        "workspace are refused.",
      inputSchema: { path },
      annotations: RUNS_CODE,
    },
    async ({ path }, { signal }) => json({ ...assay.mask(await provenance.reproduce(path, { signal })) }),
  );
}

function json(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function cellContent(result: CellResult): CallToolResult {
  const { text, images } = cellReport({ ...result, outputs: outputsOf(result) }, CELL_CHARACTERS);
  const isError = result.status !== "ok";
  return {
    content: [
      { type: "text", text: isError ? `${text}\n[The cell's status is ${result.status}.]`.trimStart() : text },
      ...images.flatMap((image) => (image.data.length <= IMAGE_CHARACTERS ? { type: "image" as const, ...image } : [])),
    ],
    isError,
  };
}
