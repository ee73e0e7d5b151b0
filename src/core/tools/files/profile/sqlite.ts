import { constants, copyFile, lstat, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { counted, listed } from "../../../../base/text";
import type { Database } from "../../../store/database/connection";
import { connect } from "../../../store/database/driver";
import { columnLines, describeValues, MAX_COLUMNS, quoted } from "./columns";

const MAX_TABLES = 20;
const SAMPLE_ROWS = 5000;

/** Of a copy: SQLite would put files beside the user's database, or wait for a cell's lock on it. */
export async function profileSqlite(path: string): Promise<string[]> {
  const folder = await mkdtemp(join(tmpdir(), "assay-profile-"));
  try {
    for (const suffix of ["", "-wal", "-journal"]) {
      const stats = await lstat(path + suffix).catch(() => null);
      if (stats?.isFile()) await copyFile(path + suffix, join(folder, `db${suffix}`), constants.COPYFILE_FICLONE);
    }
    const db = connect(join(folder, "db"), 0);
    try {
      return await describeDatabase(db);
    } finally {
      db.close();
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function describeDatabase(db: Database): Promise<string[]> {
  db.pragma("trusted_schema = OFF");
  const all = db
    .prepare(
      "SELECT name, rootpage FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name",
    )
    .all() as { name: string; rootpage: number | null }[];
  // A view or a virtual table is a query, which could take any time.
  const { tables = [], views = [] } = Object.groupBy(all, ({ rootpage }) => (rootpage ? "tables" : "views"));
  const names = (some: typeof all): string => listed(some.map(({ name }) => quoted(name)));
  const lines = [`A SQLite database of ${counted(tables.length, "table")}: ${names(tables)}`];
  if (views.length > 0) lines.push(`Views and virtual tables: ${names(views)}`);
  for (const { name } of tables.slice(0, MAX_TABLES)) {
    lines.push("", ...describeTable(db, name));
    await setImmediate();
  }
  return lines;
}

function describeTable(db: Database, table: string): string[] {
  const columns = db.prepare("SELECT name, type, pk FROM pragma_table_info(?)").all(table) as {
    name: string;
    type: string;
    pk: number;
  }[];
  const { count } = db.prepare(`SELECT count(*) AS count FROM ${identifier(table)}`).get() as { count: number };
  const selected = columns.slice(0, MAX_COLUMNS).map(({ name }, at) => {
    const column = identifier(name);
    return `CASE typeof(${column}) WHEN 'blob' THEN '(blob)' ELSE substr(${column}, 1, 100) END AS c${at}`;
  });
  const rows = db
    .prepare(`SELECT ${selected.join(", ")} FROM ${identifier(table)} LIMIT ${SAMPLE_ROWS}`)
    .all() as Record<string, unknown>[];
  return [
    `Table ${quoted(table)}: ${counted(count, "row")}${count > SAMPLE_ROWS ? `, of which the first ${counted(SAMPLE_ROWS, "row")} are described` : ""}.`,
    ...columnLines(columns, ({ name, type, pk }, at) => [
      name,
      `${type ? `declared ${quoted(type)}; ` : ""}${pk ? "primary key; " : ""}${describeValues(rows.map((row) => row[`c${at}`]))}`,
    ]),
  ];
}

function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
