const BYTE_ORDER_MARKS = { "utf-8": "efbbbf", "utf-16le": "fffe", "utf-16be": "feff" };
const SAMPLE_CHARACTERS = 8192;

/** What decoding puts in the place of bytes that are not valid. */
export const UNDECODED = "\ufffd";

/** The encoding that a file declares with a byte order mark. */
export function declaredEncoding(bytes: Buffer): string | undefined {
  return Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => bytes.toString("hex", 0, 3).startsWith(mark))?.[0];
}

/** As UTF-8, unless the bytes declare another encoding. Null when they are not text. */
export function decodeText(bytes: Buffer): string | null {
  const text = new TextDecoder(declaredEncoding(bytes)).decode(bytes);
  return looksBinary(text) ? null : text;
}

export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  // eslint-disable-next-line no-control-regex -- control characters are what is being counted
  const controls = sample.match(/[\0-\x08\x0e-\x19]/g)?.length ?? 0;
  return sample.includes("\0") || controls > Math.max(2, sample.length / 10);
}
