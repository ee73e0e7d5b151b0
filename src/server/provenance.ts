import { printedText } from "../base/cell-report";
import { messageOf } from "../base/errors";
import { formatBytes } from "../base/text";
import { Trees } from "../core/store/trees";
import { nameOf } from "../protocol/artifact";
import type { HandlersOf, Served } from "./handlers";
import { previewOf } from "./preview";

const LISTED_VERSIONS = 200;

export function provenanceHandlers({ core, assay }: Served): HandlersOf<"artifact" | "document" | "history"> {
  const { provenance } = assay;
  const { store } = core.services;
  const trees = new Trees(store);

  function titleOf(sessionKey: string | null): string | null {
    const session = sessionKey === null ? undefined : store.sessions.get(sessionKey);
    return session ? session.title || session.key : null;
  }

  return {
    "artifact/list": async (filter) =>
      (await provenance.artifacts(filter)).map((row) => ({ ...row, sessionTitle: titleOf(row.sessionKey) })),
    "artifact/status": ({ paths }) => provenance.statuses(paths),
    "artifact/dependents": ({ path }) => provenance.dependents(path),
    "artifact/record": ({ path, version }) => provenance.of(path, { version }),
    async "artifact/details"({ path, version }) {
      const record = await provenance.of(path, { version });
      if (!record) return null;
      const latest = await provenance.versions(path, { limit: LISTED_VERSIONS });
      const versions = latest.some((other) => other.version === version) ? latest : [...latest, record];
      const lineage = await provenance.lineage(path, { version });
      return {
        record,
        name: nameOf(record),
        size: formatBytes(record.bytes),
        versions: versions.map(({ version, createdAt }) => ({ version, createdAt })),
        sessionTitle: titleOf(record.sessionKey),
        childName: store.children.get(record.agentId ?? "")?.name ?? null,
        generation: store.generations.get(record.generationId ?? "") ?? null,
        lineage,
        rows: await provenance.rows(path, { version }),
      };
    },
    "artifact/versions": ({ path, limit }) => provenance.versions(path, { limit }),
    "artifact/file": ({ path, version }) => provenance.contentFile(path, { version }),
    "artifact/preview": (content) =>
      "file" in content
        ? previewOf(content.path, content.file)
        : provenance.contentFile(content.path, content).then(
            (file) => previewOf(content.path, file),
            (error: unknown) => ({ kind: "none", reason: messageOf(error) }),
          ),
    "artifact/compare": ({ before, after }) => provenance.compare(before, after),
    "artifact/compareEnvironments": ({ before, after }) => provenance.compareEnvironments(before, after),
    "artifact/plan": ({ path, version }) => provenance.plan(path, { version }),
    "artifact/reproduce": ({ path, ...options }, { signal, report }) =>
      provenance.reproduce(path, { ...options, signal, onProgress: report }),
    "artifact/refresh": (options, { signal, report }) => provenance.refresh({ ...options, signal, onProgress: report }),
    "artifact/undoRefresh": ({ refreshId }) => provenance.undoRefresh(refreshId),
    "artifact/export": ({ what, format }) => provenance.export(what, format),
    "artifact/exportRecord": ({ path, ...options }) => provenance.exportRecord(path, options),
    "artifact/saveRecord": (options) => provenance.save(options),
    "artifact/restore": ({ path, version }) => provenance.restore(path, version),
    "artifact/planFree": (options) => provenance.planFree(options),
    "artifact/free": (options) => provenance.free(options),

    "document/check": async ({ path, text }) => (await provenance.manuscripts()).mark(path, text),
    "document/cellOutput": ({ cellId }) => printedText(provenance.cell(cellId)?.outputs ?? []),
    "document/choose": async ({ path, checked }) => (await provenance.manuscripts()).choose(path, checked),

    "history/sessions": (page) => trees.sessions(page),
    "history/agents": ({ sessionKey, ...page }) => trees.agents(sessionKey, page),
    "history/generations": ({ sessionKey, agentId, ...page }) => trees.generations(sessionKey, agentId, page),
    "history/cells": ({ generationId, ...page }) => trees.cells(generationId, page),
  };
}
