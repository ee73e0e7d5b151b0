import { access, constants, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Log } from "../../base/log";
import type { Database } from "./database/connection";
import { passesCheck, setAside } from "./database/damage";
import { connect, driverName } from "./database/driver";
import { isDamage } from "./database/errors";
import { createPrivateFile } from "./database/lock";
import { migrate, supportedVersion } from "./database/migration";
import { withDataFolder } from "./location/data-folder";
import { filesystemOf, type Filesystem } from "./location/filesystem";
import { MIGRATIONS } from "./schema/migrations";

export interface OpenedDatabase {
  db: Database;
  /** This workspace's private data folder. */
  folder: string;
  /** For the user. */
  notices: string[];
}

const BUSY_TIMEOUT_MS = 10_000;

/** Opens the workspace's database at the current schema. Begin writes with `BEGIN IMMEDIATE`: others write too. */
export function openDatabase(options: {
  home: string;
  workspace: string;
  log: Log;
  filesystem?: Filesystem;
}): Promise<OpenedDatabase> {
  return withDataFolder(options.home, options.workspace, async ({ folder, notices }) => {
    const file = join(folder, "assay.db");
    await access(folder, constants.W_OK);
    const filesystem = options.filesystem ?? (await filesystemOf(folder));
    let db = await openExisting(file, filesystem);
    if (db === "damaged") {
      const kept = await setAside(file);
      notices.push(
        `This workspace's database was damaged, so Assay started a new one. The old file is kept as ${kept}.`,
      );
    }
    if (typeof db === "string") db = await create(file, filesystem);
    options.log.debug(`Opened ${file} with ${driverName()}`);
    return { db, folder, notices };
  });
}

export function openMemoryDatabase(): Database {
  const db = connect(":memory:", 0);
  db.pragma("temp_store = MEMORY");
  migrate(db, MIGRATIONS);
  return db;
}

async function openExisting(file: string, filesystem: Filesystem): Promise<Database | "missing" | "damaged"> {
  const stats = await stat(file).catch(() => null);
  if (stats === null) return "missing";
  if (stats.size === 0) return "damaged";
  await access(file, constants.W_OK);
  const db = connect(file, BUSY_TIMEOUT_MS);
  try {
    supportedVersion(db, MIGRATIONS);
    if (await passesCheck(db)) return prepare(db, filesystem);
  } catch (error) {
    if (!isDamage(error)) {
      db.close();
      throw error;
    }
  }
  db.close();
  return "damaged";
}

async function create(file: string, filesystem: Filesystem): Promise<Database> {
  // SQLite gives its journals the mode of the database.
  await createPrivateFile(file);
  const db = connect(file, BUSY_TIMEOUT_MS);
  try {
    return prepare(db, filesystem);
  } catch (error) {
    db.close();
    // An empty file would look like a truncated one at the next start.
    if ((await stat(file)).size === 0) await rm(file);
    throw error;
  }
}

function prepare(db: Database, { network }: Filesystem): Database {
  db.pragma(`journal_mode = ${network ? "DELETE" : "WAL"}`);
  db.pragma(`synchronous = ${network ? "FULL" : "NORMAL"}`);
  db.pragma("foreign_keys = ON");
  migrate(db, MIGRATIONS);
  return db;
}
