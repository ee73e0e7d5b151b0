import * as vscode from "vscode";
import { nameOf, type Target } from "../../protocol/artifact";
import type { ArtifactRef } from "../../protocol/cell";
import { savedProvenanceSchema } from "../../protocol/provenance-page";
import type { EditorContext } from "../context";
import { createTab } from "../pages/page";
import type { Contents } from "./contents";
import { ProvenancePage } from "./page";
import { SourcePage } from "./source-page";

const VIEW_TYPE = "assay.provenance";

type Page = ProvenancePage | SourcePage;

/** The open provenance pages. They follow changes while in sight, and come back after a reload. */
export class Pages {
  readonly #open = new Set<Page>();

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
          const saved = savedProvenanceSchema.safeParse(state).data;
          if (!saved) panel.dispose();
          else if ("source" in saved) this.#adopt(new SourcePage(context, panel, saved.source));
          else this.#adopt(new ProvenancePage(context, contents, panel, saved.target));
          return Promise.resolve();
        },
      }),
    );
  }

  /** The version on the page that has the focus. */
  get activeTarget(): Target | undefined {
    return this.#ofVersions.find(({ panel }) => panel.active)?.target;
  }

  show(artifact: ArtifactRef): ProvenancePage {
    const { path, version } = artifact;
    const page = this.#ofVersions.find(({ target }) => target.path === path && target.version === version);
    page?.panel.reveal();
    return page ?? this.#adopt(new ProvenancePage(this.context, this.contents, this.#tab(artifact), { path, version }));
  }

  showSource(path: string): void {
    const page = [...this.#open].find((other) => other instanceof SourcePage && other.path === path);
    if (page) page.panel.reveal();
    else this.#adopt(new SourcePage(this.context, this.#tab({ path, kind: "file" }), path));
  }

  get #ofVersions(): ProvenancePage[] {
    return [...this.#open].filter((page) => page instanceof ProvenancePage);
  }

  #tab(file: Pick<ArtifactRef, "path" | "kind">): vscode.WebviewPanel {
    return createTab(this.context, { viewType: VIEW_TYPE, title: `Provenance: ${nameOf(file)}` });
  }

  #adopt<Kind extends Page>(page: Kind): Kind {
    this.#open.add(page);
    page.panel.onDidDispose(() => this.#open.delete(page));
    page.panel.onDidChangeViewState(() => this.#refresh(page));
    return page;
  }

  #refresh(page: Page): void {
    if (page.panel.visible) this.context.quietly(page.refresh());
  }
}
