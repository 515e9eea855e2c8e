// What the grades of a line prove when they are taken together. Each move is judged alone, but shares its positions.

import { opponent } from "./position.js";

/** @import { Outcome } from "./api.js" */
/** @import { Node } from "./game.js" */
/** @import { Side } from "./position.js" */

/** @type {(side: Side, outcome?: Outcome) => Side | undefined} */
const winner = (side, outcome) => (outcome === "win" ? side : outcome === "loss" ? opponent(side) : undefined);

/**
 * Who is proved to win each position.
 * @param {Node[]} line the root, and the node after each move
 * @returns {(Side | undefined)[]}
 */
export function winners(line) {
  const known = line.map((node, ply) => {
    return node.winner ?? winner(node.side, node.grade?.after) ?? winner(node.mover, line[ply + 1]?.grade?.before);
  });
  // A move into a won position shows a win, and every move from a lost one loses.
  for (let ply = line.length - 1; ply > 0; ply -= 1) if (known[ply] === line[ply].side) known[ply - 1] = known[ply];
  for (let ply = 1; ply < line.length; ply += 1)
    if (known[ply - 1] === opponent(line[ply].side)) known[ply] = known[ply - 1];
  return known;
}

/**
 * Gives a verdict to each graded move whose two positions are proved by its neighbours.
 * @param {Node[]} line
 */
export function completeGrades(line) {
  const known = winners(line);
  for (const [ply, { grade, side }] of line.entries()) {
    if (grade?.verdict !== "unknown" || !known[ply - 1] || !known[ply]) continue;
    [grade.before, grade.after] = [known[ply - 1] === side ? "win" : "loss", known[ply] === side ? "win" : "loss"];
    grade.verdict = grade.before === grade.after ? "sound" : "blunder";
  }
}

/**
 * The stretches of unjudged moves in which a side is proved to have thrown a win away.
 * @param {Node[]} line
 * @returns {{side: Side, first: Node, last: Node}[]}
 */
export function hiddenBlunders(line) {
  const proved = [...winners(line).entries()].filter(([, side]) => side);
  return proved.flatMap(([from, side], at) => {
    const [to, next] = proved[at + 1] ?? [from, side];
    const own = line.slice(from + 1, to + 1).filter((node) => node.side === side);
    return side && next !== side && to - from > 1 ? [{ side, first: own[0], last: own[own.length - 1] }] : [];
  });
}
