// A game against the engine.

import { measure } from "./api.js";
import { byId, plural, typed } from "./dom.js";
import { Game } from "./game.js";
import { advance, atTip, enginesTurn, failure, think, thinkAgain } from "./opponent.js";
import { NAME, opponent } from "./position.js";
import { afterSowing, board, moveHandlers } from "./game-board.js";
import { attempt, changed, onChange, savedGames, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./captions.js";

/** @import { Move } from "./api.js" */
/** @import { Side } from "./position.js" */
/** @typedef {{headline: string, detail: string}} Status */

const SIDES = /** @type {Side[]} */ (["south", "north"]);
/** The budget for a puzzle's defence. Its proof is at hand, so this is seldom used up. */
const DEFENCE = { time: 5, position_only: true };
const HINT_SECONDS = 1;
/** The names that the page gives the players, and may change again. */
const OWN_NAME = /^(You|kauri( level \d)?)$/;

const level = setting(typed("play-level", HTMLSelectElement));
const time = setting(typed("play-time", HTMLSelectElement));
let hinting = new AbortController();

const isWeak = () => level.value !== "best";

/** The latest game against the engine that is not over, if the one in hand is none. */
const unfinished = () =>
  state.game.match ? undefined : savedGames.all.find(({ match }) => match && !match.tip.winner && match.tip.move);

/** The player's last move in the match. */
function lastOwnMove() {
  const { match } = state.game;
  return match?.tip.path.findLast((node) => node.move && node.side === match.human);
}

/** @returns {Status} */
function status() {
  const { node, game } = state;
  if (!game.match && node.winner) return { headline: result(node), detail: "Start a new game." };
  if (!game.match) return { headline: "Choose your side", detail: "You play from the position on the board." };
  const { human } = game.match;
  if (!atTip()) {
    const detail = "Nothing changes while you browse. The game stays as a variation if you play from here.";
    return { headline: "Looking back", detail };
  }
  if (node.winner)
    return { headline: node.winner === human ? "You win" : "The engine wins", detail: `${result(node)}.` };
  if (failure) return { headline: "The engine could not move", detail: `Error: ${failure}` };
  const you = `You are ${NAME[human]}.`;
  if (enginesTurn()) {
    const hasPassed = node.move && node.side !== human;
    const detail = hasPassed ? "You have no cowrie, so you pass and the engine moves again." : you;
    return { headline: "The engine is thinking…", detail };
  }
  const replies = node.ply - (lastOwnMove()?.ply ?? node.ply);
  const passes = replies > 1 ? `You had no cowrie, and passed ${plural(replies - 1, "time")}. ` : "";
  return { headline: "Your move", detail: `${passes}${you} Pick a pit with a cowrie.` };
}

/**
 * Names the players of a match, unless a person has.
 * @param {Game} game
 */
function namePlayers(game) {
  if (!game.match) return;
  const { human } = game.match;
  const isOwn = (/** @type {Side} */ side) => OWN_NAME.test(game.tag(side) ?? "You");
  if (isOwn(human)) game.setTag(NAME[human], "You");
  if (isOwn(opponent(human))) game.setTag(NAME[opponent(human)], isWeak() ? `kauri level ${level.value}` : "kauri");
}

/**
 * @param {Game} game
 * @param {Side} human
 */
function start(game, human) {
  game.match = { human, tip: game.cursor };
  namePlayers(game);
  update({ game, flipped: human === "north" });
}

/** Goes back to before the player's last move. What is taken back stays in the game, as a variation. */
function takeBack() {
  const { match } = state.game;
  const before = lastOwnMove()?.parent;
  if (!match || !before) return;
  match.tip = before;
  update({ node: before });
}

/** @param {Move[]} moves best first */
function hintText([best, ...others]) {
  if (best.outcome === "win") return `Try ${best.move}: it is proved to win.`;
  if (best.outcome === "unknown") return `Try ${best.move}: it looks best, though that is a guess.`;
  const isLeast = others.length > 0 && best.cost_high === 0;
  return `Every move loses to perfect play. Try ${best.move}${isLeast ? ": none loses by less" : ""}.`;
}

async function hint() {
  const { game, node } = state;
  hinting.abort();
  hinting = new AbortController();
  byId("hint-text").textContent = "Looking for a good move…";
  const search = measure(node.position, game.reduced, { time: HINT_SECONDS, line: false }, hinting.signal);
  const { moves } = await search.finally(() => (byId("hint-text").textContent = ""));
  byId("hint-text").textContent = hintText(moves);
  board.pointAt(moves[0].move);
}

function draw() {
  const { game, node } = state;
  const { headline, detail } = status();
  byId("play-state").textContent = headline;
  byId("play-detail").textContent = detail;
  byId("play-here").hidden = !!node.winner || (atTip() && !!node.move);
  for (const side of SIDES) {
    byId(`play-${side}`).textContent = `Play ${NAME[side]}${game.root.children[0] ? " from here" : ""}`;
    byId(`play-${side}`).setAttribute("aria-pressed", String(atTip() && side === game.match?.human));
  }
  byId("play-new").hidden = !game.root.children[0] && !node.winner;
  byId("play-return").hidden = game.match ? atTip() : !unfinished();
  byId("play-review").hidden = !(atTip() && node.winner);
  byId("play-retry").hidden = !failure;
  byId("take-back").hidden = !atTip() || !lastOwnMove();
  byId("hint").hidden = !moveHandlers.play.takesMove();
  byId("play-time-row").hidden = isWeak();
}

moveHandlers.play = {
  takesMove: () => !state.node.winner && (!state.game.match || (atTip() && !enginesTurn())),
  moved(node) {
    state.game.match ??= { human: node.side, tip: node };
    namePlayers(state.game);
    advance(node);
  },
};

onChange((previous) => {
  const { view, node } = state;
  const inPlay = isWeak() ? { level: level.value } : { time: Number(time.value), position_only: false };
  think({ play: inPlay, puzzles: DEFENCE }[view]);
  if (node !== previous.node || view !== previous.view) {
    hinting.abort();
    byId("hint-text").textContent = "";
  }
  if (view === "play") afterSowing(draw);
});

for (const side of SIDES) {
  byId(`play-${side}`).onclick = () => start(state.game, side);
  byId(`new-${side}`).onclick = () => start(Game.begin(), side);
}
level.onchange = () => {
  if (!state.game.match?.tip.winner) namePlayers(state.game);
  changed(state.game);
};
byId("hint").onclick = () => attempt(hint());
byId("take-back").onclick = takeBack;
byId("play-retry").onclick = thinkAgain;
byId("play-return").onclick = () => {
  const game = unfinished() ?? state.game;
  update({ game, node: game.match?.tip ?? game.cursor, flipped: game.match?.human === "north" });
};
