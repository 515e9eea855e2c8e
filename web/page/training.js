// Going through a game's costliest moves, to find a better one for each.

import { measure } from "./api.js";
import { byId } from "./dom.js";
import { costText, costValue } from "./margins.js";
import { NAME } from "./position.js";
import { board, moveHandlers } from "./game-board.js";
import { enqueue, extend, onChange, redraw, state, update } from "./state.js";

/** @import { Answer, Move } from "./api.js" */
/** @import { Game } from "./game.js" */
/** @import { Node } from "./node.js" */
/** @typedef {{headline: string, detail: string, isSolved: boolean}} Judgement */
/**
 * @typedef {object} Lesson
 * @property {Game} game
 * @property {Node[]} mistakes
 * @property {number} at the one in hand
 * @property {Answer} [answer] about the position before it
 * @property {Judgement} [judgement] of the last try
 */

const SECONDS = 2;
/** A move that is not proved better must look better by this many seeds. */
const CLEARLY_BETTER = 2;

/** @type {Lesson | undefined} */
let lesson;

export const isTraining = () => !!lesson;

/** Whether the page must not give the better move away. */
export const hidesAnswers = () => !!lesson && !lesson.judgement?.isSolved;

/**
 * @param {Game} game
 * @param {Node[]} mistakes
 * @param {number} at
 */
export function train(game, mistakes, at = 0) {
  lesson = mistakes[at] && { game, mistakes, at };
  update({ node: mistakes[at]?.parent ?? state.node });
}

/**
 * @param {Move} tried
 * @param {Move} played
 * @returns {Judgement}
 */
function compare(tried, played) {
  const solved = (/** @type {string} */ headline, /** @type {string} */ detail) => ({
    headline,
    detail,
    isSolved: true,
  });
  const failed = (/** @type {string} */ headline, /** @type {string} */ detail) => ({
    headline,
    detail,
    isSolved: false,
  });
  const cost = `${tried.move} ${costText(tried)}.`;
  if (tried === played) return failed("That is the move of the game", "Look for another.");
  if (tried.outcome === "win" && played.outcome === "loss") return solved("Better: it wins", `That is proved. ${cost}`);
  if (tried.cost_high === 0 && played.cost_low > 0) return solved("The best move", "No move gets more, by proof.");
  if (tried.outcome === "loss" && played.outcome !== "loss") return failed("That loses", cost);
  if (tried.net_high <= played.net_low) return failed("No better", cost);
  if (tried.outcome === "loss" && lesson?.answer?.outcome === "win")
    return failed("That loses too", "Another move wins.");
  if (tried.net_low > played.net_high) return solved("Better", `That is proved. ${cost}`);
  const looksBetter = costValue(tried) <= costValue(played) - CLEARLY_BETTER;
  return looksBetter ? solved("It looks better", `That is a guess. ${cost}`) : failed("It looks no better", cost);
}

/**
 * @param {Lesson} own
 * @param {AbortSignal} signal
 */
async function movesOf(own, signal) {
  const { position } = /** @type {Node} */ (own.mistakes[own.at].parent);
  own.answer ??= await measure(position, own.game.reduced, { time: SECONDS, line: false }, signal);
  return own.answer.moves;
}

/**
 * @param {Lesson} own
 * @param {Node} node
 * @param {AbortSignal} signal
 */
async function judge(own, node, signal) {
  own.judgement = { headline: "Checking…", detail: "", isSolved: false };
  update({ node });
  try {
    const moves = await movesOf(own, signal);
    const [tried, played] = [node, own.mistakes[own.at]].map(({ move }) => moves.find((each) => each.move === move));
    own.judgement = tried && played && compare(tried, played);
  } catch (error) {
    own.judgement = { headline: "Not checked", detail: "Play it again to have it checked.", isSolved: false };
    throw error;
  } finally {
    redraw();
  }
}

/** @param {AbortSignal} signal */
async function showBest(signal) {
  const own = lesson;
  if (!own) return;
  const [best] = await movesOf(own, signal);
  const node = /** @type {Node} */ (own.mistakes[own.at].parent);
  await extend(own.game, node, best.move, signal);
  if (lesson !== own) return;
  const basis =
    best.outcome === "win" ? "It is proved to win." : best.cost_high === 0 ? "No move gets more." : "That is a guess.";
  own.judgement = { headline: `Play ${best.move}`, detail: basis, isSolved: true };
  update({ node });
  board.pointAt(best.move);
}

moveHandlers.review = {
  takesMove: () => true,
  moved: (node, signal) =>
    lesson && node.parent === lesson.mistakes[lesson.at].parent ? judge(lesson, node, signal) : update({ node }),
};

/** @param {Lesson} own */
function draw({ game, mistakes, at, judgement }) {
  const mistake = mistakes[at];
  const cost = mistake.grade?.cost;
  const harm = mistake.grade?.verdict === "blunder" ? "throws the win away" : cost ? costText(cost) : "is a mistake";
  const task = `${NAME[mistake.side]} played ${game.named(mistake)}, which ${harm}.`;
  byId("training-count").textContent = `Mistake ${at + 1} of ${mistakes.length}`;
  byId("training-state").textContent = judgement?.headline ?? "Find a better move";
  byId("training-detail").textContent = judgement?.detail ?? task;
  byId("training-again").hidden = state.node === mistake.parent;
  byId("training-show").hidden = !!judgement?.isSolved;
  byId("training-next").textContent = mistakes[at + 1] ? "Next" : "Finish";
  byId("training-next").classList.toggle("primary", !!judgement?.isSolved);
}

onChange(() => {
  const isOver = (/** @type {Lesson} */ own) =>
    own.game !== state.game || !own.game.main.includes(own.mistakes[own.at]);
  if (lesson && (state.view !== "review" || isOver(lesson))) {
    lesson = undefined;
    return redraw();
  }
  byId("training").hidden = !lesson;
  if (lesson) draw(lesson);
});

byId("training-again").onclick = () => {
  if (!lesson) return;
  lesson.judgement = undefined;
  update({ node: lesson.mistakes[lesson.at].parent });
};
byId("training-show").onclick = () => enqueue(showBest);
byId("training-next").onclick = () => lesson && train(lesson.game, lesson.mistakes, lesson.at + 1);
byId("training-stop").onclick = () => train(state.game, []);
