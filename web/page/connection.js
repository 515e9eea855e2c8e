// Requests to the solver. One that fails or hangs is made again, and the page is told for as long as any is waiting.

import { reply } from "./transport.js";
import { Unavailable } from "./unavailable.js";

/** @typedef {Record<string, string | number | boolean>} Fields */
/** @typedef {{body?: Blob | string, signal?: AbortSignal}} Options */

const RETRY_MS = 700;
/** A solver that is at work sends a sign every second. After this long without one the page says so, and then asks again. */
const SLOW_MS = 2500;
const HUNG_MS = 20_000;

/** @type {Set<AbortController>} The requests that get no answer. */
const waiting = new Set();
/** @type {(() => void)[]} */
const listeners = [];

export const isWaiting = () => waiting.size > 0;

/** @param {() => void} listener is told when `isWaiting` may have changed */
export const onConnection = (listener) => listeners.push(listener);

export function giveUp() {
  for (const request of waiting) request.abort(new Error("the solver did not answer"));
}

/**
 * @param {AbortController} request
 * @param {boolean} isStuck
 */
function note(request, isStuck) {
  if (waiting.has(request) === isStuck) return;
  if (isStuck) waiting.add(request);
  else waiting.delete(request);
  for (const listener of listeners) listener();
}

/**
 * A controller that aborts when `signal` does.
 * @param {AbortSignal} [signal]
 */
function following(signal) {
  const controller = new AbortController();
  if (signal?.aborted) controller.abort(signal.reason);
  signal?.addEventListener("abort", () => controller.abort(signal.reason), { signal: controller.signal });
  return controller;
}

/**
 * One try. Gives the reply's text piece by piece.
 * @param {Parameters<typeof reply>[0]} call
 * @param {AbortController} request
 */
async function* pieces(call, request) {
  const attempt = following(request.signal);
  /** @type {ReturnType<typeof setTimeout>[]} */
  let timers = [];
  const expectSign = () => {
    timers.forEach(clearTimeout);
    timers = [setTimeout(() => note(request, true), SLOW_MS), setTimeout(() => attempt.abort(), HUNG_MS)];
  };
  try {
    expectSign();
    for await (const piece of reply(call, attempt.signal)) {
      attempt.signal.throwIfAborted();
      note(request, false);
      expectSign();
      yield piece;
    }
  } catch (error) {
    // In some browsers a connection that breaks in the middle of a reply looks like one that was given up.
    throw error instanceof DOMException ? new Unavailable() : error;
  } finally {
    timers.forEach(clearTimeout);
    attempt.abort();
  }
}

/**
 * Asks until the solver has given a whole answer or refused. No request changes anything, so each is safe to repeat.
 * @template T
 * @param {string} route
 * @param {Fields} fields
 * @param {Options} options
 * @param {(text: AsyncIterable<string>) => Promise<T>} take
 * @returns {Promise<T>}
 */
export async function request(route, fields, { body, signal }, take) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  const own = following(signal);
  const started = Date.now();
  own.signal.addEventListener("abort", () => note(own, false));
  try {
    for (;;) {
      own.signal.throwIfAborted();
      try {
        return await take(pieces({ route, query: String(query), body }, own));
      } catch (error) {
        own.signal.throwIfAborted();
        if (!(error instanceof Unavailable)) throw error;
      }
      // A busy server is usually free at the second try.
      if (Date.now() - started >= RETRY_MS) note(own, true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  } finally {
    own.abort();
  }
}
