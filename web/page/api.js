// The server's API, as docs/explorer.md describes it.

/** @import { Side } from "./position.js" */
/** @typedef {"win" | "loss" | "unknown"} Outcome */
/** @typedef {{move: string, position: string, won: number, given: number}} Sowing */
/** @typedef {Sowing & {winner: Side | null}} Step */
/**
 * @typedef {object} Worth
 * @property {Outcome} outcome
 * @property {number | null} net
 * @property {"win" | "loss" | null} tiebreak
 * @property {number | null} distance
 * @property {number | null} within
 */
/**
 * @typedef {object} Findings
 * @property {string} position
 * @property {Side} to_move
 * @property {"table" | "book" | "search" | "rules" | "none"} source
 * @property {(Sowing & Worth)[]} moves
 * @property {string[]} line
 * @property {boolean} via_tables
 * @property {boolean} quickest
 * @property {{margin: number, move: string} | null} estimate
 * @property {{depth: number, nodes: number, seconds: number} | null} search
 */
/** @typedef {Findings & Worth} Answer */
/** @typedef {"optimal" | "sound" | "inaccuracy" | "blunder" | "unknown"} Verdict */
/** @typedef {{moves: {before: Outcome, after: Outcome, verdict: Verdict, better: string[]}[]}} Checked */
/** @typedef {Step & {mark: string, glyphs: string[], comments: string[], variations: Variation[]}} Written */
/** @typedef {{comments: string[], moves: Written[]}} Variation */
/**
 * @typedef {object} Read
 * @property {string | null} title
 * @property {[string, string][]} tags
 * @property {string} start
 * @property {Side | null} start_winner
 * @property {number} first_number
 * @property {string[]} comments
 * @property {Written[]} moves
 * @property {{input_line: number, message: string}[]} warnings
 * @property {{input_line: number, text: string}[]} skipped
 * @property {{input_line: number, message: string}[]} notes
 */
/**
 * @typedef {object} Table
 * @property {number} cowries
 * @property {number} seeds
 * @property {number} positions
 * @property {{net: number, tiebreak: string, count: number}[]} values
 * @property {number[] | null} distances
 * @property {{distance: number, position: string} | null} longest
 * @property {number} value_bytes
 * @property {number | null} distance_bytes
 */
/** @typedef {Record<string, string | number | boolean>} Fields */
/** @typedef {{max_time: number, max_body_bytes: number, max_certificate_bytes: number, build_command: string}} Limits */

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
 * The position, and the one after each move.
 * @param {string} position
 * @param {string} moves
 * @param {boolean} reduced
 * @returns {Promise<{position: string, winner: Side | null, passed: boolean, moves: Step[]}>}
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
  request("query", { position, reduced, ...fields, progress: 1 }, { signal }, async (response) => {
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
      signal.throwIfAborted();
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

/** @type {(record: Blob, reduced: boolean) => Promise<(Read | {error: string})[]>} */
export const read = (body, reduced) => get("read", { reduced }, { method: "POST", body });

/** @type {(record: string, reduced: boolean, time: number, signal: AbortSignal) => Promise<Checked[]>} */
export const check = (body, reduced, time, signal) => get("check", { reduced, time }, { method: "POST", body, signal });

/** @type {(level: string, seed: number) => Promise<Answer>} */
export const puzzle = (level, seed) => get("puzzle", { level, seed });

/** @type {(position: string, signal: AbortSignal) => Promise<Blob>} */
export const certificate = (position, signal) =>
  request("certificate", { position }, { signal }, (reply) => reply.blob());

/** @returns {Promise<(Table | {error: string})[]>} */
export const stats = () => get("stats", { partial: 1 });

/** @returns {Promise<Limits>} */
export const limits = async () => (known ??= /** @type {Limits} */ (await get("limits")));
