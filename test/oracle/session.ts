// A session as plain data: cells, and what happens around them. Assay and the plain interpreters both play it.

/** Statements that stand or fall together. */
export interface Action {
  code: string;
  /** The file that it makes or changes. */
  writes?: string;
  /** It raises, and so ends its cell. */
  fails?: boolean;
}

export type Language = "python" | "r";

export interface Cell {
  type: "cell";
  session: string;
  language: Language;
  actions: Action[];
}

/** What a user or another program does to a file. */
export type Change = { type: "change"; path: string } & (
  | { how: "write" | "rename over"; content: string }
  | { how: "delete" | "edit, keeping size and time" }
  | { how: "link"; to: string }
  | { how: "insert a row"; value: number }
  /** `version` counts the cells that wrote the file, from 0. */
  | { how: "put back"; version: number }
);

export type Step =
  | Cell
  | Change
  /** With `restore`, the variables are saved before and brought back after. */
  | { type: "restart"; session: string; restore: boolean }
  /** Every mark is compared with the truth. */
  | { type: "check" };

export interface Session {
  seed?: number;
  /** The last two have no packages. By default, the first. */
  python?: "science" | "oldest" | "newest";
  /** By default a script. */
  exportAs?: "script" | "notebook";
  files: Record<string, string>;
  steps: Step[];
}

export function codeOf(cell: Cell) {
  return cell.actions.map(({ code }) => code).join("\n");
}

export function writtenBy(step: Step) {
  return step.type === "cell" ? [...new Set(step.actions.flatMap(({ writes }) => writes ?? []))] : [];
}

/** The steps as a script for a person to read. */
export function scriptOf(steps: Step[]) {
  return steps.map(describe).join("\n");
}

function describe(step: Step) {
  switch (step.type) {
    case "cell":
      return `# %% ${step.language}, session ${step.session}\n${codeOf(step)}`;
    case "change": {
      const details = JSON.stringify(step, ["content", "value", "version", "to"]);
      return `# --- ${step.path}: ${step.how} ${details === "{}" ? "" : details}`;
    }
    case "restart":
      return `# --- restart ${step.session}${step.restore ? ", and restore its variables" : ""}`;
    case "check":
      return "# --- check";
  }
}
