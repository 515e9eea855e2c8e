// A game as text: a record, an address and a link. The server reads records; this only writes them.

import { START, captureNote } from "./position.js";

/** @import { Game, Node } from "./game.js" */
/** @import { Verdict } from "./api.js" */

/** @type {Record<Verdict, string>} */
export const MARK = { optimal: "★", sound: "✓", inaccuracy: "?!", blunder: "??", unknown: "" };

/** @param {Node} node */
export const isMistake = ({ grade }) => grade?.verdict === "blunder" || grade?.verdict === "inaccuracy";

/** @param {string} text */
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

/** @param {Node} node */
const comments = (node) => node.comments.map((text) => `{${oneLine(text).replaceAll("{", "(").replaceAll("}", ")")}}`);

/**
 * The line that begins with `first`. The other moves that could be made in its place are the caller's to write.
 * @param {Game} game
 * @param {Node} first
 * @returns {string}
 */
function movetext(game, first) {
  const words = [];
  for (let node = first, isApart = true; node; node = node.children[0]) {
    const number =
      isApart || node.offset !== node.parent?.offset ? game.named(node).slice(0, -1).replace("…", "...") : "";
    const mark = node.mark || (node.grade && isMistake(node) ? MARK[node.grade.verdict] : "");
    const others = node.parent?.children[0] === node ? node.parent.children.slice(1) : [];
    words.push(number + node.move + mark, ...node.glyphs, captureNote(node).replace("−", "-"), ...comments(node));
    words.push(...others.map((other) => `(${movetext(game, other)})`));
    isApart = others.length > 0;
  }
  return words.filter(Boolean).join(" ");
}

/**
 * The whole game, with its variations, its comments and the marks of its mistakes.
 * @param {Game} game
 * @param {string} between parts the tags
 */
export function record(game, between = "\n") {
  const { root, title } = game;
  const tags = [...(title && !game.tag("event") ? [["Event", title]] : []), ...game.tags, ["Position", root.position]];
  const lines = tags.map(([name, value]) => `[${name} "${oneLine(value).replace(/["\\]/g, "\\$&")}"]`);
  const moves = [...comments(root), root.children[0] && movetext(game, root.children[0]), "*"].filter(Boolean);
  return [...lines, moves.slice(0, game.tag("result") ? -1 : undefined).join(" ")].join(between).trim();
}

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

/**
 * What follows the page's name in a link to the whole game. A bare line of moves needs no more than its address.
 * @param {Game} game
 * @param {boolean} flipped
 */
export function link(game, flipped) {
  const hasMore = (/** @type {Node} */ node) =>
    node.children[1] || node.comments[0] || node.mark || node.glyphs[0] || isMistake(node);
  const isBare = !game.title && !game.tags[0] && game.firstNumber === 1 && !game.main.some(hasMore);
  return (
    address({ view: "explore", game, flipped }) +
    (isBare ? "" : `#${new URLSearchParams({ record: record(game, " ") })}`)
  );
}
