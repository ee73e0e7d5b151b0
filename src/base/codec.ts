// Load this module with import(): the library holds the tables of every encoding.
import iconv from "iconv-lite";
import { declaredEncoding } from "./encoding";
import { AssayError } from "./errors";

/** How one file's bytes become text and back. A byte order mark goes before the encoding that was asked for. */
export class Codec {
  readonly name: string;
  readonly hasByteOrderMark: boolean;
  readonly #encoding: iconv.Encoding;

  constructor(head: Buffer, encoding = "utf-8") {
    const declared = declaredEncoding(head);
    this.#encoding = declared ?? encoding;
    this.name = this.#encoding.toUpperCase();
    this.hasByteOrderMark = declared !== undefined;
    // The library also counts hex and base64, which cannot hold a line of text.
    if (!iconv.encodingExists(this.#encoding) || !this.encode("a,\n")) {
      throw new AssayError("tool.arguments", `There is no text encoding called ${JSON.stringify(encoding)}.`, {
        remedy: "Use a name such as utf-8, windows-1252, macroman, shift_jis or utf-16le.",
      });
    }
  }

  /** Takes consecutive chunks, wherever they were cut. */
  decoder(): iconv.DecoderStream {
    return iconv.getDecoder(this.#encoding);
  }

  decode(bytes: Buffer): string {
    return iconv.decode(bytes, this.#encoding);
  }

  /** Null when the encoding lacks one of the characters. */
  encode(text: string): Buffer | null {
    const bytes = iconv.encode(this.hasByteOrderMark ? `\ufeff${text}` : text, this.#encoding);
    const isWhole = iconv.decode(bytes, this.#encoding, { stripBOM: false }).endsWith(text);
    return isWhole ? bytes : null;
  }
}
