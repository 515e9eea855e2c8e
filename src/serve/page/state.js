// The game on the board, and the address that describes it.

import { replay } from "./api.js";
import { report } from "./dom.js";
import { START } from "./position.js";

/** @import { Step } from "./api.js" */
/** @import { Side } from "./position.js" */
/**
 * @typedef {object} State
 * @property {string} view
 * @property {Step[]} steps the first position, then one for each move
 * @property {number} ply the step on the board
 * @property {boolean} passed whether the turn was handed over on reading the first position
 * @property {boolean} reduced whether the game may have fewer pieces
 * @property {boolean} flipped
 * @property {Side | undefined} human the side played against the engine
 */

const VIEWS = ["explore", "play", "review", "edit", "tables", "rules"];

/** @type {Readonly<State>} */
export let state = {
  view: "explore",
  steps: [{ move: "", position: START, won: 0, given: 0, winner: null }],
  ply: 0,
  passed: false,
  reduced: false,
  flipped: false,
  human: undefined,
};

/** @type {((previous: State) => void)[]} */
const listeners = [];
/** Counts changes, so that a slow reply cannot undo a later one. */
let changes = 0;

/** @param {(previous: State) => void} listener */
export const onChange = (listener) => listeners.push(listener);

export const current = () => state.steps[state.ply];

/** @param {{move: string}[]} steps */
export const letters = (steps) => steps.map((step) => step.move).join("");

/** @param {State} state */
function address({ view, steps, ply, reduced, flipped, human }) {
  const parts = {
    view: view !== "explore" && view,
    position: steps[0].position !== START && steps[0].position.replaceAll(" ", "+"),
    moves: letters(steps),
    ply: ply < steps.length - 1 && String(ply),
    side: view === "play" && human,
    reduced: reduced && "1",
    flip: flipped && "1",
  };
  const given = Object.entries(parts).filter(([, value]) => value);
  return location.pathname + (given.length ? `?${given.map((pair) => pair.join("=")).join("&")}` : "");
}

/**
 * @param {Partial<State>} change
 * @param {"pushState" | "replaceState"} record whether the back button should undo the change
 */
export function update(change, record = "pushState") {
  const previous = state;
  state = { ...state, ...change };
  changes += 1;
  report("problem");
  try {
    if (address(state) !== location.pathname + location.search) history[record](null, "", address(state));
  } catch {
    // Some browsers refuse a burst of history entries, as from a key held down. The next change catches up.
  }
  for (const listener of listeners) listener(previous);
}

/**
 * Puts another game on the board, at its end unless `change` has a ply. Rejects if the server refuses it.
 * @param {string} position
 * @param {string} moves
 * @param {Partial<State>} change
 * @param {"pushState" | "replaceState"} [record]
 */
export async function load(position, moves, change = {}, record = undefined) {
  const ticket = (changes += 1);
  const { steps, passed } = await replay(position, moves, change.reduced ?? state.reduced);
  const ply = Math.min(change.ply ?? Infinity, steps.length - 1);
  if (ticket === changes) update({ ...change, steps, passed, ply }, record);
}

/**
 * Continues from the position on the board with `moves`, and shows the position after `shown` of them.
 * Later moves stay for redo if they begin the same way.
 * @param {string} moves
 * @param {number} shown
 * @param {"pushState" | "replaceState"} [record]
 */
export async function play(moves, shown = moves.length, record = undefined) {
  const { steps, ply } = state;
  if (letters(steps.slice(ply + 1)).startsWith(moves)) return update({ ply: ply + shown }, record);
  const added = await replay(current().position, moves, state.reduced);
  if (state.steps !== steps || state.ply !== ply) return;
  update({ steps: [...steps.slice(0, ply + 1), ...added.steps.slice(1)], ply: ply + shown }, record);
}

/**
 * Shows what an address describes.
 * @param {string} search
 * @param {"pushState" | "replaceState"} record
 */
export function visit(search, record) {
  const given = new URLSearchParams(search);
  const ply = given.get("ply") ?? "";
  const change = {
    view: VIEWS.find((view) => view === given.get("view")) ?? "explore",
    ply: /^\d+$/.test(ply) ? Number(ply) : undefined,
    human: /** @type {Side[]} */ (["south", "north"]).find((side) => side === given.get("side")),
    reduced: given.get("reduced") === "1",
    flipped: given.get("flip") === "1",
  };
  return load(given.get("position") ?? "start", given.get("moves") ?? "", change, record);
}

/**
 * Shows the page without touching its address, so that a mistyped one can be mended.
 * @param {unknown} error
 */
export function refuseAddress(error) {
  for (const listener of listeners) listener(state);
  report("problem", `This address cannot be shown: ${error instanceof Error ? error.message : error}`);
}

/**
 * Shows why an action failed, if it does.
 * @param {Promise<unknown>} action
 */
export const attempt = (action) => action.catch((error) => report("problem", error));
