export type ExportFormat = "notebook" | "script";

export interface Exported {
  text: string;
  suffix: ".ipynb" | ".py" | ".R";
  /** The packages, to be saved beside it. */
  pins: PinFile;
}

export interface PinFile {
  name: "requirements.txt" | "environment.yml";
  text: string;
}
