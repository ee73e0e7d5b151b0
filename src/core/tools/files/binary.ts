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

/** Null for an image that is cut short or malformed. */
export async function dimensionsOf(bytes: Buffer): Promise<[width: number, height: number] | null> {
  const { imageSize } = await import("image-size");
  try {
    const { width, height, type } = imageSize(bytes);
    return width > 0 && height > 0 && (type !== "png" || bytes.includes("IEND")) ? [width, height] : null;
  } catch {
    return null;
  }
}
