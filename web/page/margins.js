// Margins and costs in words. A proved number, a proved bound and a guess each have their own form.

import { plural } from "./dom.js";
import { STORE, opponent, parse } from "./position.js";

/** @import { Cost, Net } from "../types.js" */
/** The mover's final store less the other's. `value` is the guess, or the number itself where `isExact`. */
/** @typedef {{low: number, high: number, value: number, isExact: boolean}} Margin */

/**
 * The final margin with best play to the last seed.
 * @param {string} position before the move, if the net is a move's
 * @param {Net} net
 * @returns {Margin}
 */
export function finalMargin(position, { net_low, net_high, net_estimate }) {
  const { seeds, mover } = parse(position);
  const lead = seeds[STORE[mover]] - seeds[STORE[opponent(mover)]];
  const value = lead + (net_estimate ?? net_low);
  return { low: lead + net_low, high: lead + net_high, value, isExact: net_low === net_high };
}

/**
 * The same for the other player.
 * @param {Margin} margin
 * @returns {Margin}
 */
export const reversed = ({ low, high, value, isExact }) => ({ low: -high, high: -low, value: -value, isExact });

/** @param {Cost} cost */
export const costValue = ({ cost_low, cost_estimate }) => cost_estimate ?? cost_low;

/**
 * Such as "costs 6 seeds", "costs at least 2 seeds, ≈ 5" or "may cost ≈ 5 seeds".
 * @param {Cost} cost
 */
export function costText({ cost_low, cost_estimate }) {
  if (cost_estimate === null) return cost_low ? `costs ${plural(cost_low, "seed")}` : "costs nothing";
  const guess = Math.round(cost_estimate);
  return cost_low > 0 ? `costs at least ${cost_low} seeds, ≈ ${guess}` : `may cost ≈ ${plural(guess, "seed")}`;
}
