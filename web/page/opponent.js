// The engine's side of a match or a puzzle. It moves only at the tip, and only while the board shows that.

import { search, weakMove } from "./api.js";
import { settled } from "./game-board.js";
import { extend, redraw, state, update } from "./state.js";

/** @import { Game } from "./game.js" */
/** @import { Node } from "./node.js" */
/** @import { Entry } from "./state.js" */
/** How the engine chooses: at a level, or by a search of so many seconds. */
/** @typedef {{level: string} | {time: number, position_only: boolean}} Strength */

let thinking = new AbortController();
/** @type {Node | undefined} The position being thought about. */
let subject;
/** Why the engine could not move from there, if it could not. */
export let failure = "";

/** A puzzle goes on in its own section only, so that nothing played elsewhere counts for it. */
const match = () => (state.view === "puzzles" ? state.game.puzzle : state.game.match);

export const atTip = () => state.node === match()?.tip;

export const enginesTurn = () => atTip() && !state.node.winner && state.node.mover !== match()?.human;

/**
 * Makes a move the match's latest. What was played is the main line, and any earlier one stays as a variation.
 * @param {Node} node
 * @param {Entry} [entry]
 */
export function advance(node, entry) {
  const own = match();
  if (own) own.tip = node;
  node.promote();
  update({ node }, entry);
}

/**
 * @param {Game} game
 * @param {Node} node
 * @param {Strength} strength
 * @param {AbortSignal} signal
 */
async function choose({ reduced }, { position }, strength, signal) {
  if ("level" in strength) return (await weakMove(position, reduced, strength.level, signal)).move;
  return (await search(position, reduced, { ...strength, line: false }, signal)).moves[0].move;
}

/**
 * Starts or stops the engine, as the state requires.
 * @param {Strength | undefined} strength none if the section in view has no match
 */
export function think(strength) {
  const { game, node } = state;
  const wanted = strength && enginesTurn() ? node : undefined;
  if (wanted === subject) return;
  thinking.abort();
  subject = wanted;
  failure = "";
  if (!wanted || !strength) return;
  thinking = new AbortController();
  const { signal } = thinking;
  const reply = async () => {
    const [move] = await Promise.all([choose(game, node, strength, signal), settled]);
    signal.throwIfAborted();
    const next = await extend(game, node, move, signal);
    // The engine's move takes the place of the position it answers, so that Back leads to the player's turn.
    if (!signal.aborted) advance(next, "replaceState");
  };
  reply().catch((error) => {
    if (signal.aborted) return;
    failure = error.message;
    redraw();
  });
}

export function thinkAgain() {
  subject = undefined;
  redraw();
}
