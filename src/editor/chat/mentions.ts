import * as vscode from "vscode";
import { SKIPPED } from "../../base/skipped-folders";
import type { AgentAddress } from "../../protocol/agent";
import type { Attachment } from "../../protocol/conversation";
import type { EditorContext } from "../context";
import { fileAttachment } from "./attachments";

const MAX_MATCHES = 20;
const MAX_FILES = 2000;
const NOT_MENTIONED = `**/{.*,venv,${SKIPPED.names.join()}}/**`;
const DATA_NAME = /\.(csv|tsv|parquet|feather|arrow|xlsx?|jsonl?|ipynb|sqlite|db|duckdb|rds|rdata)(\.gz)?$/i;

/** The variables and files whose names hold the query: variables first, then data, then whatever is nearest. */
export async function findMentions(
  context: EditorContext,
  address: AgentAddress,
  query: string,
): Promise<Attachment[]> {
  const [variables, files] = await Promise.all([findVariables(context, address), findFiles(context, query)]);
  const wanted = query.toLowerCase();
  return [...variables, ...files].filter(({ label }) => label.toLowerCase().includes(wanted)).slice(0, MAX_MATCHES);
}

/** Typing never starts a kernel, and never waits for a busy one. */
async function findVariables({ client }: EditorContext, address: AgentAddress): Promise<Attachment[]> {
  const { kernels } = await client.request("kernel/list", address);
  const idle = kernels.filter(({ busy }) => !busy);
  const listings = await Promise.all(idle.map(({ address: kernel }) => client.request("kernel/variables", { kernel })));
  return listings
    .flatMap((listing) => listing?.variables ?? [])
    .map(({ name, type }) => ({ kind: "variable", label: name, detail: type }));
}

async function findFiles(context: EditorContext, query: string): Promise<Attachment[]> {
  const name = anyCase(query.slice(query.lastIndexOf("/") + 1));
  const uris = await vscode.workspace.findFiles(name ? `**/*${name}*` : "**/*", NOT_MENTIONED, MAX_FILES);
  const rank = (label: string): number => (DATA_NAME.test(label) ? 0 : 1000) + label.split("/").length;
  return uris
    .filter((uri) => !/\/\.[^/]*$/.test(uri.path))
    .map((uri) => fileAttachment(context, uri.fsPath))
    .sort((a, b) => rank(a.label) - rank(b.label) || a.label.localeCompare(b.label));
}

/** A glob for the text in either case. Anything but ASCII letters and digits matches loosely, and is checked later. */
function anyCase(text: string): string {
  return text
    .replace(/[^a-z\d]+/gi, "*")
    .replace(/^\*|\*$/g, "")
    .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
}
