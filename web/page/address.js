// The page's address for what it shows.

import { START } from "./position.js";

/** @import { Game } from "./game.js" */

/**
 * The query string that shows the cursor's line.
 * @param {{view: string, game: Game, flipped: boolean}} state
 */
export function address({ view, game, flipped }) {
  const { root, cursor, match, reduced } = game;
  const parts = {
    view: view !== "explore" && view,
    position: root.position !== START && root.position.replaceAll(" ", "+"),
    moves: cursor.end.letters,
    ply: cursor.children[0] && String(cursor.ply),
    side: view === "play" && match?.human,
    reduced: reduced && "1",
    flip: flipped && "1",
  };
  const given = Object.entries(parts).filter(([, value]) => value);
  return given.length ? `?${given.map((pair) => pair.join("=")).join("&")}` : "";
}
