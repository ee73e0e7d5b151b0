import * as vscode from "vscode";
import { z } from "zod";
import { cellReport, OUTPUT_CHARACTERS, outputsOf } from "../../base/cell-report";
import { signalOf } from "../../base/rpc";
import { clip } from "../../base/text";
import { LANGUAGE_NAMES } from "../../protocol/environment";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { imageParts } from "./editor-messages";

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
      const { text, images } = cellReport({ ...result, outputs: outputsOf(result) });
      return new vscode.LanguageModelToolResult([
        new vscode.LanguageModelTextPart(
          await client.request("workspace/mask", { text: `Status: ${result.status}\n${text}` }),
        ),
        ...imageParts(images),
      ]);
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
      const found = record ? JSON.stringify(record) : `Assay has no record of ${path}.`;
      const text = await client.request("workspace/mask", { text: found });
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(clip(text, OUTPUT_CHARACTERS))]);
    },
  };
}
