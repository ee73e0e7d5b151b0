import * as vscode from "vscode";
import { nameOf, type Target } from "../../protocol/artifact";
import type { ArtifactRef } from "../../protocol/cell";
import { savedProvenanceSchema } from "../../protocol/provenance-page";
import type { EditorContext } from "../context";
import { createTab } from "../pages/page";
import type { Contents } from "./contents";
import { ProvenancePage } from "./page";

const VIEW_TYPE = "assay.provenance";

/** The open provenance pages. They follow changes while in sight, and come back after a reload. */
export class Pages {
  readonly #open = new Set<ProvenancePage>();

  constructor(
    private readonly context: EditorContext,
    private readonly contents: Contents,
    onChange: vscode.Event<unknown>,
  ) {
    const refreshAll = (): void => this.#open.forEach((page) => this.#refresh(page));
    context.subscribe(({ type }) => type === "generation" && refreshAll());
    context.own(
      onChange(refreshAll),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state) => {
          const saved = savedProvenanceSchema.safeParse(state);
          if (saved.success) this.#adopt(panel, saved.data.target);
          else panel.dispose();
          return Promise.resolve();
        },
      }),
    );
  }

  /** The version on the page that has the focus. */
  get activeTarget(): Target | undefined {
    return [...this.#open].find(({ panel }) => panel.active)?.target;
  }

  show(artifact: ArtifactRef): ProvenancePage {
    const { path, version } = artifact;
    const page = [...this.#open].find(({ target }) => target.path === path && target.version === version);
    page?.panel.reveal();
    const title = `Provenance: ${nameOf(artifact)}`;
    return page ?? this.#adopt(createTab(this.context, { viewType: VIEW_TYPE, title }), { path, version });
  }

  #adopt(panel: vscode.WebviewPanel, target: Target): ProvenancePage {
    const page = new ProvenancePage(this.context, this.contents, panel, target);
    this.#open.add(page);
    panel.onDidDispose(() => this.#open.delete(page));
    panel.onDidChangeViewState(() => this.#refresh(page));
    return page;
  }

  #refresh(page: ProvenancePage): void {
    if (page.panel.visible) this.context.quietly(page.refresh());
  }
}
