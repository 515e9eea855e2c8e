// The page's address for what it shows, and the link to a whole game.

import { write } from "./api.js";
import { START } from "./position.js";
import { toTree } from "./record.js";

/** @import { Game } from "./game.js" */
/** @import { Node } from "./node.js" */

/**
 * The query string that shows the cursor's line, or in Puzzles the puzzle.
 * @param {{view: string, game: Game, flipped: boolean}} state
 */
export function address({ view, game, flipped }) {
  const { root, cursor, match, reduced } = game;
  const puzzle = view === "puzzles" && game.puzzle?.level;
  const parts = {
    view: view !== "explore" && view,
    position: root.position !== START && root.position.replaceAll(" ", "+"),
    puzzle,
    moves: !puzzle && cursor.end.letters,
    ply: !puzzle && cursor.next && String(cursor.ply),
    side: view === "play" && match?.human,
    reduced: reduced && "1",
    flip: flipped && "1",
  };
  const given = Object.entries(parts).filter(([, value]) => value);
  return given.length ? `?${given.map((pair) => pair.join("=")).join("&")}` : "";
}

/**
 * The whole game, with its variations, its comments and its grades.
 * @param {Game} game
 */
export const record = (game) => write(toTree(game), game.reduced);

/** @param {Node} node */
const isBareMove = ({ children, next, preface, comments, mark, glyphs, grade, ending }) =>
  children.length === (next ? 1 : 0) && ![preface[0], comments[0], mark, glyphs[0], grade, ending[0]].some(Boolean);

/**
 * What follows the page's name in a link to the whole game. A bare line of moves needs no more than its address.
 * @param {{view: string, game: Game, flipped: boolean}} state
 */
export async function link({ view, game, flipped }) {
  if (view === "puzzles") return address({ view, game, flipped });
  const query = address({ view: view === "review" ? view : "explore", game, flipped });
  if (!game.title && !game.tags[0] && game.firstNumber === 1 && game.main.every(isBareMove)) return query;
  const oneLine = (await record(game)).trim().replaceAll("\n", " ");
  return `${query}#${new URLSearchParams({ record: oneLine })}`;
}
