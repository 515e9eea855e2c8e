// An answer in words. A proof and an estimate never share a word or a look.

import { html, plural, signed } from "./dom.js";
import { finalMargin, reversed } from "./margins.js";
import { NAME, captureNote, opponent, parse, sum } from "./position.js";

/** @import { CountedTo, Outcome } from "../types.js" */
/** @import { Answer, Move } from "./api.js" */
/** @import { Tag } from "./board.js" */
/** @import { Margin } from "./margins.js" */
/** @typedef {{source: string, headline: string, more: string[]}} Words */

const plies = (/** @type {number} */ count) => plural(count, "ply", "plies");

/** @type {Record<CountedTo, string>} */
const GOAL = { end: "to the end", table: "to a table", capture: "to a capture" };

/** @type {(count: number | null, to: CountedTo | null) => string} */
const counted = (count, to) => (count === null || to === null ? "" : `${plies(count)} ${GOAL[to]}`);

/**
 * The stores when best play has taken all seeds, first that of the player whose margin it is.
 * @param {Answer} answer
 * @param {number} margin
 */
function finalScore({ position }, margin) {
  const all = sum(parse(position).seeds);
  return `${(all + margin) / 2}–${(all - margin) / 2}`;
}

/** @type {(margin: Margin, outcome: Outcome) => Margin} */
const winnersMargin = (margin, outcome) => (outcome === "loss" ? reversed(margin) : margin);

/**
 * What a pit says of its move.
 * @param {Answer} answer
 * @param {Move} move
 * @returns {Tag}
 */
export function tag(answer, move) {
  const own = finalMargin(answer.position, move);
  if (move.outcome === "unknown") {
    const guess = signed(Math.round(own.value));
    const isSuggested = move.move === answer.estimate?.move;
    const spoken = `Not proved. A guess: ${guess} seeds${isSuggested ? ", the best" : ""}`;
    return { kind: isSuggested ? "unknown suggested" : "unknown", text: `≈ ${guess}`, spoken };
  }
  const { low, isExact } = winnersMargin(own, move.outcome);
  const sign = move.outcome === "win" ? "✓" : "✕";
  const proved = `Proved ${move.outcome}`;
  const kind = isExact ? move.outcome : `${move.outcome} bounded`;
  if (isExact && low === 0) return { kind, text: `${sign} tie`, spoken: `${proved} of the tie-break` };
  if (isExact) return { kind, text: `${sign} by ${low}`, spoken: `${proved} by ${low}` };
  if (low > 0) return { kind, text: `${sign} by ${low}+`, spoken: `${proved} by at least ${low}` };
  return { kind, text: `${sign} ${move.outcome === "win" ? "Win" : "Loss"}`, spoken: proved };
}

/**
 * A move's margin in full, with any guess set apart.
 * @param {Answer} answer
 * @param {Move} move
 */
export function marginWords(answer, move) {
  const own = finalMargin(answer.position, move);
  const cost = move.cost_low > 0 ? ` · costs ${move.cost_low}${move.cost_estimate === null ? "" : "+"}` : "";
  if (own.isExact) return [`${finalScore(answer, own.value)}${own.value === 0 ? " tie-break" : ""}${cost}`];
  if (move.outcome === "unknown") return [`${signed(own.low)} to ${signed(own.high)}${cost}`];
  const { low, high, value } = winnersMargin(own, move.outcome);
  return [`by ${low} to ${high}${cost} `, html("i", { class: "guess" }, `≈ by ${Math.round(value)}`)];
}

/**
 * A move's captures, the length of its proof, and how easy it is to answer.
 * @param {Move} move
 */
export function details(move) {
  const length = counted(move.within, move.within_to) || counted(move.distance, move.distance_to);
  const replies = move.replies && `${move.winning_replies} of ${plural(move.replies, "reply", "replies")} win`;
  return [captureNote(move), replies || length].filter(Boolean).join(" ");
}

/**
 * How long a proved win takes.
 * @param {Answer} answer
 */
function pace({ net, distance, distance_to, within, within_to, source, quickest, moves }) {
  const [first] = moves;
  if (quickest && within !== null) {
    const wider = moves.find((move) => net !== null && move.net === net && first.net !== net);
    const more = wider ? ` ${wider.move} would win by more, but takes longer.` : "";
    return `${first.move} ends the game within ${plies(within)}.${more}`;
  }
  if (source === "table") {
    if (within !== null) return `The game can be ended within ${plies(within)}.`;
    if (distance === null)
      return "The table's distances are missing, so there is no best line; kauri build restores them.";
    const event = distance_to === "capture" ? "The next capture comes" : "It ends";
    return first?.net === net && first.distance === distance ? `${event} in ${plies(distance)}.` : "";
  }
  if (within === null) return "";
  const goal =
    within_to === "table"
      ? "The proof reaches a win of the tables or the book in"
      : "The proof found ends the game within";
  const isShorter = (/** @type {Move} */ move) =>
    move.outcome === "win" && move.within_to === within_to && (move.within ?? Infinity) < within;
  const order = moves.some(isShorter) ? ` ${first.move} is first since it forces a winning capture soonest.` : "";
  return `${goal} ${plies(within)}.${order}`;
}

/**
 * @param {Answer} answer
 * @returns {Words}
 */
function proof(answer) {
  const { outcome, to_move } = answer;
  const source = answer.source === "book" ? "Proved, from the book" : `Proved by ${answer.source}`;
  const wins = `${NAME[outcome === "win" ? to_move : opponent(to_move)]} wins`;
  const { low, high, isExact } = winnersMargin(finalMargin(answer.position, answer), outcome);
  const range = low > 0 ? `By ${low} to ${high} seeds with best play.` : "By how much is not proved.";
  if (!isExact) return { source, headline: wins, more: [range, pace(answer)] };
  if (low === 0) return { source, headline: `${wins} the tie-break`, more: [pace(answer)] };
  const basis = answer.source === "book" ? "; the margin rests on search." : ".";
  const more = [`That is with best play to the last seed${basis}`, pace(answer)];
  return { source, headline: `${wins} ${finalScore(answer, low)}`, more };
}

/**
 * @param {Answer} answer
 * @returns {Words}
 */
function guess({ estimate, to_move }) {
  if (!estimate) return { source: "Not proved", headline: "Outcome unknown", more: ["No table covers this position."] };
  const lead = Math.abs(estimate.margin).toFixed(1);
  const ahead = NAME[estimate.margin > 0 ? to_move : opponent(to_move)];
  const headline = lead === "0.0" ? "Looks about level" : `${ahead} ahead by ≈ ${lead}`;
  return { source: "Estimate, not proved", headline, more: [`A guess, in seeds. It suggests pit ${estimate.move}.`] };
}

/**
 * @param {Answer} answer
 * @param {string} result of the game, if it is decided
 */
export function verdict(answer, result) {
  const decided = { source: "Game decided", headline: result, more: [] };
  const { source, headline, more } = result ? decided : answer.outcome === "unknown" ? guess(answer) : proof(answer);
  return [html("h2", {}, source), html("p", { class: "headline" }, headline), html("p", {}, more.join(" "))];
}
