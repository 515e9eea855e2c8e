// The engine's side of a match. It moves only at the match's tip, and only while the board shows that.

import { limits, search } from "./api.js";
import { report } from "./dom.js";
import { settled } from "./game-board.js";
import { extend, state, update } from "./state.js";

/** @import { Node } from "./game.js" */
/** @import { Entry } from "./state.js" */

let thinking = new AbortController();
/** @type {Node | undefined} The position being thought about. */
let subject;

export const atTip = () => state.node === state.game.match?.tip;

export const enginesTurn = () => atTip() && !state.node.winner && state.node.mover !== state.game.match?.human;

/**
 * Makes a move the match's latest. What was played is the main line, and any earlier one stays as a variation.
 * @param {Node} node
 * @param {Entry} [entry]
 */
export function advance(node, entry) {
  if (state.game.match) state.game.match.tip = node;
  node.promote();
  update({ node }, entry);
}

/**
 * Starts or stops the engine, as the state requires.
 * @param {{time: number, positionOnly: boolean} | undefined} task none if the section in view has no match
 * @param {() => void} failed
 */
export function think(task, failed) {
  const { game, node } = state;
  const wanted = task && enginesTurn() ? node : undefined;
  if (wanted === subject) return;
  thinking.abort();
  subject = wanted;
  if (!wanted || !task) return;
  const { signal } = (thinking = new AbortController());
  const reply = async () => {
    const fields = {
      time: Math.min(task.time, (await limits()).max_time),
      position_only: task.positionOnly,
      line: false,
    };
    const [answer] = await Promise.all([search(node.position, game.reduced, fields, signal), settled]);
    const next = signal.aborted ? undefined : await extend(game, node, answer.moves[0].move);
    // The engine's move takes the place of the position it answers, so that Back leads to the player's turn.
    if (next && !signal.aborted) advance(next, "replaceState");
  };
  reply().catch((error) => {
    if (signal.aborted) return;
    subject = undefined;
    report("problem", error);
    failed();
  });
}
