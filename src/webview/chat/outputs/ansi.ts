export interface Span {
  text: string;
  colour: string | undefined;
  bold: boolean;
}

// eslint-disable-next-line no-control-regex -- escape sequences are made of control characters
const ESCAPE = /\x1b(?:\[([0-?]*)[ -/]*([@-~]|$)|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;
const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

/** Splits terminal text by weight and by the theme's sixteen colours. Other escape sequences are dropped. */
export function parseAnsi(text: string): Span[] {
  const spans: Span[] = [];
  let style: Omit<Span, "text"> = { colour: undefined, bold: false };
  let position = 0;
  for (const { 0: sequence, 1: parameters = "", 2: command, index } of text.matchAll(ESCAPE)) {
    if (index > position) spans.push({ text: text.slice(position, index), ...style });
    if (command === "m") style = restyle(style, parameters.split(";").map(Number));
    position = index + sequence.length;
  }
  if (position < text.length) spans.push({ text: text.slice(position), ...style });
  return spans;
}

function restyle({ colour, bold }: Omit<Span, "text">, codes: number[]): Omit<Span, "text"> {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) [colour, bold] = [undefined, false];
    else if (code === 1 || code === 22) bold = code === 1;
    else if (code === 39) colour = undefined;
    else if (code >= 30 && code <= 37) colour = themeColour(code - 30);
    else if (code >= 90 && code <= 97) colour = themeColour(code - 82);
    else if (code === 38 || code === 48) {
      const [mode, index] = codes.splice(0, codes[0] === 5 ? 2 : 4);
      if (code === 38) colour = mode === 5 && index !== undefined && index < 16 ? themeColour(index) : undefined;
    }
  }
  return { colour, bold };
}

/** Mixed with the text's colour, as a terminal does, so that white or yellow can be read on any background. */
function themeColour(index: number): string {
  const name = `${index < 8 ? "" : "Bright"}${COLOURS[index % 8] ?? ""}`;
  return `color-mix(in srgb, var(--vscode-terminal-ansi${name}) 55%, var(--vscode-editor-foreground))`;
}
