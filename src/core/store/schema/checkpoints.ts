export const checkpointsSchema = `
-- The last two checkpoints of each agent and language. The manifest names the files and their digests, and is signed.
CREATE TABLE checkpoints (
  seq         INTEGER PRIMARY KEY,
  session_key TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  agent_id    TEXT NOT NULL,
  language    TEXT NOT NULL,
  manifest    TEXT NOT NULL,
  signature   TEXT NOT NULL
) STRICT;
CREATE INDEX checkpoints_by_owner ON checkpoints (session_key, agent_id, language);
`;
