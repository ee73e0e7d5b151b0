/** A statement's id is its cell's `seq` times this, plus its position. Ids thus sort as a generation ran them. */
export const STATEMENTS_PER_CELL = 2 ** 20;

/** Calls that the first schema's observer did not record. A cell that names one may rest on more than its inputs. */
const UNRECORDED_CALLS = [
  ...["glob(", "listdir", "scandir", "iterdir", "walk(", "exists(", "isfile(", "is_file(", "isdir(", "is_dir("],
  ...["getsize(", "stat(", "FileNotFoundError", "environ", "getenv"],
];

export const graphSchema = `
-- The graph of statements, variables and files. It indexes the traces, and is written with them.
CREATE TABLE statements (
  statement INTEGER PRIMARY KEY,
  -- Null for a cell that counts as one statement.
  line      INTEGER,
  -- The seq of the last version that it could have read.
  horizon   INTEGER,
  -- Why not all of its reads are known.
  doubt     TEXT,
  -- JSON lists: the names that it used, the files that it wrote, those of its own cell that it read, and the
  -- children whose answers it got.
  uses      TEXT,
  writes    TEXT,
  rereads   TEXT,
  children  TEXT
) STRICT;

-- Which statements gave a name its value. The name * stands for any.
CREATE TABLE bindings (
  generation_id TEXT NOT NULL,
  name          TEXT NOT NULL,
  statement     INTEGER NOT NULL,
  role          TEXT NOT NULL,
  PRIMARY KEY (generation_id, name, statement)
) STRICT, WITHOUT ROWID;

CREATE TABLE inputs (
  cell_seq INTEGER NOT NULL,
  position INTEGER NOT NULL,
  path     TEXT NOT NULL,
  input    TEXT NOT NULL,
  PRIMARY KEY (cell_seq, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX inputs_by_path ON inputs (path);

-- Changes that leave no version: deletions, and writes outside the workspace.
CREATE TABLE unversioned_writes (
  path      TEXT NOT NULL,
  statement INTEGER NOT NULL,
  PRIMARY KEY (path, statement)
) STRICT, WITHOUT ROWID;

-- Writes in a branch that was not taken.
CREATE TABLE skipped_writes (
  path      TEXT NOT NULL,
  statement INTEGER NOT NULL,
  PRIMARY KEY (path, statement)
) STRICT, WITHOUT ROWID;

-- The hashes of large files, which hold for as long as the stamp does.
CREATE TABLE file_hashes (
  path   TEXT PRIMARY KEY,
  stamp  TEXT NOT NULL,
  sha256 TEXT NOT NULL
) STRICT;

CREATE INDEX versions_by_content ON versions (path, sha256);
CREATE INDEX stored_contents ON versions (sha256, bytes) WHERE content = 'stored';
CREATE INDEX generations_of_children ON generations (agent_id);
CREATE INDEX originals_by_content ON originals (path, sha256);

-- Each cell of schema 1 becomes one statement.
CREATE TEMP VIEW traced AS
  SELECT seq, seq * ${STATEMENTS_PER_CELL} AS statement, generation_id, code, trace, inputs, answers
  FROM cells JOIN traces USING (cell_id) WHERE generation_id IS NOT NULL;

INSERT INTO statements
  SELECT statement, NULL, trace ->> 'horizon',
    CASE
      WHEN trace ->> 'unseen'
        THEN 'Compiled code, R or a subprocess ran, and not all that they read can be seen.'
      WHEN trace -> 'folders' IS NOT NULL OR ${UNRECORDED_CALLS.map((call) => `instr(code, '${call}')`).join(" OR ")}
        THEN 'An earlier version of Assay recorded this, and did not note which files or settings its code looked for.'
    END,
    CASE WHEN trace ->> '$.effects.opaque' THEN '["*"]' ELSE trace -> '$.effects.uses' END, NULL, NULL,
    (SELECT json_group_array(json_object('agentId', item.value, 'afterSeq', answer.value ->> 'afterSeq'))
     FROM json_each(answers) AS answer, json_tree(answer.value, '$.result') AS item
     WHERE answer.value ->> 'afterSeq' IS NOT NULL AND item.key = 'child_id')
  FROM traced;

INSERT OR REPLACE INTO bindings
  SELECT generation_id, value, statement,
    iif(value = '@settings' AND trace -> '$.effects.imports' IS NOT NULL, 'prepares', 'changes')
  FROM traced, json_each(trace, '$.effects.changes');
INSERT OR REPLACE INTO bindings
  SELECT generation_id, value, statement, 'defines' FROM traced, json_each(trace, '$.effects.defines');
INSERT OR REPLACE INTO bindings
  SELECT generation_id, value, statement, 'imports' FROM traced, json_each(trace, '$.effects.imports')
  WHERE value IN (SELECT value FROM json_each(trace, '$.effects.defines'));
INSERT OR REPLACE INTO bindings
  SELECT generation_id, '*', statement, 'changes' FROM traced WHERE trace ->> '$.effects.opaque';
INSERT OR REPLACE INTO bindings
  SELECT generation_id, '@output', statement, 'defines' FROM traced, json_each(answers)
  WHERE value ->> 'method' = 'submit_output' AND value ->> 'error' IS NULL;

INSERT INTO inputs SELECT seq, key, value ->> 'path', value FROM traced, json_each(traced.inputs);
INSERT INTO unversioned_writes
  SELECT value, statement FROM traced, json_each(trace, '$.outside')
  UNION SELECT value, statement FROM traced, json_each(trace, '$.deleted');

DROP VIEW traced;
ALTER TABLE traces DROP COLUMN inputs;

ALTER TABLE generations ADD COLUMN seed INTEGER;
`;
