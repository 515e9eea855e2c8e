// The board of the game in hand, with its toolbar, keys and move history.

import { Board } from "./board.js";
import { button, byId, html, markCurrent, plural, refill, typed } from "./dom.js";
import { attempt, current, load, onChange, play, state, update } from "./game.js";
import { LETTERS, NAME, STORE, captureNote, opponent, owner, parse } from "./position.js";

/** @import { Step } from "./api.js" */
/** @import { State } from "./game.js" */

export const board = new Board(byId("board"));

/** Settles when the board has finished showing the last move. */
export let settled = Promise.resolve();

export const showsGame = () => ["explore", "play", "review"].includes(state.view);

/** @param {Step} step */
const enginesTurn = (step) =>
  state.view === "play" && !!state.human && !step.winner && parse(step.position).mover !== state.human;

export const engineToMove = () => enginesTurn(current());

/** @param {number} pit */
function playable(pit) {
  const { cowries, mover } = parse(current().position);
  return owner(pit) === mover && cowries[pit] > 0 && !engineToMove() && !(state.view === "play" && current().winner);
}

/** @param {string} letter */
export function sow(letter) {
  if (playable(LETTERS.indexOf(letter))) attempt(play(letter));
}

/**
 * The result of a decided game, such as "South has won, 31–8".
 * @param {Pick<Step, "position" | "winner">} step
 */
export function result({ position, winner }) {
  if (!winner) return "";
  const [won, lost] = [winner, opponent(winner)].map((side) => parse(position).seeds[STORE[side]]);
  return `${NAME[winner]} has won${won === lost ? " the tie-break" : ""}, ${won}–${lost}`;
}

/**
 * The moves of a line, each a button.
 * @param {{move: string, won?: number, given?: number}[]} moves
 * @param {(count: number) => unknown} pick is told how many moves lead up to and include the one picked
 */
export const sequence = (moves, pick) =>
  moves.map(({ move, won = 0, given = 0 }, index) => {
    const note = captureNote({ won, given });
    const look = { class: owner(LETTERS.indexOf(move)), title: `Ply ${index + 1}` };
    return html(
      "li",
      {},
      button(look, () => pick(index + 1), move, note && html("small", {}, note)),
    );
  });

function caption() {
  const { move, won, given, position, winner } = current();
  const { mover } = parse(position);
  const sower = owner(LETTERS.indexOf(move));
  const gains = [won && `won ${plural(won, "seed")}`, given && `gave away ${plural(given, "seed")}`].filter(Boolean);
  const passed = !winner && (move ? sower === mover : state.passed);
  return [
    move && `${NAME[sower]} sowed ${[move, ...gains].join(", ")}.`,
    passed && `${NAME[opponent(mover)]} has no cowrie and passes.`,
    winner ? `${result(current())}.` : `${NAME[mover]} to move.`,
  ].filter(Boolean);
}

/** @param {State} previous */
function drawBoard(previous) {
  const { steps, ply } = state;
  const [was, step] = [previous.steps[previous.ply], current()];
  const from = step.move ? LETTERS.indexOf(step.move) : undefined;
  if (from !== undefined && ply === previous.ply + 1 && steps[ply - 1].position === was.position) {
    settled = board.sow(parse(was.position), from, parse(step.position));
  } else if (step !== was || previous.view !== state.view || previous === state) {
    board.show(parse(step.position), from);
  }
  board.allow(playable);
  board.onPick = (pit) => sow(LETTERS[pit]);
}

/**
 * The ply that undo or redo leads to. Against the engine they pass over its turns.
 * @param {1 | -1} direction
 */
function neighbour(direction) {
  let ply = state.ply + direction;
  while (state.steps[ply] && state.steps[ply + 1] && enginesTurn(state.steps[ply])) ply += direction;
  return state.steps[ply] ? ply : state.ply;
}

/** @type {Record<string, () => number>} */
const JUMPS = {
  first: () => 0,
  undo: () => neighbour(-1),
  redo: () => neighbour(1),
  last: () => state.steps.length - 1,
};

onChange((previous) => {
  board.element.classList.toggle("flipped", state.flipped);
  if (!showsGame()) return;
  drawBoard(previous);
  byId("caption").textContent = byId("spoken").textContent = caption().join(" ");
  typed("position", HTMLInputElement).value = current().position;
  for (const [id, ply] of Object.entries(JUMPS)) byId(id).setAttribute("aria-disabled", String(ply() === state.ply));
  byId("played").hidden = state.steps.length === 1;
  refill(byId("history"), ...sequence(state.steps.slice(1), (ply) => update({ ply })));
  markCurrent(byId("history").querySelectorAll("button"), state.ply - 1);
});

for (const [id, ply] of Object.entries(JUMPS)) byId(id).onclick = () => ply() !== state.ply && update({ ply: ply() });
byId("flip").onclick = () => update({ flipped: !state.flipped }, "replaceState");
byId("new").onclick = () => attempt(load("start", "", { reduced: false }));
byId("position-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(load(typed("position", HTMLInputElement).value, ""));
};

/** @type {Record<string, string>} */
const KEYS = {
  home: "#first",
  arrowleft: "#undo",
  arrowright: "#redo",
  end: "#last",
  x: "#flip",
  p: "#analysis:not([hidden], [aria-busy]) #moves button",
};

addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !showsGame()) return;
  const key = event.key.toLowerCase();
  if (/^[a-f]$/.test(key)) sow(parse(current().position).mover === "south" ? key : key.toUpperCase());
  else if (key in KEYS) /** @type {HTMLElement | null} */ (document.querySelector(KEYS[key]))?.click();
  else return;
  event.preventDefault();
});
