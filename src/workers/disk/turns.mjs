// Tasks take turns, so that hashing gigabytes does not hold up another cell's small file.
import { setImmediate as pause } from "node:timers/promises";

const TURN_MS = 2;
let turnStarted = 0;

export async function eachInTurn(items, work) {
  const results = [];
  for (const item of items) {
    results.push(await work(item));
    if (turnIsOver()) await nextTurn();
  }
  return results;
}

export function startTurn() {
  turnStarted = performance.now();
}

export function turnIsOver() {
  return performance.now() - turnStarted > TURN_MS;
}

export async function nextTurn() {
  await pause();
  startTurn();
}
