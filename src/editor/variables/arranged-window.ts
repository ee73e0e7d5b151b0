import type { Kernel } from "../../core/kernels/kernel";
import type { ArrangedQuery, ArrangedWindow, NamedColumn } from "../../protocol/table";
import type { ValuePath } from "../../protocol/variables";
import { readWindow } from "../../sdk/variables";

const SEARCHED_COLUMNS = 100;

/**
 * The kernel sorts and filters by position, and a cell may have moved the columns since. So each sort key and filter
 * first follows its column by name, and is dropped if that is gone.
 */
export async function readArranged(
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
