import type { Language } from "./environment";
import type { Finding, RecordedFinding } from "./finding";

export type CellStatus = "ok" | "error" | "interrupted" | "crashed" | "denied";

/** One version of a file that a cell wrote, or of a figure that it showed. */
export interface ArtifactRef {
  /** Relative to the workspace, with forward slashes. */
  path: string;
  version: number;
  sha256: string;
  kind: "file" | "figure";
  attribution: "observed" | "inferred" | "ambiguous";
}

/** A cell as it is stored and shown. Times are ISO 8601. */
export interface Cell {
  cellId: string;
  sessionKey: string;
  agentId: string;
  /** Null until the cell is dispatched, and for good if it never is. */
  generationId: string | null;
  environmentName: string | null;
  language: Language;
  code: string;
  author: "model" | "user" | "background";
  /** `waiting` is for approval; `starting` is for a kernel. */
  status: CellStatus | "waiting" | "starting" | "running";
  outputs: Output[];
  error: CellError | null;
  /** What the model was told beside the output. */
  note: string | null;
  /** A line for each table that it made or reshaped, as the model was told. */
  tables?: string[];
  artifacts: ArtifactRef[];
  /** Those that were new to its conversation. */
  findings: RecordedFinding[];
  /** The user's files that the cell overwrote or deleted, and that Undo can bring back. */
  undoable: string[];
  /** Model calls made from inside the cell. `reused` of the finished ones came from the journal. */
  subCalls: { total: number; finished: number; reused: number; tokensSaved: number } | null;
  /** Set when a refresh ran it: the cell that first ran this code. */
  repeats?: string;
  /** Set when it came with a record, which holds no output: those of its numbers that a manuscript quotes. */
  quoted?: QuotedNumber[];
  startedAt: string;
  endedAt: string | null;
}

/** A printed number, with the words that stood by it. */
export interface QuotedNumber {
  label: string;
  text: string;
  value: number;
  step: number;
  percent: boolean;
  key: string;
  row: string;
  column: string;
  context: string;
  isPValue: boolean;
  bound?: "<" | ">";
  inTable?: boolean;
  listed?: boolean;
}

export interface CellResult {
  cellId: string;
  /** Null when the cell never reached a kernel. */
  generationId: string | null;
  status: CellStatus;
  stdout: string;
  stderr: string;
  /** The repr of a trailing expression. */
  value: string | null;
  displays: Display[];
  error: CellError | null;
  artifacts: ArtifactRef[];
  /** What Assay noticed about the data, and had not said before. */
  findings: Finding[];
  /** A line for each table that the cell made or reshaped. Absent when there is none. */
  tables?: string[];
  /** Absent when there is none. */
  savedFigures?: SavedFigure[];
  /** What else there is to know: variables that were kept or lost, a switch of environment. */
  note: string | null;
}

/** One thing that a cell showed, in each form that it has. Binary forms are base64 and JSON forms are JSON text. */
export interface Display {
  /** By MIME type. `text/plain` is always there. */
  data: Record<string, string>;
  /** For a picture too large to send to a model, a reduced PNG in base64. */
  reduced?: string;
  /** What a model reads, where `text/plain` only names the object, as it does for Markdown and HTML. */
  text?: string;
}

/** A picture, for a model, of a figure that a cell saved to a file. */
export interface SavedFigure {
  /** The file's name. */
  name: string;
  mimeType: string;
  /** Base64. */
  data: string;
}

export type Output =
  | { type: "stream"; name: "stdout" | "stderr"; text: string }
  | { type: "display"; display: Display }
  /** The value of a trailing expression, where it has no richer form than its repr. */
  | { type: "value"; text: string };

export interface CellError {
  name: string;
  message: string;
  traceback: string;
}

/** A cell without its outputs, which may be large. */
export interface CellSummary extends Pick<
  Cell,
  "cellId" | "sessionKey" | "agentId" | "language" | "code" | "status" | "startedAt" | "artifacts" | "repeats"
> {
  /** False once its session has been deleted. */
  inSession: boolean;
}
