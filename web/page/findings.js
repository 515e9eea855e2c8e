// What a review has found: its summary, its turning points and its chart.

import { course } from "./charts.js";
import { button, byId, html, markCurrent, plural, refill, signed } from "./dom.js";
import { costText, finalMargin, reversed } from "./margins.js";
import { MARK } from "./node.js";
import { NAME } from "./position.js";
import { update } from "./state.js";
import { result } from "./captions.js";

/** @import { Check, Costs } from "../types.js" */
/** @import { Game } from "./game.js" */
/** @import { Margin } from "./margins.js" */
/** @import { Node } from "./node.js" */
/** @import { Side } from "./position.js" */
/** @typedef {{node: Node, kind: string, head: string, text: string}} Moment */

/**
 * The moves that there is most to learn from: blunders, likely ones, and the costliest.
 * @param {Game} game
 * @param {Check} check
 */
export const lessons = (game, check) =>
  game.main.filter(
    (node) =>
      node.grade?.verdict === "blunder" ||
      check.moves[node.ply - 1]?.likely_blunder ||
      check.costliest.includes(node.ply),
  );

/**
 * A mistake leads to the position before it, where the board shows the better moves.
 * @param {Game} game
 * @param {Check} check
 * @param {Node} node
 * @returns {Moment}
 */
function mistake(game, check, node) {
  const checked = check.moves[node.ply - 1];
  const verdict = node.isMistake ? (node.grade?.verdict ?? "unknown") : "unknown";
  const better = node.isMistake ? (node.grade?.better ?? []) : checked.cheaper.slice(0, 1);
  const guess = checked.suggested ? `${checked.suggested} looks better.` : "";
  const sentences = [
    verdict === "blunder" && "Blunder: it throws away a proved win.",
    verdict === "inaccuracy" && "Inaccuracy.",
    checked.likely_blunder && "Likely a blunder, but not proved.",
    (checked.cost_estimate ?? checked.cost_low) >= 1 && `It ${costText(checked)}.`,
    better[0] ? `Better was ${better.join(" or ")}.` : guess,
  ];
  const isGuess = !node.isMistake && checked.cost_low === 0;
  const head = game.named(node) + MARK[verdict];
  return {
    node: node.parent ?? node,
    kind: isGuess ? "guess" : verdict,
    head,
    text: sentences.filter(Boolean).join(" "),
  };
}

/**
 * The mistakes, and where each side is first proved to win, in order.
 * @param {Game} game
 * @param {Check} check
 */
function moments(game, check) {
  const line = game.main;
  const taught = lessons(game, check);
  const found = line
    .filter((node) => node.isMistake || taught.includes(node))
    .map((node) => mistake(game, check, node));
  for (const { side, first_ply, last_ply } of check.hidden_blunders) {
    const text = `${NAME[side]} throws a win away somewhere here. A longer search may find the move.`;
    const head = `${game.named(line[first_ply])} to ${game.named(line[last_ply])}`;
    found.push({ node: line[first_ply], kind: "blunder", head, text });
  }
  const forGood = check.won_for_good?.ply;
  let holder;
  for (const [ply, side] of check.proved_winners.entries()) {
    if (side && (ply === forGood || (side !== holder && !line[ply].isMistake))) {
      const text = `${NAME[side]} has a proved win${ply === forGood ? " from here on" : ""}.`;
      found.push({ node: line[ply], kind: "", head: ply ? game.named(line[ply]) : "Start", text });
    }
    holder = side ?? holder;
  }
  found.sort((a, b) => a.node.ply - b.node.ply);
  return found.map(({ node, kind, head, text }) => {
    const attributes = { class: kind, "data-key": `${node.id}${kind}` };
    const link = button(attributes, () => update({ node }), html("b", {}, head), ` ${text}`);
    return html("li", {}, link);
  });
}

/**
 * South's final margin with best play after each ply, and for the start that of its best move.
 * @param {Game} game
 * @param {Check} check
 * @returns {Margin[]}
 */
function margins(game, check) {
  const line = game.main;
  const forSouth = (/** @type {Side} */ side, /** @type {Margin} */ own) => (side === "south" ? own : reversed(own));
  const after = check.moves.map((move, at) => forSouth(move.side, finalMargin(line[at].position, move)));
  const [first] = check.moves;
  const net_low = first.net_low + first.cost_low;
  const net_high = first.net_high + first.cost_high;
  const guess = (first.net_estimate ?? first.net_low) + (first.cost_estimate ?? first.cost_low);
  const net = { net_low, net_high, net_estimate: net_low === net_high ? null : guess };
  return [forSouth(first.side, finalMargin(game.root.position, net)), ...after];
}

/**
 * @param {Game} game
 * @param {Check} check
 */
function chart(game, check) {
  const line = game.main;
  const plies = margins(game, check).map(({ low, high, value, isExact }, ply) => {
    const node = line[ply];
    const winner = check.proved_winners[ply];
    const proved = winner ? Math.max(0, winner === "south" ? low : -high) : 0;
    const mark = node.isMistake ? node.grade?.verdict : check.costliest.includes(ply) ? "costly" : "";
    const outlook = winner ? `${NAME[winner]} wins by ${isExact ? "" : "at least "}${proved}` : "not proved";
    const guess = !isExact && `South's margin ≈ ${signed(Math.round(value))}`;
    const title = `${ply ? game.named(node) : "Start"}: ${[outlook, guess, mark].filter(Boolean).join(", ")}`;
    return { key: node.id, margin: value, isExact, proved, kind: `${winner ?? ""} ${mark}`, title };
  });
  return course(plies, (ply) => update({ node: line[ply] }));
}

/** @param {Costs} costs */
function meanCost({ proved_moves, mean_proved, estimated_moves, mean_estimated }) {
  const proved = mean_proved !== null && `${mean_proved.toFixed(1)} (${proved_moves} proved)`;
  const guessed = mean_estimated !== null && `≈ ${mean_estimated.toFixed(1)} (${estimated_moves} guessed)`;
  return html("td", {}, html("span", {}, proved || ""), " ", html("span", { class: "guess" }, guessed || ""));
}

/**
 * @param {Game} game
 * @param {Check} check
 */
function summaryText(game, check) {
  const moves = game.main.slice(1);
  const count = (/** @type {string} */ verdict) =>
    moves.filter((move) => (move.grade?.verdict ?? "unknown") === verdict).length;
  const blunders = plural(count("blunder") + check.hidden_blunders.length, "blunder");
  const inaccuracies = plural(count("inaccuracy"), "inaccuracy", "inaccuracies");
  const isCopied = moves.some((move) => move.grade?.isCopied);
  const origin = isCopied ? " The grades are as the record has them; Review proves them again." : "";
  return `${blunders} and ${inaccuracies}; ${count("unknown")} of ${plural(moves.length, "move")} not judged.${origin}`;
}

/**
 * @param {Game} game
 * @param {Check} check
 * @param {Node} node the one on the board
 */
export function drawFindings(game, check, node) {
  const cause = game.tag("termination");
  const unfinished = cause ? `The game ended early: ${cause}` : "The game is unfinished";
  byId("graded-result").textContent =
    result(game.root.end) || (check.resigned ? `${NAME[check.resigned]} resigned` : unfinished);
  byId("graded-summary").textContent = summaryText(game, check);
  const rows = /** @type {Side[]} */ (["south", "north"]).map((side) =>
    html("tr", {}, html("th", { scope: "row" }, NAME[side]), meanCost(check.costs[side])),
  );
  refill(byId("costs"), ...rows);
  refill(byId("moments"), ...moments(game, check));
  refill(byId("course"), chart(game, check));
  markCurrent(byId("course").querySelectorAll("button"), node.isMain ? node.ply : -1);
}
