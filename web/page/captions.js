// What happened on the board, in words.

import { plural } from "./dom.js";
import { NAME, STORE, opponent, parse, sum } from "./position.js";

/** @import { Game } from "./game.js" */
/** @import { Node } from "./node.js" */

/**
 * The result of a decided game, such as "South has won, 31–8".
 * @param {Pick<Node, "position" | "winner">} node
 */
export function result({ position, winner }) {
  if (!winner) return "";
  const [won, lost] = [winner, opponent(winner)].map((side) => parse(position).seeds[STORE[side]]);
  return `${NAME[winner]} has won${won === lost ? " the tie-break" : ""}, ${won}–${lost}`;
}

/**
 * Why the game goes on with no seed left, or how that ended.
 * @param {Node} node
 */
function tieBreak({ position, winner }) {
  const { seeds } = parse(position);
  if (sum(seeds.slice(0, 12)) > 0 || seeds[STORE.south] !== seeds[STORE.north]) return "";
  if (winner) return `${NAME[opponent(winner)]} has no cowrie to sow.`;
  return "The stores are level and no seed is left, so the tie-break decides: whoever has no cowrie on their turn loses.";
}

/**
 * @param {Node} node
 * @param {boolean} passed whether the turn was handed over before the first move
 */
export function caption(node, passed) {
  const { move, won, given, winner, side, mover } = node;
  const gains = [won && `won ${plural(won, "seed")}`, given && `gave away ${plural(given, "seed")}`].filter(Boolean);
  const sentences = [
    move && `${NAME[side]} sowed ${[move, ...gains].join(", ")}.`,
    !winner && (move ? side === mover : passed) && `${NAME[opponent(mover)]} has no cowrie and passes.`,
    tieBreak(node),
    winner ? `${result(node)}.` : `${NAME[mover]} to move.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * A game's name in a list.
 * @param {Game} game
 */
export function title(game) {
  const [south, north, date] = ["south", "north", "date"].map((name) => game.tag(name));
  const players = south && north && `${south} – ${north}${date ? `, ${date}` : ""}`;
  const given = [players, game.tag("event") || game.title].filter(Boolean).join(" · ");
  const played = game.puzzle ? "Puzzle" : game.match && `You as ${NAME[game.match.human]}`;
  const opening = game.main.slice(1, 7).map((node) => node.move);
  const name = given || played || opening.join(" ") || "A position";
  return `${name.slice(0, 120)} · ${plural(game.root.end.ply, "ply", "plies")}`;
}
