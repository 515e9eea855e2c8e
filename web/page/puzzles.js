// Puzzles: one move wins; find it, and play the win out against the best defence.

import { limits, puzzle, search } from "./api.js";
import { byId, plural, report, typed } from "./dom.js";
import { advance, atTip, enginesTurn } from "./opponent.js";
import { NAME, opponent } from "./position.js";
import { afterSowing, moveHandlers } from "./game-board.js";
import { attempt, changed, extend, newGame, onChange, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./captions.js";

/** @import { Game, Node } from "./game.js" */

const JUDGING_SECONDS = 5;
/** A refutation is shown this far. */
const REFUTATION_PLIES = 12;

const level = setting(typed("level", HTMLSelectElement));
/** @type {Node | undefined} The try that is being judged. */
let judged;

/**
 * @param {Game} game
 * @param {Node} node
 */
async function prove(game, node) {
  const time = Math.min(JUDGING_SECONDS, (await limits()).max_time);
  return search(node.position, game.reduced, { time, position_only: true }, new AbortController().signal);
}

/**
 * Goes on if the try keeps the win, and else adds its refutation to the game.
 * @param {Node} node
 */
async function judge(node) {
  const { game } = state;
  judged = node;
  update({ node });
  const { outcome, to_move, line } = await prove(game, node).finally(() => (judged = undefined));
  if (outcome !== "unknown" && (outcome === "win") === (to_move === node.side)) {
    node.grade = { verdict: "sound", before: "win", after: "win", better: [], time: JUDGING_SECONDS };
    return state.node === node ? advance(node, "replaceState") : changed(game);
  }
  const isLost = outcome !== "unknown";
  node.grade = {
    verdict: isLost ? "blunder" : "unknown",
    before: "win",
    after: isLost ? "loss" : "unknown",
    better: [],
    time: 0,
  };
  await extend(game, node, line.slice(0, REFUTATION_PLIES).join(""));
  changed(game);
}

/** @returns {[string, string]} a headline and a line below it */
function status() {
  const { game, node } = state;
  if (!game.match?.puzzle)
    return ["One move wins; find it", "Every puzzle is proved: one move wins, and all others lose."];
  const { human, tip } = game.match;
  const other = NAME[opponent(human)];
  const wrong = node.path.find((each) => each.parent === tip && each.grade?.verdict !== "sound");
  if (node === judged) return ["Checking…", ""];
  if (wrong?.grade?.verdict === "blunder") {
    const line = wrong.end.path.slice(wrong.ply + 1).map((each) => each.move);
    const refutation = `${other} wins with ${line.join(" ")}${wrong.end.winner ? "" : " …"}. Step through it with the arrows.`;
    return [`${wrong.move} loses`, line[0] ? refutation : `${result(wrong)}.`];
  }
  if (wrong?.grade)
    return [`${wrong.move} is not proved`, "The search found neither a win nor a loss. Another move is proved to win."];
  if (!atTip()) return ["Looking back", ""];
  if (node.winner) return ["Solved", `${result(node)}, after ${plural(node.ply, "ply", "plies")}.`];
  if (!node.move) return [`${NAME[human]} to move and win`, "Only one move does it."];
  return enginesTurn()
    ? ["Right", `${other} looks for the best defence…`]
    : ["Right; now finish it", "Keep the win to the end."];
}

moveHandlers.puzzles = { takesMove: () => atTip() && !enginesTurn() && !state.node.winner, moved: judge };

onChange(() => {
  if (state.view !== "puzzles") return;
  afterSowing(() => {
    [byId("puzzle-state").textContent, byId("puzzle-detail").textContent] = status();
    const isOn = !!state.game.match?.puzzle;
    byId("puzzle-again").hidden = !isOn || atTip() || state.node === judged;
    byId("puzzle-show").hidden = !isOn || !moveHandlers.puzzles.takesMove();
  });
});

async function next() {
  byId("puzzle-state").textContent = "Finding a puzzle…";
  const { position, to_move } = await puzzle(level.value, Math.floor(Math.random() * 2 ** 32));
  const game = await newGame(position);
  game.match = { human: to_move, tip: game.root, puzzle: level.value };
  if (state.view === "puzzles") update({ game, flipped: to_move === "north" });
}

async function showAnswer() {
  const { game, node } = state;
  const { outcome, moves } = await prove(game, node);
  if (outcome !== "win") throw new Error("The search did not find the win again in time.");
  const right = await extend(game, node, moves[0].move);
  if (state.node === node) advance(right);
}

byId("puzzle-next").onclick = () =>
  next().catch((error) => {
    changed(state.game);
    report("problem", error);
  });
byId("puzzle-again").onclick = () => update({ node: state.game.match?.tip ?? state.node });
byId("puzzle-show").onclick = () => attempt(showAnswer());
