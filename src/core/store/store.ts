import type { Database } from "./database/connection";
import { Sql } from "./database/sql";
import { CellTable } from "./tables/cells";
import { CheckpointTable } from "./tables/checkpoints";
import { ChildTable } from "./tables/children";
import { FindingTable } from "./tables/findings";
import { GenerationTable } from "./tables/generations";
import { GraphTable } from "./tables/graph";
import { HashTable } from "./tables/hashes";
import { HistoryTable } from "./tables/history";
import { JournalTable } from "./tables/journal";
import { OriginalTable } from "./tables/originals";
import { ProcessTable } from "./tables/processes";
import { ReceivedTable } from "./tables/received";
import { RefreshTable } from "./tables/refreshes";
import { Retention } from "./tables/retention";
import { SessionTable } from "./tables/sessions";
import { SettingTable } from "./tables/settings";
import { SnapshotTable } from "./tables/snapshots";
import { TraceTable } from "./tables/traces";
import { TranscriptTable } from "./tables/transcript";
import { VersionTable } from "./tables/versions";

/** One workspace's database, as one process has it open. */
export class Store {
  readonly sql: Sql;
  readonly processes: ProcessTable;
  readonly settings: SettingTable;
  readonly sessions: SessionTable;
  readonly transcript: TranscriptTable;
  readonly children: ChildTable;
  readonly generations: GenerationTable;
  readonly cells: CellTable;
  readonly findings: FindingTable;
  readonly journal: JournalTable;
  readonly history: HistoryTable;
  readonly checkpoints: CheckpointTable;
  readonly versions: VersionTable;
  readonly graph: GraphTable;
  readonly hashes: HashTable;
  readonly traces: TraceTable;
  readonly originals: OriginalTable;
  readonly snapshots: SnapshotTable;
  readonly refreshes: RefreshTable;
  readonly received: ReceivedTable;
  readonly retention: Retention;

  /** @param folder The workspace's private data folder; null for a store in memory. */
  constructor(
    readonly db: Database,
    readonly folder: string | null = null,
  ) {
    const sql = (this.sql = new Sql(db));
    this.processes = new ProcessTable(sql);
    this.settings = new SettingTable(sql);
    this.sessions = new SessionTable(sql, this.processes.ownId);
    this.transcript = new TranscriptTable(sql);
    this.children = new ChildTable(sql, this.processes.ownId);
    this.generations = new GenerationTable(sql, this.processes.ownId);
    this.findings = new FindingTable(sql);
    this.cells = new CellTable(sql, this.processes.ownId, this.findings);
    this.journal = new JournalTable(sql);
    this.history = new HistoryTable(sql);
    this.checkpoints = new CheckpointTable(sql);
    this.versions = new VersionTable(sql);
    this.graph = new GraphTable(sql);
    this.hashes = new HashTable(sql);
    this.traces = new TraceTable(sql, this.graph);
    this.originals = new OriginalTable(sql);
    this.snapshots = new SnapshotTable(sql);
    this.refreshes = new RefreshTable(sql, this.processes.ownId);
    this.received = new ReceivedTable(sql, this.graph);
    this.retention = new Retention(sql, this.graph);
  }

  /** One transaction. */
  write<T>(work: () => T): T {
    return this.sql.write(work);
  }

  /** Makes every commit so far safe from a power cut too. */
  flush(): void {
    this.sql.get("PRAGMA wal_checkpoint(FULL)");
  }

  close(): void {
    try {
      this.processes.leave();
    } finally {
      this.db.close();
    }
  }
}
