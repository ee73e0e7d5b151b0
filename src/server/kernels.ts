import { AssayError } from "../base/errors";
import type { Call } from "../base/rpc";
import { KernelSlot } from "../core/execution/kernel-slot";
import type { Kernel } from "../core/kernels/kernel";
import { completionsAt, hoverAt, signatureAt } from "../core/variables/completion";
import { listContents, listVariables } from "../core/variables/inspection";
import { readWindow, releaseTables, summarizeColumn } from "../core/variables/table-reading";
import type { CursorText } from "../protocol/completion";
import type { KernelAddress, LiveKernel } from "../protocol/generation";
import type { ArrangedQuery, ArrangedWindow, NamedColumn } from "../protocol/table";
import type { ValuePath } from "../protocol/variables";
import type { HandlersOf, Served } from "./handlers";

const SEARCHED_COLUMNS = 100;

export function kernelHandlers({ core, assay }: Served): HandlersOf<"kernel" | "table"> {
  const slotAt = ({ sessionKey, agentId, language }: KernelAddress): KernelSlot | undefined =>
    core.sessions.get(sessionKey).agent(agentId)?.runner.kernels[language];

  function required(address: KernelAddress): Kernel {
    const kernel = slotAt(address)?.kernel;
    if (kernel) return kernel;
    throw new AssayError("kernel.gone", "The kernel is gone.", { remedy: "Restore its variables to see them again." });
  }

  const atCursor =
    <Found>(find: (kernel: Kernel, text: CursorText, signal: AbortSignal) => Promise<Found | null>) =>
    ({ kernel: address, ...text }: { kernel: KernelAddress } & CursorText, { signal }: Call<never>) => {
      const kernel = slotAt(address)?.kernel;
      return kernel ? find(kernel, text, signal) : null;
    };

  return {
    "kernel/list"({ sessionKey, agentId }) {
      const agent = core.sessions.get(sessionKey).agent(agentId);
      const kernels = (agent?.runner.slots ?? []).flatMap(({ kernel }): LiveKernel[] => {
        if (!kernel) return [];
        const { generation, busy } = kernel;
        return [{ address: { sessionKey, agentId, language: generation.language }, generation, busy }];
      });
      return { kernels, restorable: agent?.runner.restorable ?? false };
    },
    async "kernel/variables"({ kernel: address }, { signal }) {
      const kernel = slotAt(address)?.kernel;
      try {
        return kernel ? await listVariables(kernel, signal) : null;
      } catch (error) {
        if (kernel?.alive) throw error;
        return null;
      }
    },
    "kernel/contents": ({ kernel, path, start }, { signal }) => listContents(required(kernel), path, start, signal),
    "kernel/complete": atCursor(completionsAt),
    "kernel/hover": atCursor(hoverAt),
    "kernel/signature": atCursor(signatureAt),
    "kernel/checkpoint": ({ kernel }, { signal }) => core.services.checkpoints.write(required(kernel), signal),
    "kernel/shutDown": ({ kernel }) => slotAt(kernel)?.shutDown(),
    "kernel/restart": (options) => assay.kernels.restart(options),
    "kernel/restore": (options, { signal }) => assay.kernels.restore({ ...options, signal }),

    "table/window": ({ kernel, path, query }, { signal }) => readArranged(required(kernel), path, query, signal),
    "table/summary": ({ kernel, path, query }, { signal }) => summarizeColumn(required(kernel), path, query, signal),
    async "table/release"({ kernel: address }) {
      const kernel = slotAt(address)?.kernel;
      // The orders also go with the next cell, or with the kernel.
      if (kernel && !kernel.busy) await releaseTables(kernel);
    },
  };
}

/**
 * The kernel sorts and filters by position, and a cell may have moved the columns since. So each sort key and filter
 * first follows its column by name, and is dropped if that is gone.
 */
async function readArranged(
  kernel: Kernel,
  path: ValuePath,
  query: ArrangedQuery,
  signal: AbortSignal,
): Promise<ArrangedWindow> {
  async function namesFrom(start: number, count: number): Promise<string[]> {
    const headings = { rows: { start: 0, count: 0 }, columns: { start, count }, sort: [], filters: [] };
    return (await readWindow(kernel, path, headings, signal)).columns.map(({ name }) => name);
  }

  async function follow<Key extends NamedColumn>(key: Key): Promise<Key[]> {
    if ((await namesFrom(key.column, 1))[0] === key.name) return [key];
    for (let start = 0; ; start += SEARCHED_COLUMNS) {
      const names = await namesFrom(start, SEARCHED_COLUMNS);
      if (names.includes(key.name)) return [{ ...key, column: start + names.indexOf(key.name) }];
      if (names.length < SEARCHED_COLUMNS) return [];
    }
  }

  const sort = (await Promise.all(query.sort.map(follow))).flat();
  const filters = (await Promise.all(query.filters.map(follow))).flat();
  return { sort, filters, window: await readWindow(kernel, path, { ...query, sort, filters }, signal) };
}
