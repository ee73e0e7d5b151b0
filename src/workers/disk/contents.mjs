import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { eachInTurn, nextTurn, turnIsOver } from "./turns.mjs";
import { describe } from "./walk.mjs";

const MAX_REMEMBERED = 100_000;
// A file that changed this recently could change again without its times moving.
const SETTLED_MS = 50;

const chunk = Buffer.allocUnsafe(1024 * 1024);
const remembered = new Map();

export async function fingerprint({ paths, follow, keep, maxHashedBytes = Infinity }) {
  return eachInTurn(paths, async (path) => {
    const file = describe(path, follow);
    if (file?.type !== "file") return null;
    if (file.bytes > maxHashedBytes) return { ...file, sha256: null, stored: false };
    try {
      const sha256 = await hashOf(path, file);
      const wanted = keep !== undefined && file.bytes <= keep.maxBytes;
      return { ...file, sha256, stored: false, ...(wanted && (await store(path, sha256, keep.blobs))) };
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

async function hashOf(path, { signature, changedMs }) {
  const key = `${signature}:${changedMs}`;
  const known = remembered.get(path);
  if (known?.key === key) return known.sha256;
  const settled = Date.now() - changedMs > SETTLED_MS;
  const sha256 = await read(path);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  if (settled) remembered.set(path, { key, sha256 });
  return sha256;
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
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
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
