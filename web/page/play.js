// A game against the engine.

import { byId, plural, typed } from "./dom.js";
import { Game } from "./game.js";
import { advance, atTip, enginesTurn, think } from "./opponent.js";
import { NAME } from "./position.js";
import { afterSowing, moveHandlers } from "./game-board.js";
import { onChange, savedGames, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./captions.js";

/** @import { Side } from "./position.js" */

const SIDES = /** @type {Side[]} */ (["south", "north"]);
/** The budget for a puzzle's defence. Its proof is at hand, so this is seldom used up. */
const DEFENCE = { time: 5, positionOnly: true };

const time = setting(typed("play-time", HTMLSelectElement));

/** The latest game against the engine that is not over, if it is not the one in hand. */
const unfinished = () =>
  state.game.match && !state.game.match.puzzle
    ? undefined
    : savedGames.all.find(({ match }) => match && !match.puzzle && !match.tip.winner && match.tip.move);

/** @returns {[string, string]} a headline and a line below it */
function status() {
  const { node, game } = state;
  if (!game.match) {
    return node.winner
      ? [result(node), "Start a new game."]
      : ["Choose your side", "You play from the position on the board."];
  }
  const { human } = game.match;
  if (!atTip())
    return ["Looking back", "Nothing changes while you browse. The game stays as a variation if you play from here."];
  if (node.winner) return [node.winner === human ? "You win" : "The engine wins", `${result(node)}.`];
  const passed = "You have no cowrie, so you pass and the engine moves again.";
  if (enginesTurn())
    return ["The engine is thinking…", node.move && node.side !== human ? passed : `You are ${NAME[human]}.`];
  const replies = node.path
    .slice(1)
    .reverse()
    .findIndex((earlier) => earlier.side === human);
  const passes = replies > 1 ? `You had no cowrie, and passed ${plural(replies - 1, "time")}. ` : "";
  return ["Your move", `${passes}You are ${NAME[human]}. Pick a pit with a cowrie.`];
}

/**
 * @param {Game} game
 * @param {Side} human
 */
function start(game, human) {
  game.match = { human, tip: game.cursor };
  update({ game, flipped: human === "north" });
}

function failed() {
  byId("play-state").textContent = "The engine could not move";
  byId("play-retry").hidden = false;
}

function draw() {
  const { game, node } = state;
  [byId("play-state").textContent, byId("play-detail").textContent] = status();
  byId("play-here").hidden = !!node.winner || (atTip() && !game.isBlank && !!node.move);
  for (const side of SIDES) {
    byId(`play-${side}`).textContent = `Play ${NAME[side]}${game.root.children[0] ? " from here" : ""}`;
    byId(`play-${side}`).setAttribute("aria-pressed", String(atTip() && side === game.match?.human));
  }
  byId("play-new").hidden = !game.root.children[0] && !node.winner;
  byId("play-return").hidden = game.match && !game.match.puzzle ? atTip() : !unfinished();
  byId("play-review").hidden = !(atTip() && node.winner);
  byId("play-retry").hidden = true;
}

moveHandlers.play = {
  takesMove: () => !state.node.winner && (!state.game.match || (atTip() && !enginesTurn())),
  moved(node) {
    state.game.match ??= { human: node.side, tip: node };
    advance(node);
  },
};

onChange(() => {
  const { view, game } = state;
  const inPlay = view === "play" ? { time: Number(time.value), positionOnly: false } : undefined;
  think(view === "puzzles" && game.match?.puzzle ? DEFENCE : inPlay, failed);
  if (view === "play") afterSowing(draw);
});

for (const side of SIDES) {
  byId(`play-${side}`).onclick = () => start(state.game, side);
  byId(`new-${side}`).onclick = () => start(new Game(), side);
}
byId("play-retry").onclick = () => update({}, "replaceState");
byId("play-return").onclick = () => {
  const game = unfinished() ?? state.game;
  update({ game, node: game.match?.tip ?? game.cursor, flipped: game.match?.human === "north" });
};
