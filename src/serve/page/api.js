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
 * @property {{margin: number, move: string} | null} estimate
 * @property {{depth: number, nodes: number, seconds: number} | null} search
 */
/** @typedef {Findings & Worth} Answer */
/**
 * @typedef {object} Grade
 * @property {number} ply
 * @property {number} number
 * @property {Side} side
 * @property {Outcome} before
 * @property {Outcome} after
 * @property {"optimal" | "sound" | "inaccuracy" | "blunder" | "unknown"} verdict
 * @property {string[]} better
 * @property {string[]} comments
 */
/**
 * @typedef {object} Checked
 * @property {string | null} title
 * @property {Record<string, string>} tags
 * @property {string} start
 * @property {(Sowing & Grade)[]} moves
 * @property {string} final
 * @property {Side | null} winner
 * @property {{ply: number, winner: Side} | null} won_for_good
 * @property {{ply: number, message: string}[]} warnings
 * @property {{input_line: number, text: string}[]} skipped
 * @property {{input_line: number, message: string}[]} notes
 * @property {boolean} [out_of_time]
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

/**
 * @param {string} route
 * @param {Fields} fields
 * @param {RequestInit} [init]
 */
async function request(route, fields, init) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/${route}?${query}`, init).catch((error) => {
    throw init?.signal?.aborted ? error : new Error("The server does not answer. Is kauri serve still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `the server replied ${response.status}` }));
  // One hint names a flag of the command line, which is no help here.
  throw new Error(error.replace(/ \(--reduced [^)]*\)/, ""));
}

/** @type {(route: string, fields?: Fields, init?: RequestInit) => Promise<any>} */
const get = async (route, fields = {}, init = undefined) => (await request(route, fields, init)).json();

/**
 * Resolves with the final answer of a route that reports its progress.
 * @param {string} route
 * @param {Fields} fields
 * @param {RequestInit} init
 * @param {(soFar: any) => void} progress
 */
async function follow(route, fields, init, progress) {
  const response = await request(route, { ...fields, progress: 1 }, init);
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
  throw new Error("The server stopped before it had finished.");
}

/**
 * The first position and the one after each move.
 * @param {string} position
 * @param {string} moves
 * @param {boolean} reduced
 * @returns {Promise<{steps: Step[], passed: boolean}>}
 */
export async function replay(position, moves, reduced) {
  const game = await get("replay", { position, moves, reduced });
  const first = { move: "", position: game.position, won: 0, given: 0, winner: game.winner };
  return { steps: [first, ...game.moves], passed: game.passed };
}

/**
 * What the tables and the rules say.
 * @param {string} position
 * @param {boolean} reduced
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export const lookUp = (position, reduced, signal) => get("query", { position, reduced, time: 0 }, { signal });

/**
 * @param {string} position
 * @param {boolean} reduced
 * @param {number} time
 * @param {AbortSignal} signal cancels the search on the server too
 * @param {(soFar: Answer) => void} progress
 * @returns {Promise<Answer>}
 */
export const search = (position, reduced, time, signal, progress = () => {}) =>
  follow("query", { position, reduced, time }, { signal }, progress);

/**
 * @param {Blob | string} record
 * @param {number} time
 * @param {AbortSignal} signal
 * @param {(soFar: {graded: number, positions: number}) => void} progress
 * @returns {Promise<(Checked | {error: string})[]>}
 */
export const check = (record, time, signal, progress) =>
  follow("check", { time, partial: 1 }, { method: "POST", body: record, signal }, progress);

/** @returns {Promise<Table[]>} */
export const stats = () => get("stats");

/** @type {{max_time: number, max_body_bytes: number} | undefined} */
let known;

/** @returns {Promise<NonNullable<typeof known>>} */
export const limits = async () => (known ??= await get("limits"));
