export const conversationsSchema = `
CREATE TABLE settings (
  key   TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT;

-- The processes that have this database open. Work whose host is gone was abandoned.
CREATE TABLE hosts (
  host_id TEXT PRIMARY KEY,
  machine TEXT NOT NULL,
  pid     INTEGER NOT NULL,
  birth   TEXT,
  seen_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
  key           TEXT PRIMARY KEY,
  title         TEXT NOT NULL,
  metadata      TEXT NOT NULL,
  selection     TEXT,
  model         TEXT,
  usage         TEXT NOT NULL,
  running_on    TEXT,
  created_at    TEXT NOT NULL,
  updated_at    TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_by_time ON sessions (updated_at);
CREATE INDEX sessions_running ON sessions (running_on) WHERE running_on IS NOT NULL;

CREATE TABLE children (
  agent_id        TEXT PRIMARY KEY,
  session_key     TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  parent_agent_id TEXT NOT NULL,
  status          TEXT NOT NULL,
  result          TEXT,
  running_on      TEXT
) STRICT;
CREATE INDEX children_by_session ON children (session_key, parent_agent_id);
CREATE INDEX children_running ON children (running_on) WHERE running_on IS NOT NULL;

-- A row has a message for the model, a view for people, or both. A message without a view is shown by its role.
CREATE TABLE transcript (
  seq         INTEGER PRIMARY KEY AUTOINCREMENT,
  entry_id    TEXT NOT NULL,
  session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  agent_id    TEXT NOT NULL,
  message     TEXT,
  view        TEXT
) STRICT;
CREATE INDEX transcript_by_agent ON transcript (session_key, agent_id, seq);

-- In the model's history, a summary stands for all of an agent's messages up to and including through_seq.
CREATE TABLE summaries (
  agent_id    TEXT PRIMARY KEY,
  session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  through_seq INTEGER NOT NULL,
  text        TEXT NOT NULL
) STRICT;

-- Generations and cells outlive their session as long as an artifact names them.
CREATE TABLE generations (
  seq             INTEGER PRIMARY KEY,
  generation_id   TEXT NOT NULL UNIQUE,
  session_key     TEXT NOT NULL,
  agent_id        TEXT NOT NULL,
  parent_agent_id TEXT,
  language        TEXT NOT NULL,
  role            TEXT NOT NULL,
  ordinal         INTEGER NOT NULL,
  environment     TEXT NOT NULL,
  requested       TEXT NOT NULL,
  placement       TEXT NOT NULL,
  origin          TEXT,
  host_id         TEXT NOT NULL,
  started_at      TEXT NOT NULL,
  ended_at        TEXT,
  ended_reason    TEXT,
  ended_detail    TEXT
) STRICT;
CREATE INDEX generations_by_agent ON generations (session_key, agent_id);
CREATE INDEX generations_open ON generations (host_id) WHERE ended_at IS NULL;

CREATE TABLE cells (
  seq           INTEGER PRIMARY KEY AUTOINCREMENT,
  cell_id       TEXT NOT NULL UNIQUE,
  session_key   TEXT NOT NULL,
  agent_id      TEXT NOT NULL,
  generation_id TEXT,
  language      TEXT NOT NULL,
  author        TEXT NOT NULL,
  status        TEXT NOT NULL,
  code          TEXT NOT NULL,
  running_on    TEXT,
  started_at    TEXT NOT NULL,
  ended_at      TEXT,
  outcome       TEXT NOT NULL
) STRICT;
CREATE INDEX cells_by_generation ON cells (generation_id);
CREATE INDEX cells_by_session ON cells (session_key);
CREATE INDEX cells_running ON cells (running_on) WHERE running_on IS NOT NULL;

-- Finished sub-calls and child results that no successful cell has used yet.
CREATE TABLE journal (
  seq         INTEGER PRIMARY KEY AUTOINCREMENT,
  session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  agent_id    TEXT NOT NULL,
  cell_id     TEXT NOT NULL,
  run_id      TEXT NOT NULL,
  identity    TEXT NOT NULL,
  position    INTEGER NOT NULL,
  answer      TEXT NOT NULL,
  tokens      INTEGER NOT NULL
) STRICT;
CREATE INDEX journal_by_request ON journal (session_key, agent_id, identity);

CREATE TABLE history (
  cursor      INTEGER PRIMARY KEY AUTOINCREMENT,
  timestamp   TEXT NOT NULL,
  session_key TEXT,
  content     TEXT NOT NULL
) STRICT;
CREATE INDEX history_by_session ON history (session_key);
`;
