// The server's API, as docs/http.md describes it.

/** @import { Check, GameRecord, GameTree, GradedLine, Limits, Query as Answer, Replay, Table } from "../types.js" */
/** @typedef {Record<string, string | number | boolean>} Fields */

const RETRY_MS = 700;

/** The server is gone or busy, and may be back in a moment. */
class Unavailable extends Error {}

/** @type {(isUp: boolean) => void} */
let tell = () => {};
/** @type {Limits | undefined} */
let known;

/** @param {typeof tell} listener is told when the server stops answering, and when it answers */
export const onConnection = (listener) => (tell = listener);

/**
 * Asks until the server has given a whole answer or refused. No request changes anything, so each is safe to repeat.
 * @template T
 * @param {string} route
 * @param {Fields} fields
 * @param {RequestInit} init
 * @param {(response: Response) => Promise<T>} take
 * @returns {Promise<T>}
 */
async function request(route, fields, init, take) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  for (;;) {
    let status = 0;
    try {
      const response = await fetch(`api/${route}?${query}`, init);
      // The last three are also what a proxy says of a server that is down.
      if ([429, 502, 503, 504].includes((status = response.status))) throw new Unavailable();
      tell(true);
      if (response.ok) return await take(response);
      throw new Error((await response.json().catch(() => ({}))).error ?? `the server replied ${status}`);
    } catch (error) {
      init.signal?.throwIfAborted();
      // A broken connection is a TypeError, or in the middle of a reply in some browsers an AbortError.
      if (![TypeError, DOMException, Unavailable].some((kind) => error instanceof kind)) throw error;
      // A server that starts again may have other limits.
      if (status !== 429) known = undefined;
      tell(status === 429);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** @type {(route: string, fields?: Fields, init?: RequestInit) => Promise<any>} */
const get = (route, fields = {}, init = {}) => request(route, fields, init, (response) => response.json());

/**
 * Asks for a streamed reply. The server notices when its reader has gone, and stops the work.
 * @param {string} route
 * @param {Fields} fields
 * @param {RequestInit} init
 * @param {(soFar: any) => void} progress
 * @returns {Promise<any>}
 */
const follow = (route, fields, init, progress = () => {}) =>
  request(route, { ...fields, progress: 1 }, init, async (response) => {
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
      init.signal?.throwIfAborted();
      const lines = (pending + chunk.value).split("\n");
      pending = lines.pop() ?? "";
      for (const { error, done, answer } of lines.map((line) => JSON.parse(line))) {
        if (error) throw new Error(error);
        if (done) return answer;
        progress(answer);
      }
    }
    throw new Unavailable();
  });

/**
 * The position, and the one after each move.
 * @param {string} position
 * @param {string} moves
 * @param {boolean} reduced
 * @returns {Promise<Replay>}
 */
export const replay = (position, moves, reduced) => get("replay", { position, moves, reduced });

/**
 * What the tables, the book and the rules say.
 * @param {string} position
 * @param {boolean} reduced
 * @param {boolean} line whether the best line is wanted, which takes most of the time
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export const lookUp = (position, reduced, line, signal) =>
  get("query", { position, reduced, line, time: 0 }, { signal });

/**
 * @param {string} position
 * @param {boolean} reduced
 * @param {{time: number, position_only?: boolean, line?: boolean}} fields
 * @param {AbortSignal} signal cancels the search on the server too
 * @param {(soFar: Answer) => void} progress
 * @returns {Promise<Answer>}
 */
export const search = (position, reduced, fields, signal, progress = () => {}) =>
  follow("query", { position, reduced, ...fields }, { signal }, progress);

/** @type {(record: Blob, reduced: boolean) => Promise<(GameRecord | {error: string})[]>} */
export const read = (body, reduced) => get("read", { reduced }, { method: "POST", body });

/** @type {(tree: GameTree, reduced: boolean) => Promise<string>} */
export const write = (tree, reduced) =>
  request("write", { reduced }, { method: "POST", body: JSON.stringify(tree) }, (reply) => reply.text());

/** @type {(line: GradedLine, fields: {reduced: boolean, ply?: number, time?: number}, signal?: AbortSignal) => Promise<Check>} */
export const review = (line, fields, signal) =>
  follow("review", fields, { method: "POST", body: JSON.stringify(line), signal });

/** @type {(level: string, seed: number) => Promise<Answer>} */
export const puzzle = (level, seed) => follow("puzzle", { level, seed }, {});

/** @type {(position: string, signal: AbortSignal) => Promise<Blob>} */
export const certificate = async (position, signal) =>
  new Blob([await follow("certificate", { position }, { signal })], { type: "text/plain" });

/** @returns {Promise<(Table | {error: string})[]>} */
export const stats = () => get("stats", { partial: 1 });

/** @returns {Promise<Limits>} */
export const limits = async () => (known ??= /** @type {Limits} */ (await get("limits")));
