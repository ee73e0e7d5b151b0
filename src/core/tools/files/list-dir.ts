import { stat } from "node:fs/promises";
import { z } from "zod";
import { counted, formatBytes, showName } from "../../../base/text";
import { defineTool, type Tool } from "../tool";
import { pathArgument } from "./arguments";
import { Confinement, type FileScope } from "./confinement";
import { withExplainedErrors } from "./system-errors";
import { sizeOf, Walk, type Entry } from "./walk";

const MAX_ENTRIES = 300;

export function listDirTool(scope: FileScope): Tool {
  return defineTool({
    name: "list_dir",
    description: "Lists a folder's files with their sizes, and its subfolders.",
    effect: "read",
    arguments: {
      path: pathArgument.default(".").describe("Relative to the workspace."),
      depth: z.int().min(1).max(5).default(1).describe("How many levels to list."),
    },
    prepare: ({ path, depth }) => ({
      run: (signal) =>
        withExplainedErrors(path, async () => {
          const confinement = await Confinement.of(scope);
          const start = await confinement.resolve(path, "read");
          const walk = new Walk(confinement, { maxDepth: depth, maxEntries: MAX_ENTRIES, hidden: true });
          const isFolder = (await stat(start.real)).isDirectory();
          const lines: string[] = [];
          let hidden = 0;
          for await (const entry of isFolder ? walk.entries(start, signal) : [{ ...start, kind: "file" as const }]) {
            if (entry.kind === "hidden") hidden += 1;
            else lines.push(showName(entry.shown) + (await describe(entry)));
          }
          const detail = `${showName(start.shown)}: ${counted(lines.length, "entry", "entries")}`;
          if (hidden > 0) lines.push(`[Not listed: ${counted(hidden, "entry", "entries")} that may hold keys.]`);
          if (!walk.complete) lines.push("[There is more. List a subfolder, or use a cell.]");
          return { text: lines.join("\n") || "[The folder is empty.]", detail };
        }),
    }),
  });
}

async function describe(entry: Entry): Promise<string> {
  if (entry.kind === "folder") return "/";
  if (entry.kind === "file") return ` (${formatBytes(await sizeOf(entry))})`;
  if (entry.kind === "outside") return " (a link to a place outside the workspace)";
  return entry.kind === "broken" ? " (a broken link)" : " (not a regular file)";
}
