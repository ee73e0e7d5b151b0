import * as vscode from "vscode";
import { z } from "zod";
import { signalOf } from "../../base/rpc";
import type { CellResult } from "../../protocol/cell";
import { LANGUAGE_NAMES } from "../../protocol/environment";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { imageParts } from "./editor-messages";

const MAX_TEXT_CHARACTERS = 12_000;
const MAX_FIGURES = 4;

const cellInput = z.object({ code: z.string(), language: z.enum(["python", "r"]).default("python") });
const fileInput = z.object({ path: z.string().min(1) });

/** Lends the kernel and the provenance records to the editor's own agent. */
export function registerTools(context: EditorContext): void {
  context.own(
    vscode.lm.registerTool("assay_run_cell", runCellTool(context)),
    vscode.lm.registerTool("assay_provenance", provenanceTool(context)),
  );
}

function runCellTool({ client, active }: EditorContext): vscode.LanguageModelTool<unknown> {
  return {
    prepareInvocation({ input }) {
      const { code, language } = cellInput.parse(input);
      const message = new vscode.MarkdownString().appendCodeblock(code, language);
      const title = `Run this ${LANGUAGE_NAMES[language]} cell in Assay's kernel?`;
      return { invocationMessage: "Running a cell in Assay", confirmationMessages: { title, message } };
    },

    async invoke({ input }, token) {
      requireTrust();
      const { code, language } = cellInput.parse(input);
      const cell = { sessionKey: active.sessionKey, code, language };
      const result = await client.request("cell/run", cell, { signal: signalOf(token) });
      return new vscode.LanguageModelToolResult([textPart(describe(result)), ...figuresOf(result)]);
    },
  };
}

function provenanceTool({ client }: EditorContext): vscode.LanguageModelTool<unknown> {
  return {
    prepareInvocation({ input }) {
      const message = new vscode.MarkdownString().appendText(
        `The model will get the code, the environment and the inputs that made ${fileInput.parse(input).path}.`,
      );
      return {
        invocationMessage: "Looking up provenance",
        confirmationMessages: { title: "Look up provenance?", message },
      };
    },

    async invoke({ input }) {
      const { path } = fileInput.parse(input);
      const record = await client.request("artifact/record", { path });
      const text = record ? JSON.stringify(record) : `Assay has no record of ${path}.`;
      return new vscode.LanguageModelToolResult([textPart(text)]);
    },
  };
}

function describe({ status, stdout, stderr, value, displays, error, artifacts, note }: CellResult): string {
  const files = artifacts.filter(({ kind }) => kind === "file").map(({ path }) => path);
  return [
    `Status: ${status}`,
    stdout,
    stderr,
    ...displays.map(({ data }) => data["text/plain"]).filter((text) => text !== value),
    value,
    error && (error.traceback || `${error.name}: ${error.message}`),
    files.length > 0 && `Files written: ${files.join(", ")}`,
    note,
  ]
    .filter(Boolean)
    .join("\n");
}

function figuresOf({ displays }: CellResult): vscode.LanguageModelDataPart[] {
  const pictures = displays.flatMap(({ data, reduced }) => reduced ?? data["image/png"] ?? []);
  return imageParts(pictures.slice(-MAX_FIGURES).map((data) => ({ mimeType: "image/png", data })));
}

function textPart(text: string): vscode.LanguageModelTextPart {
  const half = MAX_TEXT_CHARACTERS / 2;
  const left = text.length - MAX_TEXT_CHARACTERS;
  return new vscode.LanguageModelTextPart(
    left > 0 ? `${text.slice(0, half)}\n[${left} characters left out]\n${text.slice(-half)}` : text,
  );
}
