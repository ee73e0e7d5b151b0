// A table of the tests' own, which shows what a database has kept whatever the product's schema is.
import { stderrLog } from "../../src/base/log";
import type { Database } from "../../src/core/store/database/connection";
import type { Filesystem } from "../../src/core/store/location/filesystem";
import { openDatabase } from "../../src/core/store/open";

export interface Place {
  home: string;
  workspace: string;
  filesystem?: Filesystem;
}

export async function open(place: Place) {
  const opened = await openDatabase({ ...place, log: stderrLog });
  opened.db.exec("CREATE TABLE IF NOT EXISTS test_notes (text TEXT)");
  return opened;
}

export function addNote(db: Database, text: string) {
  db.transaction(() => db.prepare("INSERT INTO test_notes VALUES (?)").run(text)).immediate();
}

export function notesOf(db: Database) {
  return db
    .prepare("SELECT text FROM test_notes")
    .all()
    .map((row) => (row as { text: string }).text);
}

/** Opens the database, adds the notes, and closes it. */
export async function visit(place: Place, ...added: string[]) {
  const { db, folder, notices } = await open(place);
  for (const text of added) addNote(db, text);
  const notes = notesOf(db);
  db.close();
  return { notes, notices, folder, file: db.name };
}
