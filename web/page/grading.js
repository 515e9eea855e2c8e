// Grading games a move at a time, so that no request meets the server's cap and what is done is kept.

import { limits, review } from "./api.js";
import { changed, redraw } from "./state.js";

/** @import { Check, CheckMove, GradedLine } from "../types.js" */
/** @import { Game } from "./game.js" */
/** @import { Grade, Node } from "./node.js" */

/** @type {WeakMap<Game, {line: string, check?: Check}>} The server's last word on each game, and on which grades. */
const summaries = new WeakMap();

/**
 * The main line with what is proved of it, for the server to grade further.
 * @param {Game} game
 * @param {(grade: Grade) => boolean} isTrusted
 * @returns {GradedLine}
 */
export function gradedLine(game, isTrusted = () => true) {
  const moves = game.main.slice(1).map(({ move, grade }) => {
    if (grade && isTrusted(grade)) {
      return { move, before: grade.before, after: grade.after, better: grade.better, ...grade.cost };
    }
    return { move, before: /** @type {const} */ ("unknown"), after: /** @type {const} */ ("unknown"), better: [] };
  });
  return { start: game.root.position, tags: Object.fromEntries(game.root.end.ending), moves };
}

/**
 * What the grades of the main line prove when they are taken together, as the server last said it.
 * If they have changed since, it is asked again, and the page is redrawn when it answers.
 * @param {Game} game
 * @param {(error: unknown) => void} onError
 */
export function summary(game, onError) {
  const graded = gradedLine(game);
  const line = JSON.stringify(graded);
  const old = summaries.get(game);
  if (old?.line !== line) {
    const isOfSameMoves = old?.check?.moves.map(({ move }) => move).join("") === game.root.end.letters;
    const entry = { line, check: isOfSameMoves ? old?.check : undefined };
    summaries.set(game, entry);
    review(graded, { reduced: game.reduced }).then((check) => {
      entry.check = check;
      redraw();
    }, onError);
  }
  return summaries.get(game)?.check;
}

/**
 * @param {CheckMove} checked
 * @param {number} time
 * @returns {Grade}
 */
function gradeOf(checked, time) {
  const { verdict, before, after, better, cheaper, suggested } = checked;
  const { cost_low, cost_high, cost_estimate, net_low, net_high, net_estimate } = checked;
  const cost = { cost_low, cost_high, cost_estimate, net_low, net_high, net_estimate, cheaper, suggested };
  return { verdict, before, after, better, cost, time };
}

/**
 * Has the server grade the main line again. A grade that came with a record proves nothing, and stays until its move's turn.
 * @param {Game} game
 * @param {{node: Node, time: number} | undefined} searched a move of it to search, and the time for each position
 * @param {AbortSignal} signal
 */
async function judge(game, searched, signal) {
  const nodes = game.main.slice(1);
  // A position is searched once after its move and once before the next, and the second search goes on from the first.
  const search = searched && { ply: searched.node.ply, time: searched.time / 2 };
  const line = gradedLine(game, (grade) => !grade.isCopied);
  const check = await review(line, { reduced: game.reduced, ...search }, signal);
  for (const [at, node] of nodes.entries()) {
    if (node === searched?.node) node.grade = gradeOf(check.moves[at], searched.time);
    else if (!node.grade?.isCopied) node.grade = gradeOf(check.moves[at], node.grade?.time ?? 0);
  }
  changed(game);
}

/**
 * @param {Grade | undefined} grade
 * @param {number} time
 */
function wantsSearch(grade, time) {
  if (!grade || grade.isCopied) return true;
  const lacksBetter = grade.verdict === "blunder" && !grade.better[0];
  const isOpen = grade.verdict === "unknown" || lacksBetter || grade.cost?.net_estimate !== null;
  return grade.time < time && (isOpen || grade.cost?.cost_estimate !== null);
}

/**
 * Grades the main line of each game, from its last move to its first, since later proofs help earlier ones.
 * Moves that are settled already, or have had as much time, are passed over.
 * @param {Game[]} games
 * @param {number} seconds for each position
 * @param {AbortSignal} signal
 * @param {(done: number, all: number, game: number) => void} progress is told the moves done, and which game it is at
 */
export async function grade(games, seconds, signal, progress) {
  // A blunder takes up to four searches in one request.
  const time = Math.min(seconds, (await limits(signal)).max_time / 2);
  const lines = games.map((game) => game.main.slice(1));
  const all = lines.flat().length;
  let done = 0;
  for (const [at, game] of games.entries()) {
    progress(done, all, at);
    await judge(game, undefined, signal);
    for (const node of lines[at].reverse()) {
      if (wantsSearch(node.grade, time) && game.main.includes(node)) await judge(game, { node, time }, signal);
      done += 1;
      progress(done, all, at);
    }
  }
}
