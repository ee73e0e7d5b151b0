// A worker thread that hashes, copies and scans, so that Assay's own thread never does.
// src/core/provenance/archive/disk.ts is its only client, and declares the types of its tasks.
import { parentPort } from "node:worker_threads";
import { fingerprint, put, recall } from "./contents.mjs";
import { commit, uncommitted } from "./git.mjs";
import { list, targets } from "./listings.mjs";
import { openings } from "./openings.mjs";
import { startTurn } from "./turns.mjs";
import { changes, folders, remove, scan, stat } from "./walk.mjs";

const TASKS = {
  changes,
  commit,
  fingerprint,
  folders,
  list,
  openings,
  put,
  recall,
  remove,
  scan,
  stat,
  targets,
  uncommitted,
};

parentPort.on("message", ({ id, task, input }) => {
  startTurn();
  TASKS[task](input).then(
    (output) => parentPort.postMessage({ id, output }),
    (error) => parentPort.postMessage({ id, error: { message: error.message, code: error.code } }),
  );
});
