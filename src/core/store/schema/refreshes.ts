export const refreshesSchema = `
-- Set on a cell that a refresh ran: the id of the cell that first ran that code.
ALTER TABLE cells ADD COLUMN repeats TEXT;
CREATE INDEX cells_by_first_run ON cells (repeats) WHERE repeats IS NOT NULL;

-- The files that each refresh put in place, for Undo, and for finishing what a process that died had begun.
CREATE TABLE refreshes (
  seq        INTEGER PRIMARY KEY,
  refresh_id TEXT NOT NULL UNIQUE,
  host_id    TEXT NOT NULL,
  state      TEXT NOT NULL,
  moves      TEXT NOT NULL
) STRICT;
`;
