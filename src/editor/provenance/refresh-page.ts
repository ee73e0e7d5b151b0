import * as vscode from "vscode";
import { nameOf, type Target, type Undone } from "../../protocol/artifact";
import type { FailedCell, Refresh, RefreshConsents } from "../../protocol/refresh";
import {
  combined,
  fromRefreshPageSchema,
  type FromRefreshPage,
  type RefreshView,
  type ToRefreshPage,
} from "../../protocol/refresh-page";
import type { EditorContext } from "../context";
import { createTab, loadPage } from "../pages/page";
import { comparisonOf } from "./comparing";
import type { Contents } from "./contents";

const TITLE = "What Changed";

interface Actions {
  /** Refreshes the same files again. Undefined if it was cancelled. */
  refresh: (consents: RefreshConsents) => Promise<Refresh | undefined>;
  repair: (failure: FailedCell) => Promise<void>;
}

/** The result of a refresh, in a tab of its own. A refresh that the page itself starts is added to it. */
export class RefreshPage {
  #refresh: Refresh;
  /** Oldest first. */
  readonly #undoable: string[];
  #undone: Undone | null = null;
  #consents: RefreshConsents = {};
  #busy = false;
  #updates = 0;
  readonly #handedOver = new Set<string>();
  readonly #post: (message: ToRefreshPage) => void;

  constructor(
    private readonly context: EditorContext,
    private readonly contents: Contents,
    refresh: Refresh,
    private readonly actions: Actions,
  ) {
    this.#refresh = refresh;
    this.#undoable = refresh.refreshId ? [refresh.refreshId] : [];
    this.#post = loadPage(context, createTab(context, { viewType: "assay.refresh", title: TITLE }), {
      name: "refresh",
      title: TITLE,
      messages: fromRefreshPageSchema,
      onMessage: (message) => this.#serve(message),
    });
  }

  async update(): Promise<void> {
    const update = ++this.#updates;
    const refresh = this.#refresh;
    const [names, code] = await Promise.all([this.#namesOfFigures(refresh), this.#codeOfFailures(refresh)]);
    if (update !== this.#updates) return;
    const view = { refresh, names, code, handedOver: [...this.#handedOver], undone: this.#undone, busy: this.#busy };
    this.#post({ type: "view", view });
  }

  async #serve(message: FromRefreshPage): Promise<unknown> {
    const { executeCommand } = vscode.commands;
    switch (message.type) {
      case "ready":
        return this.update();
      case "undo":
        return this.#alone(() => this.#undo());
      case "again":
        return this.#alone(() => this.#again({}));
      case "agree":
        return this.#alone(() => this.#agree());
      case "compare":
        return this.#compare(message.path);
      case "open-diff": {
        const sides = this.#sidesOf(message.path)?.map((side) => this.contents.ofVersion(side));
        return sides && executeCommand("vscode.diff", ...sides, `${message.path} (before ↔ after)`);
      }
      case "show-provenance":
        return executeCommand("assay.showProvenance", { path: message.path });
      case "reveal-cell": {
        const cell = await this.context.client.request("cell/get", { cellId: message.cellId });
        if (cell?.inSession) return executeCommand("assay.revealCell", cell);
        return void vscode.window.showInformationMessage("The conversation that ran this cell is not here.");
      }
      case "repair":
        return this.#repair(message.cellId);
    }
  }

  /** A second click, while the first is at work, does nothing. */
  async #alone(work: () => Promise<void>): Promise<void> {
    if (this.#busy || this.#undone) return;
    this.#busy = true;
    try {
      await this.update();
      await work();
    } finally {
      this.#busy = false;
      await this.update();
    }
  }

  /** What was agreed to earlier still holds, since the same cells may need both. */
  #agree(): Promise<void> {
    const { outsideEffects, modelCalls } = this.#refresh.needs;
    return this.#again({
      ...this.#consents,
      ...(outsideEffects.length > 0 && { allowOutsideWrites: true }),
      ...(modelCalls > 0 && { allowModelCalls: true }),
    });
  }

  async #again(consents: RefreshConsents): Promise<void> {
    const next = await this.actions.refresh(consents);
    if (!next) return;
    if (next.refreshId) this.#undoable.push(next.refreshId);
    this.#consents = consents;
    this.#refresh = combined(this.#refresh, next);
    this.#handedOver.clear();
  }

  async #undo(): Promise<void> {
    const all: Undone[] = [];
    for (const refreshId of this.#undoable.toReversed()) {
      all.push(await this.context.client.request("artifact/undoRefresh", { refreshId }));
      this.#undoable.pop();
    }
    this.#undone = { paths: [...new Set(all.flatMap(({ paths }) => paths))], kept: all.flatMap(({ kept }) => kept) };
  }

  async #repair(cellId: string): Promise<void> {
    const failure = this.#refresh.failures.find((other) => other.cellId === cellId);
    if (!failure || this.#handedOver.has(cellId)) return;
    this.#handedOver.add(cellId);
    try {
      await Promise.all([this.update(), this.actions.repair(failure)]);
    } catch (error) {
      this.#handedOver.delete(cellId);
      await this.update();
      throw error;
    }
  }

  async #compare(path: string): Promise<void> {
    const sides = this.#sidesOf(path);
    if (!sides) return;
    const { client } = this.context;
    const comparison = comparisonOf(this.#refresh.files.find((file) => file.path === path)?.differences ?? [], {
      Before: await client.request("artifact/preview", sides[0]),
      After: await client.request("artifact/preview", sides[1]),
    });
    this.#post({ type: "comparison", path, comparison });
  }

  /** Undefined for a file that is new, or that was made again as it had been. */
  #sidesOf(path: string): [Target, Target] | undefined {
    const { versions, differences = [] } = this.#refresh.files.find((file) => file.path === path) ?? {};
    if (!versions?.before || differences.every(({ kind }) => kind === "missing")) return undefined;
    return [
      { path, version: versions.before },
      { path, version: versions.after },
    ];
  }

  async #namesOfFigures({ files }: Refresh): Promise<RefreshView["names"]> {
    const artifacts = await this.context.client.request("artifact/status", { paths: files.map(({ path }) => path) });
    return Object.fromEntries(
      artifacts.flatMap((one) =>
        one?.kind === "figure" ? [[one.path, `${nameOf(one)} of a cell, as shown in the chat`]] : [],
      ),
    );
  }

  async #codeOfFailures({ failures }: Refresh): Promise<RefreshView["code"]> {
    const cells = await Promise.all(failures.map(({ cellId }) => this.context.client.request("cell/get", { cellId })));
    return Object.fromEntries(
      cells.flatMap((cell) => (cell ? [[cell.cellId, { code: cell.code, language: cell.language }]] : [])),
    );
  }
}
