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

/** Why an export cannot have this name, if the ending is that of another kind of export. */
export function wrongEnding(file: string, { suffix }: Exported): { problem: string; remedy: string } | null {
  const ending = /\.(py|r|ipynb)$/i.exec(file)?.[0];
  if (ending === undefined || ending.toLowerCase() === suffix.toLowerCase()) return null;
  const what = { ".ipynb": "a notebook", ".py": "a Python script", ".R": "an R script" }[suffix];
  return {
    problem: `This export is ${what}, and would not run as ${file}.`,
    remedy: `Name it ${file.slice(0, -ending.length)}${suffix}.`,
  };
}

/** The lines in which a record that was just exported lists what it holds. */
export function holdingsIn(record: string): string[] {
  return (JSON.parse(record) as { holds: string[] }).holds;
}
