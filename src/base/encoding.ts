export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

export interface TextFormat {
  encoding: Encoding;
  bom: boolean;
}

const MARKS: [Encoding, Buffer][] = [
  ["utf-8", Buffer.from([0xef, 0xbb, 0xbf])],
  ["utf-16le", Buffer.from([0xff, 0xfe])],
  ["utf-16be", Buffer.from([0xfe, 0xff])],
];

/** Bytes 0x80 to 0x9F of Windows-1252. Node's own decoder gives Latin-1 for them in some versions. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/**
 * The format of a file, from all of it or from its `partial` start; null when it is not text.
 * Windows-1252 is a guess: it stands for any bytes that are not valid UTF-8.
 */
export function detectFormat(bytes: Buffer, partial = false): TextFormat | null {
  const marked = MARKS.find(([, mark]) => bytes.subarray(0, mark.length).equals(mark))?.[0];
  const head = bytes.subarray(0, 8192);
  const encoding = marked ?? unmarkedUtf16(head) ?? (isUtf8(bytes, partial) ? "utf-8" : "windows-1252");
  const format = { encoding, bom: marked !== undefined };
  return looksBinary(decode(head, format)) ? null : format;
}

/** Without the byte order mark. Invalid bytes become U+FFFD. */
export function decode(bytes: Buffer, format: TextFormat): string {
  return decoderFor(format)(bytes, true);
}

/** Decodes consecutive chunks, wherever they were cut. */
export function decoderFor({ encoding }: TextFormat): (chunk: Buffer, last: boolean) => string {
  if (encoding === "windows-1252") {
    return (chunk) =>
      chunk.toString("latin1").replace(/[\x80-\x9f]/g, (c) => WINDOWS_1252.charAt(c.charCodeAt(0) - 0x80));
  }
  const decoder = new TextDecoder(encoding);
  return (chunk, last) => decoder.decode(chunk, { stream: !last });
}

/** Null when the encoding lacks one of the characters. */
export function encode(text: string, format: TextFormat): Buffer | null {
  const marked = format.bom ? `\ufeff${text}` : text;
  switch (format.encoding) {
    case "utf-8":
      return Buffer.from(marked);
    case "utf-16le":
      return Buffer.from(marked, "utf16le");
    case "utf-16be":
      return Buffer.from(marked, "utf16le").swap16();
    case "windows-1252": {
      const narrow = text.replace(/[\u0100-\uffff]/g, (c) => String.fromCharCode(0x80 + WINDOWS_1252.indexOf(c)));
      const bytes = Buffer.from(narrow, "latin1");
      return decode(bytes, format) === text ? bytes : null;
    }
  }
}

function isUtf8(bytes: Buffer, partial: boolean): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: partial });
    return true;
  } catch {
    return false;
  }
}

/** Mostly Latin text has a zero in every second byte. */
function unmarkedUtf16(head: Buffer): Encoding | undefined {
  const zeros = (parity: number): number => head.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  if (head.length < 4 || !head.includes(0)) return undefined;
  const [even, odd] = [zeros(0), zeros(1)];
  if (odd > head.length / 4 && even < odd / 10) return "utf-16le";
  if (even > head.length / 4 && odd < even / 10) return "utf-16be";
  return undefined;
}

function looksBinary(text: string): boolean {
  // eslint-disable-next-line no-control-regex -- control characters are what is being counted
  const controls = text.match(/[\0-\x08\x0e-\x19]/g)?.length ?? 0;
  return text.includes("\0") || controls > Math.max(2, text.length / 10);
}
