// A game as text: a record and a link. The server writes records, as it reads them.

import { address } from "./address.js";
import { write } from "./api.js";

/** @import { Game, Node } from "./game.js" */

/**
 * The whole game, with its variations, its comments and the marks of its mistakes.
 * @param {Game} game
 */
export const record = (game) => write(game.tree, game.reduced);

/**
 * What follows the page's name in a link to the whole game. A bare line of moves needs no more than its address.
 * @param {Game} game
 * @param {boolean} flipped
 */
export async function link(game, flipped) {
  const hasMore = (/** @type {Node} */ node) =>
    node.children[1] || node.comments[0] || node.mark || node.glyphs[0] || node.isMistake;
  const isBare = !game.title && !game.tags[0] && game.firstNumber === 1 && !game.main.some(hasMore);
  const query = address({ view: "explore", game, flipped });
  if (isBare) return query;
  const oneLine = (await record(game)).trim().replaceAll("\n", " ");
  return `${query}#${new URLSearchParams({ record: oneLine })}`;
}
