// The board of the game in hand, with its toolbar and keys.

import { Board } from "./board.js";
import { byId, isTyping } from "./dom.js";
import { Game } from "./game.js";
import { LETTERS, NAME, owner, parse } from "./position.js";
import { enqueue, enqueueLocal, extend, onChange, state, update } from "./state.js";
import { caption } from "./captions.js";

/** @import { Node } from "./node.js" */
/** @import { State } from "./state.js" */
/** How a section takes moves: whether it takes one now, and what it does with the new node. */
/** @typedef {{takesMove: () => boolean, moved: (node: Node, signal: AbortSignal) => unknown}} MoveHandler */

export const board = new Board(byId("board"));

/** Settles when the board has finished showing the last move. */
export let settled = Promise.resolve();

/** @type {Record<string, MoveHandler>} By section. Any other takes every legal move. */
export const moveHandlers = {};

export const showsGame = () =>
  ["explore", "play", "review"].includes(state.view) || (state.view === "puzzles" && !!state.game.puzzle);

export const takesMove = () => showsGame() && (moveHandlers[state.view]?.takesMove() ?? true);

/** @param {number} pit */
const isLegal = (pit) => owner(pit) === state.node.mover && parse(state.node.position).cowries[pit] > 0;

/**
 * Sows the mover's pit of that name, in either case.
 * @param {string} name
 * @param {AbortSignal} signal
 */
export async function sowNow(name, signal) {
  const { game, node, view } = state;
  const letter = node.mover === "south" ? name.toLowerCase() : name.toUpperCase();
  if (!takesMove()) return;
  if (!isLegal(LETTERS.indexOf(letter))) throw new Error(`Pit ${letter} holds no cowrie.`);
  const next = await extend(game, node, letter, signal);
  if (state.node !== node || state.view !== view) return;
  if (moveHandlers[view]) await moveHandlers[view].moved(next, signal);
  else update({ node: next });
}

/**
 * The same, once earlier moves are made.
 * @param {string} name
 */
export const sow = (name) => enqueue((signal) => sowNow(name, signal));

/**
 * Runs `draw` now, or once the sowing is shown if it ends the game, so that no result is told early.
 * @param {() => void} draw
 */
export function afterSowing(draw) {
  const { node } = state;
  if (node.winner && board.element.classList.contains("sowing")) settled.then(() => state.node === node && draw());
  else draw();
}

/** @type {Record<string, (node: Node) => Node | undefined>} */
const JUMPS = {
  first: (node) => node.parent && state.game.root,
  undo: (node) => node.parent,
  redo: (node) => node.children[0],
  last: (node) => node.next?.end,
};

/** @param {(node: Node) => Node | undefined} to */
const jump = (to) => enqueueLocal(() => to(state.node) && update({ node: to(state.node) }));

/** @param {number} direction */
const sibling = (direction) => (/** @type {Node} */ node) =>
  node.parent?.children[node.parent.children.indexOf(node) + direction];

/** @param {State} previous */
function drawBoard(previous) {
  const { node, view, game } = state;
  const from = node.move ? LETTERS.indexOf(node.move) : undefined;
  if (from !== undefined && node.parent === previous.node && view === previous.view) {
    settled = board.sow(parse(previous.node.position), from, parse(node.position));
    byId("caption").textContent = `${NAME[node.side]} sows ${node.move}…`;
  } else if (node !== previous.node || view !== previous.view || !byId("caption").textContent) {
    board.show(parse(node.position), from);
  }
  afterSowing(() => (byId("caption").textContent = byId("spoken").textContent = caption(node, game.passed)));
  board.allow((pit) => takesMove() && isLegal(pit));
  // A second click on a pit is not a move for the other side.
  board.onPick = (pit) => enqueue((signal) => state.node === node && sowNow(LETTERS[pit], signal));
}

onChange((previous) => {
  board.element.classList.toggle("flipped", state.flipped);
  if (!showsGame()) return;
  drawBoard(previous);
  for (const [id, to] of Object.entries(JUMPS)) byId(id).setAttribute("aria-disabled", String(!to(state.node)));
});

for (const [id, to] of Object.entries(JUMPS)) byId(id).onclick = () => jump(to);
byId("flip").onclick = () => update({ flipped: !state.flipped }, "replaceState");
byId("new").onclick = () => update({ game: Game.begin(), view: state.view === "puzzles" ? "explore" : state.view });

/** @type {Record<string, () => void>} What each key does. */
export const keys = {
  home: () => jump(JUMPS.first),
  arrowleft: () => jump(JUMPS.undo),
  arrowright: () => jump(JUMPS.redo),
  end: () => jump(JUMPS.last),
  "[": () => jump(sibling(-1)),
  "]": () => jump(sibling(1)),
  x: () => byId("flip").click(),
};

addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || !showsGame()) return;
  const key = event.key.toLowerCase();
  if (/^[a-f]$/.test(key)) sow(key);
  else if (Object.hasOwn(keys, key)) keys[key]();
  else return;
  event.preventDefault();
});
