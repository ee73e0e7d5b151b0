export const receivedSchema = `
-- The cells that ran elsewhere, and came with a record. The digest is of what the record said of the cell.
CREATE TABLE received_cells (
  cell_id TEXT PRIMARY KEY REFERENCES cells (cell_id) ON DELETE CASCADE,
  digest  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Their generations, each with the packages that it had.
CREATE TABLE received_generations (
  generation_id TEXT PRIMARY KEY REFERENCES generations (generation_id) ON DELETE CASCADE,
  snapshot_id   TEXT REFERENCES snapshots
) STRICT, WITHOUT ROWID;

-- The hashes of the code from records that the user has seen, and has agreed to run.
CREATE TABLE agreed_code (
  sha256 TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
`;
