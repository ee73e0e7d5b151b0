import { decode } from "../../../base/encoding";
import { AssayError } from "../../../base/errors";
import { withLineEnding } from "../../../base/text";
import type { Place } from "./confinement";
import { withFile } from "./open-file";

/** A text that a user wrote for the model, from any encoding, trimmed and with plain line feeds. A cut is marked. */
export function readDocument(place: Place, maxChars: number): Promise<string> {
  return withFile(place, ({ head, size, format }) => {
    if (!format) throw new AssayError("tool.file", `${place.shown} is not text.`, { remedy: "Save it as UTF-8." });
    const text = withLineEnding(decode(head, format), "\n").trim();
    if (text.length <= maxChars && size === head.length) return text;
    return `${text.slice(0, maxChars).toWellFormed()}\n[${place.shown} goes on. Only its start was read.]`;
  });
}
