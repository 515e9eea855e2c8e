// The server's API, as docs/http.md describes it.

import { onConnection, request } from "./connection.js";
import { Unavailable } from "./unavailable.js";

/** @import { Check, Cost, Forecast, GameRecord, GameTree, GradedLine, Limits, Net } from "../types.js" */
/** @import { Query, QueryMove, Replay, Step, Table } from "../types.js" */
/** @import { Fields, Options } from "./connection.js" */
/** The page asks every query for its margins. */
/** @typedef {QueryMove & Net & Cost} Move */
/** @typedef {Omit<Query, "moves"> & Net & {moves: Move[]}} Answer */

/** @type {Limits | undefined} */
let known;
// A server that starts again may have other limits.
onConnection(() => (known = undefined));

/** @param {AsyncIterable<string>} pieces */
async function whole(pieces) {
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

/** @type {(route: string, fields?: Fields, options?: Options) => Promise<any>} */
const get = async (route, fields = {}, options = {}) => JSON.parse(await request(route, fields, options, whole));

/**
 * Asks for a streamed reply. The server notices when its reader has gone, and stops the work.
 * @param {string} route
 * @param {Fields} fields
 * @param {Options} options
 * @param {(soFar: any) => void} progress
 * @returns {Promise<any>}
 */
const follow = (route, fields, options, progress = () => {}) =>
  request(route, { ...fields, progress: 1 }, options, async (pieces) => {
    let pending = "";
    for await (const piece of pieces) {
      const lines = (pending + piece).split("\n");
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
 * @type {(position: string, moves: string, reduced: boolean, signal?: AbortSignal) => Promise<Replay>}
 */
export const replay = (position, moves, reduced, signal) => get("replay", { position, moves, reduced }, { signal });

/**
 * What the tables, the book and the rules say.
 * @param {string} position
 * @param {boolean} reduced
 * @param {boolean} line whether the best line is wanted, which takes most of the time
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export const lookUp = (position, reduced, line, signal) =>
  get("query", { position, reduced, line, margin: true, time: 0 }, { signal });

/**
 * A search for the winner, with no time spent on margins.
 * @param {string} position
 * @param {boolean} reduced
 * @param {{time: number, position_only?: boolean, line?: boolean}} fields
 * @param {AbortSignal} [signal] cancels the search on the server too
 * @returns {Promise<Query>}
 */
export const search = async (position, reduced, fields, signal) =>
  follow("query", { position, reduced, ...fields, time: await allowed(fields.time, signal) }, { signal });

/**
 * A search for the margin of every move.
 * @param {string} position
 * @param {boolean} reduced
 * @param {{time: number, line: boolean}} fields
 * @param {AbortSignal} signal
 * @param {(soFar: Answer) => void} [progress]
 * @returns {Promise<Answer>}
 */
export const measure = async (position, reduced, { time, line }, signal, progress) =>
  follow("query", { position, reduced, line, margin: true, time: await allowed(time, signal) }, { signal }, progress);

/** @type {(position: string, reduced: boolean, level: string, signal: AbortSignal) => Promise<Step>} */
export const weakMove = (position, reduced, level, signal) =>
  get("move", { position, reduced, level, seed: randomSeed() }, { signal });

/** @type {(record: Blob, reduced: boolean) => Promise<(GameRecord | {error: string})[]>} */
export const read = (body, reduced) => get("read", { reduced }, { body });

/** @type {(tree: GameTree, reduced: boolean) => Promise<string>} */
export const write = (tree, reduced) => request("write", { reduced }, { body: JSON.stringify(tree) }, whole);

/** @type {(line: GradedLine, fields: {reduced: boolean, ply?: number, time?: number}, signal?: AbortSignal) => Promise<Check>} */
export const review = (line, fields, signal) => follow("review", fields, { body: JSON.stringify(line), signal });

/** @type {(level: string, signal: AbortSignal) => Promise<Query>} */
export const puzzle = (level, signal) => follow("puzzle", { level, seed: randomSeed() }, { signal });

/** @type {(position: string, signal: AbortSignal) => Promise<Forecast>} */
export const forecast = (position, signal) => get("forecast", { position }, { signal });

/** @type {(position: string, signal: AbortSignal) => Promise<Blob>} */
export const certificate = async (position, signal) =>
  new Blob([await follow("certificate", { position }, { signal })], { type: "text/plain" });

/** @returns {Promise<(Table | {error: string})[]>} */
export const stats = () => get("stats", { partial: 1 });

/** @type {(signal?: AbortSignal) => Promise<Limits>} */
export const limits = async (signal) => (known ??= /** @type {Limits} */ (await get("limits", {}, { signal })));

/** @type {(seconds: number, signal?: AbortSignal) => Promise<number>} */
const allowed = async (seconds, signal) => Math.min(seconds, (await limits(signal)).max_time);

const randomSeed = () => Math.floor(Math.random() * 2 ** 32);
