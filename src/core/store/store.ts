import type { Database } from "./database/connection";
import { CellTable } from "./tables/cells";
import { ChildTable } from "./tables/children";
import { GenerationTable } from "./tables/generations";
import { HistoryTable } from "./tables/history";
import { HostTable } from "./tables/hosts";
import { JournalTable } from "./tables/journal";
import { SessionTable } from "./tables/sessions";
import { SettingTable } from "./tables/settings";
import { Sql } from "./sql";
import { TranscriptTable } from "./tables/transcript";

/** One workspace's database, as one process has it open. */
export class Store {
  readonly sql: Sql;
  readonly hosts: HostTable;
  readonly settings: SettingTable;
  readonly sessions: SessionTable;
  readonly transcript: TranscriptTable;
  readonly children: ChildTable;
  readonly generations: GenerationTable;
  readonly cells: CellTable;
  readonly journal: JournalTable;
  readonly history: HistoryTable;

  /** @param folder The workspace's private data folder; null for a store in memory. */
  constructor(
    readonly db: Database,
    readonly folder: string | null = null,
  ) {
    const sql = (this.sql = new Sql(db));
    this.hosts = new HostTable(sql);
    this.settings = new SettingTable(sql);
    this.sessions = new SessionTable(sql, this.hosts.ownId);
    this.transcript = new TranscriptTable(sql);
    this.children = new ChildTable(sql, this.hosts.ownId);
    this.generations = new GenerationTable(sql, this.hosts.ownId);
    this.cells = new CellTable(sql, this.hosts.ownId);
    this.journal = new JournalTable(sql);
    this.history = new HistoryTable(sql);
  }

  /** One transaction. */
  write<T>(work: () => T): T {
    return this.sql.write(work);
  }

  close(): void {
    try {
      this.hosts.leave();
    } finally {
      this.db.close();
    }
  }
}
