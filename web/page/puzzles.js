// Puzzles: one move wins; find it, and play the win out against the best defence.

import { puzzle, search } from "./api.js";
import { byId, plural, typed } from "./dom.js";
import { adopt, newGame } from "./opening.js";
import { advance, atTip, enginesTurn, failure, thinkAgain } from "./opponent.js";
import { NAME, opponent } from "./position.js";
import { afterSowing, moveHandlers, settled } from "./game-board.js";
import { attempt, changed, enqueue, extend, onChange, redraw, savedGames, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./captions.js";

/** @import { Game, Puzzle } from "./game.js" */
/** @import { Node } from "./node.js" */
/** @import { Status } from "./play.js" */

const JUDGING_SECONDS = 5;
/** The pause between the moves of a refutation. */
const STEP_MS = 350;

const level = setting(typed("level", HTMLSelectElement));
/** @type {Node | undefined} The try that is being judged. */
let judged;
/** @type {AbortController | undefined} The search for a new puzzle. */
let finding;

/** @type {(game: Game, node: Node, signal: AbortSignal) => ReturnType<typeof search>} */
const prove = (game, node, signal) =>
  search(node.position, game.reduced, { time: JUDGING_SECONDS, position_only: true }, signal);

/**
 * Goes on if the try keeps the win, and else adds all of its refutation to the game.
 * @param {Node} node
 * @param {AbortSignal} signal
 */
async function judge(node, signal) {
  const { game } = state;
  judged = node;
  update({ node });
  try {
    const { outcome, to_move, line } = await prove(game, node, signal);
    if (outcome === "unknown") {
      node.grade = { verdict: "unknown", before: "win", after: "unknown", better: [], time: 0 };
    } else if ((outcome === "win") === (to_move === node.side)) {
      node.grade = { verdict: "sound", before: "win", after: "win", better: [], time: 0 };
      if (state.node === node && state.view === "puzzles") advance(node, "replaceState");
    } else {
      const end = await extend(game, node, line.join(""), signal);
      end.promote(node);
      node.grade = { verdict: "blunder", before: "win", after: "loss", better: [], time: 0 };
    }
  } finally {
    judged = undefined;
    changed(game);
  }
}

/** The try that the board shows or has gone on from, if it is not the way on. */
const failedTry = () => state.node.path.find((node) => node.parent && node.parent === state.game.puzzle?.tip);

/**
 * @param {Node} tried
 * @param {Puzzle} puzzle
 * @returns {Status}
 */
function statusOfTry(tried, { human }) {
  const { move, end, grade } = tried;
  if (grade?.after === "unknown") {
    return {
      headline: `${move} is not proved`,
      detail: "The search found neither a win nor a loss. Try another move.",
    };
  }
  if (grade?.after !== "loss")
    return { headline: `${move} is not checked`, detail: "Play it again to have it checked." };
  if (tried.winner) return { headline: `${move} loses`, detail: `${result(tried)}.` };
  const line = end.path.slice(tried.ply + 1).map((node) => node.move);
  const ending = end.winner ? `. Then ${result(end)}.` : " …";
  return { headline: `${move} loses`, detail: `${NAME[opponent(human)]} wins with ${line.join(" ")}${ending}` };
}

/** @returns {Status} */
function status() {
  const { game, node } = state;
  const { puzzle } = game;
  if (finding) return { headline: "Finding a puzzle…", detail: "A hard one can take a quarter of a minute." };
  if (!puzzle) return { headline: "One move wins; find it", detail: "Every puzzle is proved: all other moves lose." };
  const tried = failedTry();
  if (node === judged) return { headline: "Checking…", detail: "" };
  if (tried) return statusOfTry(tried, puzzle);
  if (!atTip()) return { headline: "Looking back", detail: "" };
  const help = puzzle.shown ? ` You were shown ${plural(puzzle.shown, "move")}.` : "";
  if (node.winner) {
    const detail = `${result(node)}, after ${plural(node.ply, "ply", "plies")}.${help}`;
    if (node.winner !== puzzle.human) return { headline: "Lost", detail };
    return { headline: puzzle.shown ? "Finished with help" : "Solved", detail };
  }
  if (!node.move) return { headline: `${NAME[puzzle.human]} to move and win`, detail: "Only one move does it." };
  if (failure) return { headline: "The defence could not move", detail: `Error: ${failure}` };
  const detail = enginesTurn()
    ? `${NAME[opponent(puzzle.human)]} looks for the best defence…`
    : "Keep the win to the end.";
  return { headline: puzzle.shown ? "The win is on" : "Right", detail: detail + help };
}

moveHandlers.puzzles = { takesMove: () => atTip() && !enginesTurn() && !state.node.winner, moved: judge };

onChange(() => {
  if (state.view !== "puzzles") return finding?.abort();
  afterSowing(() => {
    const { headline, detail } = status();
    const tried = failedTry();
    byId("puzzle-state").textContent = headline;
    byId("puzzle-detail").textContent = detail;
    byId("puzzle-again").hidden = !state.game.puzzle || atTip() || state.node === judged;
    byId("puzzle-again").textContent = tried ? "Try again" : "Back to the puzzle";
    byId("puzzle-refute").hidden = tried?.grade?.after !== "loss" || !state.node.next;
    byId("puzzle-retry").hidden = !failure;
    byId("puzzle-show").hidden = !moveHandlers.puzzles.takesMove();
    byId("puzzle-next").textContent = finding ? "Cancel" : "New puzzle";
  });
});

async function findPuzzle() {
  finding = new AbortController();
  const { signal } = finding;
  const chosen = level.value;
  redraw();
  try {
    const { position, to_move } = await puzzle(chosen, signal);
    const game = await newGame(position, "", false, signal);
    game.puzzle = { human: to_move, tip: game.root, level: chosen, shown: 0 };
    finding = undefined;
    update({ game: adopt(savedGames, [game])[0], flipped: to_move === "north" });
  } finally {
    finding = undefined;
    redraw();
  }
}

/** @param {AbortSignal} signal */
async function showAnswer(signal) {
  const { game, node } = state;
  if (!moveHandlers.puzzles.takesMove()) return;
  const { outcome, moves } = await prove(game, node, signal);
  if (outcome !== "win") throw new Error("The search did not find the win again in time.");
  const right = await extend(game, node, moves[0].move, signal);
  if (state.node !== node || state.view !== "puzzles" || !game.puzzle) return;
  game.puzzle.shown += 1;
  advance(right);
}

/** Plays the line on to its end, unless the player goes elsewhere. */
async function playRefutation() {
  for (let { node } = state; node.next && state.node === node && state.view === "puzzles"; node = node.next) {
    update({ node: node.next }, "replaceState");
    await settled;
    await new Promise((resolve) => setTimeout(resolve, STEP_MS));
  }
}

byId("puzzle-next").onclick = () => (finding ? finding.abort() : attempt(findPuzzle()));
byId("puzzle-again").onclick = () => update({ node: state.game.puzzle?.tip ?? state.node });
byId("puzzle-refute").onclick = playRefutation;
byId("puzzle-retry").onclick = thinkAgain;
byId("puzzle-show").onclick = () => enqueue(showAnswer);
