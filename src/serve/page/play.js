// A game against the engine.

import { limits, search } from "./api.js";
import { byId, report, typed } from "./dom.js";
import { current, onChange, play, state, update } from "./game.js";
import { NAME } from "./position.js";
import { engineToMove, result, settled } from "./stage.js";

/** @import { Side } from "./position.js" */

const SIDES = /** @type {Side[]} */ (["south", "north"]);

let thinking = new AbortController();

/** @param {AbortSignal} signal */
async function reply(signal) {
  const time = Math.min(Number(typed("play-time", HTMLSelectElement).value), (await limits()).max_time);
  const [answer] = await Promise.all([search(current().position, state.reduced, time, signal), settled]);
  // The engine's move takes the place of the position it answers, so that the back button leads to the player's turn.
  if (!signal.aborted) await play(answer.moves[0].move, 1, "replaceState");
}

/**
 * @param {boolean} waits whether the engine holds back its move
 * @returns {[string, string]} a headline and a line below it
 */
function status(waits) {
  const { winner } = current();
  if (!state.human) return ["Choose your side", "The game starts from the position on the board."];
  if (winner) return [winner === state.human ? "You win" : "The engine wins", `${result(current())}.`];
  if (waits) return ["The engine's turn", "Redo to follow the game, or let the engine play on from here."];
  const sides = `You are ${NAME[state.human]}.`;
  return engineToMove() ? ["The engine is thinking…", sides] : ["Your move", `${sides} Pick a pit with a cowrie.`];
}

/** @param {boolean} invited whether the engine may move even if that replaces later moves */
function act(invited) {
  thinking.abort();
  if (state.view !== "play") return;
  const waits = engineToMove() && !invited && state.ply < state.steps.length - 1;
  [byId("play-state").textContent, byId("play-detail").textContent] = status(waits);
  for (const side of SIDES) byId(`play-${side}`).setAttribute("aria-pressed", String(side === state.human));
  byId("play-retry").hidden = !waits;
  if (waits || !engineToMove()) return;
  const { signal } = (thinking = new AbortController());
  reply(signal).catch((error) => {
    if (signal.aborted) return;
    report("problem", error);
    byId("play-state").textContent = "The engine could not move";
    byId("play-retry").hidden = false;
  });
}

onChange((previous) => act(state.ply === previous.ply + 1));
byId("play-retry").onclick = () => {
  report("problem");
  act(true);
};
for (const human of SIDES) {
  byId(`play-${human}`).onclick = () =>
    update({ human, flipped: human === "north", steps: state.steps.slice(0, state.ply + 1) });
}
