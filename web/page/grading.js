// Grading games a move at a time, so that no request meets the server's cap and what is done is kept.

import { limits, review } from "./api.js";
import { changed } from "./state.js";

/** @import { Check } from "../types.js" */
/** @import { Game, Node } from "./game.js" */

/** @type {WeakMap<Game, {line: string, check?: Check}>} The server's last word on each game, and on which line. */
const summaries = new WeakMap();

/**
 * What the grades of the main line prove when they are taken together, if the server has said so already.
 * If not, it is asked, and the game is redrawn when it answers.
 * @param {Game} game
 * @param {(error: unknown) => void} onError
 */
export function summary(game, onError) {
  const line = game.root.end.letters;
  if (summaries.get(game)?.line !== line) {
    /** @type {{line: string, check?: Check}} */
    const entry = { line };
    summaries.set(game, entry);
    review(game.gradedLine, { reduced: game.reduced }).then((check) => {
      entry.check = check;
      changed(game);
    }, onError);
  }
  return summaries.get(game)?.check;
}

/**
 * Has the server grade the main line again.
 * @param {Game} game
 * @param {{node: Node, time: number} | undefined} searched a move of it to search, and the time for each position
 * @param {AbortSignal} signal
 */
async function judge(game, searched, signal) {
  const nodes = game.main.slice(1);
  // A position is searched once after its move and once before the next, and the second search goes on from the first.
  const search = searched && { ply: searched.node.ply, time: searched.time / 2 };
  const check = await review(game.gradedLine, { reduced: game.reduced, ...search }, signal);
  for (const [at, node] of nodes.entries()) {
    const { verdict, before, after, better } = check.moves[at];
    const time = node === searched?.node ? searched.time : (node.grade?.time ?? 0);
    node.grade = { verdict, before, after, better, time };
  }
  summaries.set(game, { line: nodes.map((node) => node.move).join(""), check });
  changed(game);
}

/**
 * Grades the main line of each game, from its last move to its first, since later proofs help earlier ones.
 * Moves that are judged already, or have had as much time, are passed over.
 * @param {Game[]} games
 * @param {number} seconds for each position
 * @param {AbortSignal} signal
 * @param {(done: number, all: number, game: number) => void} progress is told the moves done, and which game it is at
 */
export async function grade(games, seconds, signal, progress) {
  // A blunder takes three searches in one request.
  const time = Math.min(seconds, (2 * (await limits()).max_time) / 3);
  const lines = games.map((game) => game.main.slice(1));
  const all = lines.flat().length;
  let done = 0;
  for (const [at, game] of games.entries()) {
    progress(done, all, at);
    await judge(game, undefined, signal);
    for (const node of lines[at].reverse()) {
      const { verdict, better, time: spent } = node.grade ?? { verdict: "unknown", better: [], time: 0 };
      const lacksProof = verdict === "unknown" || (verdict === "blunder" && !better[0]);
      if (spent < time && lacksProof && node.isMain) await judge(game, { node, time }, signal);
      progress((done += 1), all, at);
    }
  }
}
