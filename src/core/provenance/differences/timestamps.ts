// Formats that write the time of saving into a file, and what is left of them without it.
import { promisify } from "node:util";
import { gunzip, inflateRaw } from "node:zlib";

const UNPACKED = { maxOutputLength: 64 * 1024 * 1024 };
const ZIP_END = Buffer.from("PK\x05\x06", "latin1");

export async function differsOnlyInTime(before: Buffer, after: Buffer): Promise<boolean> {
  try {
    const [old, now] = await Promise.all([withoutTime(before), withoutTime(after)]);
    return old !== null && old === now;
  } catch {
    // A file that is damaged or unpacks to too much is compared as bytes.
    return false;
  }
}

/** Null for a format that is not known to hold one. */
async function withoutTime(bytes: Buffer): Promise<string | null> {
  const text = bytes.toString("latin1");
  if (text.startsWith("%PDF-")) return pdf(text);
  if (text.startsWith("PK\x03\x04")) return zip(bytes);
  if (text.startsWith("\x1f\x8b")) return (await promisify(gunzip)(bytes, UNPACKED)).toString("latin1");
  if (text.startsWith("\x89PNG")) return png(bytes);
  return text.slice(0, 2000).includes("<svg") ? svg(text) : null;
}

function pdf(text: string): string {
  return text
    .replace(/\/(CreationDate|ModDate)\s*\([^)]*\)/g, "")
    .replace(/\/ID\s*\[[^\]]*\]/g, "")
    .replace(/<xmp:(\w+Date)>[^<]*<\/xmp:\1>/g, "");
}

/** Matplotlib also salts the ids of its clip paths and markers anew at each save. */
function svg(text: string): string {
  const ids = new Map<string, number>();
  return text
    .replace(/<dc:date>[^<]*<\/dc:date>/g, "")
    .replace(/(?<=id="|href="#|url\(#)(?:[a-z]+|C\d+_\d+_)[0-9a-f]{10}\b/g, (id) => {
      if (!ids.has(id)) ids.set(id, ids.size);
      return `id${ids.get(id) ?? 0}`;
    });
}

function png(bytes: Buffer): string {
  let kept = "";
  for (let at = 8; at < bytes.length; at += bytes.readUInt32BE(at) + 12) {
    const chunk = bytes.toString("latin1", at + 4, at + 8 + bytes.readUInt32BE(at));
    if (!/^(tIME|tEXt(Creation Time|date:))/.test(chunk)) kept += chunk;
  }
  return kept;
}

/** Each member's name, size and checksum, but the text of an office document's properties without their dates. */
async function zip(bytes: Buffer): Promise<string> {
  const end = bytes.lastIndexOf(ZIP_END);
  const members: string[] = [];
  for (let left = bytes.readUInt16LE(end + 10), at = bytes.readUInt32LE(end + 16); left > 0; left -= 1) {
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    const name = bytes.toString("latin1", at + 46, nameEnd);
    const isProperties = name === "docProps/core.xml" || name === "meta.xml";
    const content = isProperties
      ? (await member(bytes, at)).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, "")
      : `${bytes.readUInt32LE(at + 16)} ${bytes.readUInt32LE(at + 24)}`;
    members.push(`${name}\0${content}`);
    at = nameEnd + bytes.readUInt16LE(at + 30) + bytes.readUInt16LE(at + 32);
  }
  return members.join("\0");
}

async function member(bytes: Buffer, entry: number): Promise<string> {
  const header = bytes.readUInt32LE(entry + 42);
  const start = header + 30 + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28);
  const packed = bytes.subarray(start, start + bytes.readUInt32LE(entry + 20));
  const isStored = bytes.readUInt16LE(entry + 10) === 0;
  return (isStored ? packed : await promisify(inflateRaw)(packed, UNPACKED)).toString("latin1");
}
