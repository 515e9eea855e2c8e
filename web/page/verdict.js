// An answer in words. A proof and an estimate never share a word or a look.

import { html, plural } from "./dom.js";
import { NAME, STORE, opponent, parse, sum } from "./position.js";

/** @import { CountedTo, Query as Answer, QueryMove } from "../types.js" */
/** @import { Tag } from "./board.js" */

const plies = (/** @type {number} */ count) => plural(count, "ply", "plies");

/** @type {Record<CountedTo, string>} */
const GOAL = { end: "to the end", table: "to a table", capture: "to a capture" };

/** @type {(count: number | null, to: CountedTo | null) => string} */
const counted = (count, to) => (count === null || to === null ? "" : `${plies(count)} ${GOAL[to]}`);

/**
 * The mover's and the opponent's seeds when best play has taken them all.
 * @param {Answer} answer
 * @param {number} net
 */
function finalScore({ position, to_move }, net) {
  const { seeds } = parse(position);
  const margin = seeds[STORE[to_move]] - seeds[STORE[opponent(to_move)]] + net;
  return [(sum(seeds) + margin) / 2, (sum(seeds) - margin) / 2];
}

/**
 * The proof's details for one move.
 * @param {Answer} answer
 * @param {QueryMove} worth
 * @returns {[string, string]} the score, and how far off it is
 */
export function details(answer, { net, distance, distance_to, within, within_to }) {
  const length = counted(within, within_to);
  if (net === null) return [length, ""];
  const [own, other] = finalScore(answer, net);
  return [`${own}–${other}${own === other ? " tie-break" : ""}`, length || counted(distance, distance_to)];
}

/**
 * @param {Answer} answer
 * @param {Answer["moves"][number]} move
 * @returns {Tag}
 */
export function tag(answer, { move, outcome }) {
  if (outcome === "win") return { kind: "win", text: "✓ Win", spoken: "Proved win" };
  if (outcome === "loss") return { kind: "loss", text: "✕ Loss", spoken: "Proved loss" };
  return move === answer.estimate?.move
    ? { kind: "unknown suggested", text: "≈ Try", spoken: "Not proved; the estimate suggests it" }
    : { kind: "unknown", text: "Unknown", spoken: "Not proved" };
}

/**
 * @param {Answer} answer
 * @returns {string[]}
 */
function proof(answer) {
  const { outcome, to_move, net, distance, distance_to, within, within_to, source, quickest, moves } = answer;
  const headline = `${NAME[outcome === "win" ? to_move : opponent(to_move)]} wins`;
  if (quickest && within !== null) {
    const wider = moves.find((move) => net !== null && move.net === net && moves[0].net !== net);
    const more = wider ? ` ${wider.move} would win by more, but takes longer.` : "";
    return [`Proved by ${source}`, headline, `${moves[0].move} ends the game within ${plies(within)}.${more}`];
  }
  if (source === "book") return ["Proved, from the book", headline, "With best play on both sides."];
  if (net === null) {
    const goal =
      within_to === "table"
        ? "The proof reaches a win of the tables or the book in"
        : "The proof found ends the game within";
    const isShorter = (/** @type {QueryMove} */ move) =>
      move.outcome === "win" && move.within_to === within_to && (move.within ?? Infinity) < (within ?? 0);
    const order = moves.some(isShorter) ? ` ${moves[0].move} is first since it forces a winning capture soonest.` : "";
    return ["Proved by search", headline, within === null ? "" : `${goal} ${plies(within)}.${order}`];
  }
  const [high, low] = finalScore(answer, net).sort((a, b) => b - a);
  const event = distance_to === "capture" ? "The next capture comes" : "It ends";
  const extent = high === low ? "" : "That is with best play to the last seed. ";
  const byDistance = distance === null || moves[0]?.net !== net ? "" : `${event} in ${plies(distance)}.`;
  const pace = within === null ? byDistance : `The game can be ended within ${plies(within)}.`;
  return ["Proved by table", high === low ? `${headline} the tie-break` : `${headline} ${high}–${low}`, extent + pace];
}

/**
 * @param {Answer} answer
 * @returns {string[]}
 */
function guess({ estimate, to_move }) {
  if (!estimate) return ["Not proved", "Outcome unknown", "No table covers this position."];
  const lead = Math.abs(estimate.margin).toFixed(1);
  const ahead = NAME[estimate.margin > 0 ? to_move : opponent(to_move)];
  const headline = lead === "0.0" ? "Looks about level" : `${ahead} ahead by ≈ ${lead}`;
  return ["Estimate, not proved", headline, `A guess, in seeds. It suggests pit ${estimate.move}.`];
}

/**
 * @param {Answer} answer
 * @param {string} result of the game, if it is decided
 */
export function verdict(answer, result) {
  const decided = ["Game decided", result, answer.moves.length ? "You may still play on." : ""];
  const [source, headline, more] = result ? decided : answer.outcome === "unknown" ? guess(answer) : proof(answer);
  return [html("h2", {}, source), html("p", { class: "headline" }, headline), html("p", {}, more)];
}
