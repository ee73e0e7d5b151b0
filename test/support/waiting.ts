// Every wait of a test goes through here, so that it has a deadline and says what never happened.
import { once as nodeOnce, type EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

export const TIMEOUT_MS = 1000 * Number(process.env.ASSAY_TEST_TIMEOUT ?? 120);
const POLL_MS = 25;

/** @param what Completes "Waited in vain for …". */
export async function within<T>(work: Promise<T>, what: string): Promise<T> {
  const failure = new Error(`Waited ${TIMEOUT_MS / 1000} s in vain for ${what}.`);
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(late.reject, TIMEOUT_MS, failure).unref();
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** The first truthy answer of `ask`, for state that announces no change. */
export async function eventually<T>(ask: () => T | Promise<T>, what = `${ask}`): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const answer = await within(Promise.resolve(ask()), what);
    if (answer) return answer;
  }
  throw new Error(`Waited ${TIMEOUT_MS / 1000} s in vain for ${what}.`);
}

/** The arguments of the next such event. */
export function once(emitter: EventEmitter, event: string, what = `the event "${event}"`) {
  return within(nodeOnce(emitter, event), what);
}
