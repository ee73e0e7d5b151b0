// Formats that write the time of saving into a file, and what is left of them without it.
import { hash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { strFromU8, unzipSync } from "fflate";

const MAX_UNPACKED_BYTES = 128 * 1024 * 1024;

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
  if (text.startsWith("\x1f\x8b"))
    return (await promisify(gunzip)(bytes, { maxOutputLength: MAX_UNPACKED_BYTES })).toString("latin1");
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

/** Each member's name and content, but an office document's properties without their dates. */
function zip(bytes: Buffer): string {
  let room = MAX_UNPACKED_BYTES;
  const members = unzipSync(bytes, {
    filter({ originalSize }) {
      if ((room -= originalSize) < 0) throw new RangeError("The archive unpacks to too much.");
      return true;
    },
  });
  const described = Object.entries(members).map(([name, content]) => {
    const isProperties = name === "docProps/core.xml" || name === "meta.xml";
    const kept = isProperties ? strFromU8(content, true).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, "") : content;
    return [name, hash("sha256", kept)];
  });
  return JSON.stringify(described);
}
