const IMAGES: [start: RegExp, mimeType: string][] = [
  [/^89504e470d0a1a0a/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^474946383[79]61/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
];

const FORMATS: [start: RegExp, name: string][] = [
  [/^5041523115/, "a Parquet file"],
  [/^4152524f57310000/, "an Arrow or Feather file"],
  [/^504b0304/, "a zip archive, as .xlsx, .ods, .docx and .npz files are"],
  [/^d0cf11e0/, "an old Microsoft Office file, such as .xls, or an encrypted one"],
  [/^1f8b/, "gzip-compressed"],
  [/^425a683.3141/, "bzip2-compressed"],
  [/^fd377a585a/, "xz-compressed"],
  [/^28b52ffd/, "zstd-compressed"],
  [/^53514c69746520666f726d6174203300/, "a SQLite database"],
  [/^89484446/, "an HDF5 file"],
  [/^934e554d5059/, "a NumPy array"],
  [/^255044462d/, "a PDF document"],
  [/^(49492a00|4d4d002a)/, "a TIFF image"],
  [/^800[2-5]/, "a Python pickle"],
  [/^(fffe0000|0000feff)/, "UTF-32 text"],
];

/** What a file is by its first bytes, whatever it is called. */
export function binaryFormat(head: Buffer): string | undefined {
  return FORMATS.find(([start]) => start.test(head.toString("hex", 0, 16)))?.[1];
}

/** For the formats that models take. */
export function imageType(head: Buffer): string | undefined {
  return IMAGES.find(([start]) => start.test(head.toString("hex", 0, 16)))?.[1];
}

/** Null when the header is cut short or malformed. */
export function imageSize(bytes: Buffer, mimeType: string): [width: number, height: number] | null {
  try {
    if (mimeType === "image/png")
      return bytes.includes("IEND") ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] : null;
    if (mimeType === "image/gif") return [bytes.readUInt16LE(6), bytes.readUInt16LE(8)];
    return mimeType === "image/jpeg" ? jpegSize(bytes) : webpSize(bytes);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

function jpegSize(bytes: Buffer): [number, number] | null {
  for (let at = 2; bytes[at] === 0xff;) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame) return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return null;
}

function webpSize(bytes: Buffer): [number, number] {
  const kind = bytes.toString("latin1", 12, 16);
  if (kind === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (kind !== "VP8L") return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}
