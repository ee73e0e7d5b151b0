import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import type { Target, VersionAddress } from "../../protocol/artifact";
import { needsRefresh } from "../../protocol/artifact-state";
import { nameOrPath, type Environment } from "../../protocol/environment";
import {
  fromProvenancePageSchema,
  type Details,
  type FromProvenancePage,
  type Inquiry,
  type Preview,
  type ToProvenancePage,
} from "../../protocol/provenance-page";
import { codeIn, type Reproduction } from "../../protocol/reproduction";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { loadPage } from "../pages/page";
import { plainText } from "../plain-text";
import { pickEnvironment, targetOf } from "./choosing";
import { comparisonOf } from "./comparing";
import type { Contents } from "./contents";
import { openFromPage } from "./source-page";

/** What an inquiry's buttons act on. */
interface Extras {
  /** What stands in for the recorded environment. */
  env?: string | undefined;
  diff?: [before: vscode.Uri, after: vscode.Uri, title: string] | undefined;
}

/** The provenance page of one version, in a tab. It owns the replay that it starts. */
export class ProvenancePage {
  #details: Details | null | undefined;
  #shown: (Extras & { inquiry: Inquiry }) | undefined;
  #replay: AbortController | undefined;
  #refreshed: Promise<unknown> = Promise.resolve();
  readonly #post: (message: ToProvenancePage) => void;

  constructor(
    private readonly context: EditorContext,
    private readonly contents: Contents,
    readonly panel: vscode.WebviewPanel,
    public target: Target,
  ) {
    const onMessage = (message: FromProvenancePage): unknown => this.#serve(message);
    this.#post = loadPage(context, panel, {
      name: "provenance",
      title: panel.title,
      messages: fromProvenancePageSchema,
      onMessage,
    });
    panel.onDidDispose(() => this.#replay?.abort());
  }

  /** Sends the page what has changed. Refreshes run in turn, so that an older one never lands last. */
  refresh(): Promise<void> {
    const refreshed = this.#refreshed.then(async () => {
      await this.#sendDetails();
      const dependents = await this.context.client.request("artifact/dependents", { path: this.target.path });
      this.#post({ type: "dependents", dependents });
    });
    this.#refreshed = refreshed.catch(() => undefined);
    return refreshed;
  }

  /** Shows a plan or a comparison, unless a replay is under way. */
  present(inquiry: Inquiry, extras: Extras = {}): void {
    if (!this.#replay) return this.#show(inquiry, extras);
    throw new AssayError("usage.replaying", "This version is being reproduced.", {
      remedy: "Wait for the verdict, or cancel it on its page.",
    });
  }

  /** Shows the cells that Reproduce would run. Nothing runs until the user confirms. */
  async propose(environment?: Environment): Promise<void> {
    requireTrust();
    const { path, version } = this.target;
    const { client } = this.context;
    const plan = await client.request("artifact/plan", await this.#address());
    const name =
      environment?.name ??
      (await client.request("artifact/record", { path, version }))?.environment.environmentName ??
      "";
    this.present({ kind: "plan", plan, environment: name }, { env: environment && nameOrPath(environment) });
  }

  async #sendDetails(): Promise<void> {
    const [old, details] = [this.#details, await this.context.client.request("artifact/details", this.target)];
    if (JSON.stringify(details) === JSON.stringify(old)) return;
    this.#details = details;
    this.#post({ type: "details", details });
    if (details && (details.record.sha256 !== old?.record.sha256 || details.record.content !== old.record.content)) {
      this.#post({
        type: "preview",
        preview: await this.context.client.request("artifact/preview", targetOf(details.record)),
      });
    }
  }

  async #serve(message: FromProvenancePage): Promise<unknown> {
    const { executeCommand } = vscode.commands;
    switch (message.type) {
      case "ready":
        this.#details = undefined;
        this.#post({ type: "inquiry", inquiry: this.#shown?.inquiry ?? null });
        return this.refresh();
      case "command":
        return executeCommand(`assay.${message.command}`, this.target);
      case "refresh-dependents": {
        const dependents = await this.context.client.request("artifact/dependents", { path: this.target.path });
        const stale = dependents.filter(needsRefresh);
        return stale.length > 0 && executeCommand("assay.refresh", stale);
      }
      case "confirm":
        return this.#reproduce(message.allowOutsideWrites);
      case "dismiss":
        this.#replay?.abort();
        return this.#show(null);
      case "choose-environment": {
        const environment = await pickEnvironment(this.context, this.#details?.generation?.language ?? "python");
        return environment && this.propose(environment);
      }
      case "open-diff":
        return this.#shown?.diff && executeCommand("vscode.diff", ...this.#shown.diff);
      case "show-version":
        if (this.#replay) return;
        this.target = { path: this.target.path, version: message.version };
        this.#show(null);
        return this.refresh();
      case "open-input":
        return openFromPage(this.context, message);
      case "reveal-cell": {
        const { sessionKey, agentId, cellId } =
          (await this.context.client.request("cell/get", { cellId: message.cellId })) ?? {};
        return cellId && executeCommand("assay.revealCell", { sessionKey, agentId, cellId });
      }
      case "dismiss-finding":
        await this.context.client.request("cell/dismissFinding", { id: message.id, dismissed: message.dismissed });
        return this.refresh();
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
    }
  }

  async #reproduce(allowOutsideWrites = false): Promise<void> {
    const { inquiry, env } = this.#shown ?? {};
    if (inquiry?.kind !== "plan") return;
    const { plan, environment } = inquiry;
    const { signal } = (this.#replay = new AbortController());
    this.#show({ kind: "replay", plan, progress: null });
    try {
      const result = await this.context.client.request(
        "artifact/reproduce",
        { ...(await this.#address()), env, allowOutsideWrites, agreedCode: codeIn(plan) },
        {
          signal,
          onProgress: (progress) => {
            if (!signal.aborted) this.#show({ kind: "replay", plan, progress });
          },
        },
      );
      await this.#showVerdict(result, environment, signal);
    } catch (error) {
      this.#show(null);
      if (!signal.aborted) throw error;
    } finally {
      this.#replay = undefined;
    }
  }

  /** The version that stands for the file is not named, so that the verdict is about the file on disk. */
  async #address(): Promise<VersionAddress> {
    const { path, version } = this.target;
    const current = await this.context.client.request("artifact/record", { path });
    return current?.version === version ? { path } : { path, version };
  }

  async #showVerdict(result: Reproduction, environment: string, signal: AbortSignal): Promise<void> {
    const { path } = this.target;
    const { verdict, recordedFile, replayedFile } = result;
    const previewOf = (file: string): Promise<Preview> =>
      this.context.client.request("artifact/preview", { path, file });
    const comparison = comparisonOf(
      result.differences.filter(({ detail }) => detail !== result.error),
      {
        ...(recordedFile && { Recorded: await previewOf(recordedFile) }),
        ...(replayedFile && { Replayed: await previewOf(replayedFile) }),
      },
    );
    signal.throwIfAborted();
    const name = this.#details?.name ?? path;
    const replayed = replayedFile && this.contents.ofReplay(path, replayedFile);
    this.#show(
      { kind: "verdict", result, environment, comparison },
      {
        diff: replayed ? [this.contents.ofVersion(this.target), replayed, `${name} (recorded ↔ replayed)`] : undefined,
      },
    );
    if (this.panel.visible) return;
    void vscode.window.showInformationMessage(plainText(`Reproduced ${name}: ${verdict}.`), "Show").then((chosen) => {
      if (chosen) void vscode.commands.executeCommand("assay.showProvenance", this.target);
    });
  }

  #show(inquiry: Inquiry | null, extras: Extras = {}): void {
    this.#shown = inquiry ? { inquiry, ...extras } : undefined;
    this.#post({ type: "inquiry", inquiry });
  }
}
