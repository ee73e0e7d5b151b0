import { fromJson, toJson, type Sql } from "../database/sql";

/** One file that a refresh replaces, or adds. */
export interface Move {
  path: string;
  /** Where the new content waits, beside it. */
  temporary: string;
  /** Null where there was no file. */
  before: string | null;
  after: string;
}

export interface RefreshRow {
  refreshId: string;
  /** `staging`: nothing is on record yet. `placing`: all of it is, and the files are to follow. */
  state: "staging" | "placing" | "done" | "undone";
  moves: Move[];
}

export class RefreshTable {
  constructor(
    private readonly sql: Sql,
    private readonly processId: string,
  ) {}

  begin(refreshId: string, moves: Move[]): void {
    const insert = "INSERT INTO refreshes (refresh_id, host_id, state, moves) VALUES (?, ?, 'staging', ?)";
    this.sql.run(insert, refreshId, this.processId, toJson(moves));
  }

  setState(refreshId: string, state: RefreshRow["state"]): void {
    this.sql.run("UPDATE refreshes SET state = ? WHERE refresh_id = ?", state, refreshId);
  }

  /** Makes a later refresh part of an earlier one, so that one Undo takes back both. */
  merge(refreshId: string, laterId: string): void {
    const moves = new Map<string, Move>();
    for (const move of [refreshId, laterId].flatMap((id) => this.undoable(id)?.moves ?? [])) {
      moves.set(move.path, { ...move, before: (moves.get(move.path) ?? move).before });
    }
    this.sql.write(() => {
      this.sql.run("UPDATE refreshes SET moves = ? WHERE refresh_id = ?", toJson([...moves.values()]), refreshId);
      this.delete(laterId);
    });
  }

  delete(refreshId: string): void {
    this.sql.run("DELETE FROM refreshes WHERE refresh_id = ?", refreshId);
  }

  /** That one, or else the latest, if it can be undone. */
  undoable(refreshId?: string): RefreshRow | undefined {
    const clause = "state = 'done' AND refresh_id = coalesce(?, refresh_id) ORDER BY seq DESC LIMIT 1";
    return this.#select(clause, refreshId ?? null)[0];
  }

  /** Those whose process ended half way. */
  abandoned(): RefreshRow[] {
    return this.#select("state IN ('staging', 'placing') AND host_id NOT IN (SELECT host_id FROM hosts) ORDER BY seq");
  }

  #select(clause: string, ...parameters: unknown[]): RefreshRow[] {
    const query = `SELECT refresh_id AS refreshId, state, moves FROM refreshes WHERE ${clause}`;
    const rows = this.sql.all<Omit<RefreshRow, "moves"> & { moves: string }>(query, ...parameters);
    return rows.map((row) => ({ ...row, moves: fromJson(row.moves) }));
  }
}
