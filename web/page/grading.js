// Grading games a move at a time, so that no request meets the server's cap and what is done is kept.

import { check, limits } from "./api.js";
import { completeGrades } from "./findings.js";
import { changed } from "./state.js";

/** @import { Game, Node } from "./game.js" */

/**
 * @param {Game} game
 * @param {Node[]} nodes moves that follow each other
 * @param {number} time for each position
 * @param {AbortSignal} signal
 */
async function judge(game, nodes, time, signal) {
  const record = `[Position "${nodes[0].parent?.position}"] ${nodes.map((node) => node.move).join(" ")}`;
  // A position is searched once after its move and once before the next, and the second search goes on from the first.
  const [{ moves }] = await check(record, game.reduced, time / 2, signal);
  for (const [at, node] of nodes.entries()) {
    const { verdict, before, after, better } = moves[at];
    const old = node.grade;
    if (old && old.verdict !== "unknown" && verdict === "unknown") old.time = time;
    else if (!old || time > 0 || verdict !== "unknown") node.grade = { verdict, before, after, better, time };
  }
  completeGrades(game.main);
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
    if (lines[at].some((node) => !node.grade)) await judge(game, lines[at], 0, signal);
    for (const node of lines[at].reverse()) {
      const { verdict, better, time: spent } = node.grade ?? { verdict: "unknown", better: [], time: 0 };
      if (spent < time && (verdict === "unknown" || (verdict === "blunder" && !better[0])))
        await judge(game, [node], time, signal);
      progress((done += 1), all, at);
    }
  }
}
