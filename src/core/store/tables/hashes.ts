import type { Sql } from "../database/sql";

const MAX_ROWS = 20_000;

/** A file's hash, which holds for as long as its stamp is the same. The path is absolute. */
export interface KnownHash {
  path: string;
  stamp: string;
  sha256: string;
}

/** A cache: losing a row costs only the time to read its file. */
export class HashTable {
  constructor(private readonly sql: Sql) {}

  all(): KnownHash[] {
    return this.sql.all("SELECT path, stamp, sha256 FROM file_hashes");
  }

  save(hashes: KnownHash[]): void {
    this.sql.write(() => {
      for (const hash of hashes)
        this.sql.run("INSERT OR REPLACE INTO file_hashes VALUES (@path, @stamp, @sha256)", hash);
      this.sql.run("DELETE FROM file_hashes WHERE rowid <= (SELECT max(rowid) FROM file_hashes) - ?", MAX_ROWS);
    });
  }
}
