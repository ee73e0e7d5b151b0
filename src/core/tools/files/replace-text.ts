import { lineEnding, withLineEnding } from "../../../base/text";

/**
 * Replaces every occurrence of `old`, in which any line ending matches any other. What is not replaced stays as it is,
 * mixed endings included; what is put in gets the file's usual ending.
 */
export function replaceText(text: string, old: string, replacement: string): { text: string; count: number } {
  const kept = withLineEnding(text, "\n").split(withLineEnding(old, "\n"));
  const oldLength = withLineEnding(old, "\n").length;
  let position = 0;
  const take = (length: number): string => {
    const start = position;
    for (let taken = 0; taken < length; taken++) position += text.startsWith("\r\n", position) ? 2 : 1;
    return text.slice(start, position);
  };
  const originals = kept.map((piece, index) => {
    if (index > 0) take(oldLength);
    return take(piece.length);
  });
  return { text: originals.join(withLineEnding(replacement, lineEnding(text))), count: kept.length - 1 };
}
