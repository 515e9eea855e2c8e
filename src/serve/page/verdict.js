// An answer in words. A proof and an estimate never share a word or a look.

import { html, plural } from "./dom.js";
import { NAME, STORE, opponent, parse, sum } from "./position.js";

/** @import { Answer, Worth } from "./api.js" */
/** @import { Tag } from "./board.js" */

const plies = (/** @type {number} */ count) => plural(count, "ply", "plies");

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
 * @param {Worth} worth
 * @returns {[string, string]} the score, and how far off it is
 */
export function details(answer, { net, distance, within }) {
  if (net === null) return [within === null ? "" : `within ${plies(within)}`, ""];
  const [own, other] = finalScore(answer, net);
  return [`${own}–${other}${own === other ? " tie-break" : ""}`, distance === null ? "" : `distance ${distance}`];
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
  const { outcome, to_move, net, distance, within, via_tables, position, source } = answer;
  const headline = `${NAME[outcome === "win" ? to_move : opponent(to_move)]} wins`;
  if (source === "book") return ["Proved, from the book", headline, "With best play on both sides."];
  if (net === null) {
    const goal = via_tables ? "Decided, or won in the tables or the book," : "Decided";
    return ["Proved by search", headline, within === null ? "" : `${goal} within ${plies(within)}.`];
  }
  const [high, low] = finalScore(answer, net).sort((a, b) => b - a);
  const event = sum(parse(position).seeds.slice(0, 12)) > 0 ? "The next capture comes" : "It ends";
  const pace = distance === null ? "With best play on both sides." : `${event} in ${plies(distance)}.`;
  return ["Proved by table", high === low ? `${headline} the tie-break` : `${headline} ${high}–${low}`, pace];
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
