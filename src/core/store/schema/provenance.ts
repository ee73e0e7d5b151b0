export const provenanceSchema = `
-- What was installed, and where, when a version was written. The id is a hash of the content.
CREATE TABLE snapshots (
  snapshot_id TEXT PRIMARY KEY,
  content     TEXT NOT NULL
) STRICT;

-- A version that was registered by hand has no cell and no generation.
CREATE TABLE versions (
  seq           INTEGER PRIMARY KEY AUTOINCREMENT,
  path          TEXT NOT NULL,
  version       INTEGER NOT NULL,
  kind          TEXT NOT NULL,
  sha256        TEXT NOT NULL,
  bytes         INTEGER NOT NULL,
  content       TEXT NOT NULL,
  signature     TEXT,
  attribution   TEXT NOT NULL,
  session_key   TEXT,
  agent_id      TEXT,
  cell_id       TEXT,
  generation_id TEXT,
  snapshot_id   TEXT REFERENCES snapshots,
  created_at    TEXT NOT NULL,
  UNIQUE (path, version)
) STRICT;
CREATE INDEX versions_by_cell ON versions (cell_id);
CREATE INDEX versions_by_session ON versions (session_key, path);

-- What a cell did to variables and files. A cell that ran well and did nothing has no row.
CREATE TABLE traces (
  cell_id TEXT PRIMARY KEY,
  trace   TEXT NOT NULL,
  context TEXT,
  inputs  TEXT,
  answers TEXT
) STRICT;
CREATE INDEX traces_with_context ON traces (context) WHERE context IS NOT NULL;

-- The user's files as they were before a cell overwrote or deleted them.
CREATE TABLE originals (
  cell_id    TEXT NOT NULL,
  path       TEXT NOT NULL,
  sha256     TEXT NOT NULL,
  mode       INTEGER NOT NULL,
  created_at TEXT NOT NULL,
  PRIMARY KEY (cell_id, path)
) STRICT;
`;
