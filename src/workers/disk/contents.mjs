import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { logged } from "./openings.mjs";
import { eachInTurn, nextTurn, turnIsOver } from "./turns.mjs";
import { describe } from "./walk.mjs";

const MAX_REMEMBERED = 500_000;
// A file that changed this recently could change again without its times moving. FAT counts in steps of two seconds.
const SETTLED_MS = { fine: 50, coarse: 2050 };

const chunk = Buffer.allocUnsafe(1024 * 1024);
/** By path: a hash, and the stamp for which it holds. */
const remembered = new Map();

/** Takes over the hashes that an earlier process worked out. */
export async function recall({ hashes }) {
  for (const { path, stamp, sha256 } of hashes) if (!remembered.has(path)) remembered.set(path, { stamp, sha256 });
  return null;
}

export async function fingerprint({ paths, follow, keep, maxHashedBytes = Infinity }) {
  return eachInTurn(paths, async (path) => {
    const file = describe(path, follow);
    if (file?.type !== "file") return null;
    if (file.bytes > maxHashedBytes) return { ...file, sha256: null, stored: false };
    try {
      const hash = await hashOf(path, file);
      const wanted = keep !== undefined && file.bytes <= keep.maxBytes;
      return { ...file, ...hash, stored: false, ...(wanted && (await store(path, hash.sha256, keep.blobs))) };
    } catch {
      return null;
    }
  });
}

export async function put({ blobs, content, encoding }) {
  const bytes = Buffer.from(content, encoding);
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  if (!refresh(blobPath(blobs, sha256))) {
    await writeBlob(blobs, (descriptor) => {
      fs.writeFileSync(descriptor, bytes);
      return sha256;
    });
  }
  return { sha256, bytes: bytes.length };
}

/** The stamp holds the ctime, which moves even when a program puts the mtime back. It is given out when it is new. */
async function hashOf(path, { signature, changedMs }) {
  const stamp = `${signature}:${changedMs}`;
  const known = remembered.get(path);
  if (known?.stamp === stamp) return { sha256: known.sha256 };
  const settled = Date.now() - changedMs > (changedMs % 10 === 0 ? SETTLED_MS.coarse : SETTLED_MS.fine);
  const sha256 = await read(path);
  if (!settled) return { sha256 };
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(path, { stamp, sha256 });
  return { sha256, stamp };
}

/** The copy is hashed again, so a blob matches its name even if the file changed in between. */
async function store(path, sha256, blobs) {
  if (refresh(blobPath(blobs, sha256))) return { stored: true };
  try {
    return { stored: true, sha256: await writeBlob(blobs, (descriptor) => read(path, descriptor)) };
  } catch (error) {
    return { problem: error.message };
  }
}

async function read(path, copyTo) {
  const hash = createHash("sha256");
  // The file may have been swapped for a pipe or a device since it was looked at.
  const descriptor = logged(path, () => fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK));
  try {
    if (!fs.fstatSync(descriptor).isFile()) throw new Error(`${path} is not an ordinary file.`);
    for (let count; (count = fs.readSync(descriptor, chunk)) > 0;) {
      hash.update(chunk.subarray(0, count));
      if (copyTo !== undefined) fs.writeFileSync(copyTo, chunk.subarray(0, count));
      if (turnIsOver()) await nextTurn();
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return hash.digest("hex");
}

async function writeBlob(blobs, fill) {
  fs.mkdirSync(blobs, { recursive: true, mode: 0o700 });
  const temporary = join(blobs, `${randomBytes(8).toString("hex")}.tmp`);
  const descriptor = fs.openSync(temporary, "wx", 0o600);
  try {
    let sha256;
    try {
      sha256 = await fill(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    fs.mkdirSync(dirname(blobPath(blobs, sha256)), { recursive: true });
    fs.renameSync(temporary, blobPath(blobs, sha256));
    return sha256;
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Whether a blob exists. Its new time keeps another process from freeing it before its row is written. */
function refresh(path) {
  try {
    fs.utimesSync(path, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}

function blobPath(blobs, sha256) {
  return join(blobs, sha256.slice(0, 2), sha256);
}
