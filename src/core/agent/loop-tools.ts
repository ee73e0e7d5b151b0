import { z } from "zod";
import type { ToolSpec } from "../models/model";

export const cellArguments = z.object({
  code: z.string(),
  language: z.preprocess(
    (name) => (typeof name === "string" ? name.toLowerCase().replace(/^py$/, "python") : (name ?? "python")),
    z.enum(["python", "r"]),
  ),
});

export const finalArguments = z.object({ summary: z.string(), completion_bullets: z.array(z.string()).nullish() });

export const RUN_CELL: ToolSpec = {
  name: "run_cell",
  description: "Runs a Python or R cell in its persistent kernel, and gives back what it showed.",
  parameters: {
    type: "object",
    properties: { code: { type: "string" }, language: { type: "string", enum: ["python", "r"] } },
    required: ["code"],
  },
};

export const FINALIZE_RESPONSE: ToolSpec = {
  name: "finalize_response",
  description: "Ends the task with a summary and a list of what was done. Call it alone. A plain answer ends it too.",
  parameters: {
    type: "object",
    properties: { summary: { type: "string" }, completion_bullets: { type: "array", items: { type: "string" } } },
    required: ["summary"],
  },
};
