// A grade as a comment of a record, in the form of PGN's embedded commands:
//
//   [%kauri blunder win loss better=ac cost=2..8~4.5 net=-6..-2~-3 cheaper=a suggested= marked]

/** @import { Outcome, Verdict } from "../types.js" */
/** @import { Grade } from "./node.js" */

const VERDICT = "(optimal|sound|inaccuracy|blunder|unknown)";
const OUTCOME = "(win|loss|unknown)";
const PITS = "([a-fA-F]{0,6})";
const RANGE = String.raw`(-?\d\d?\d?\.\.-?\d\d?\d?(?:~-?\d{1,3}(?:\.\d\d?)?)?)`;
const COST = `(?: cost=${RANGE} net=${RANGE} cheaper=${PITS} suggested=([a-fA-F]?))?`;
const COMMAND = new RegExp(String.raw`^\[%kauri ${VERDICT} ${OUTCOME} ${OUTCOME} better=${PITS}${COST}( marked)?\]$`);

/** @type {(low: number, high: number, estimate: number | null) => string} */
const range = (low, high, estimate) => `${low}..${high}${estimate === null ? "" : `~${estimate}`}`;

/**
 * @param {Grade} grade
 * @param {boolean} isMarked whether the move has been given the verdict's mark, which no person wrote
 */
export function writeGrade({ verdict, before, after, better, cost }, isMarked) {
  const words = [verdict, before, after, `better=${better.join("")}`];
  if (cost) {
    words.push(`cost=${range(cost.cost_low, cost.cost_high, cost.cost_estimate)}`);
    words.push(`net=${range(cost.net_low, cost.net_high, cost.net_estimate)}`);
    words.push(`cheaper=${cost.cheaper.join("")}`, `suggested=${cost.suggested ?? ""}`);
  }
  return `[%kauri ${words.join(" ")}${isMarked ? " marked" : ""}]`;
}

/**
 * @param {string} comment
 * @returns {{grade: Grade, isMarked: boolean} | undefined} none for any other comment
 */
export function readGrade(comment) {
  const [isGrade, verdict, before, after, better, cost, net, cheaper, suggested, marked] = comment.match(COMMAND) ?? [];
  if (!isGrade) return undefined;
  /** @type {Grade} */
  const grade = {
    verdict: /** @type {Verdict} */ (verdict),
    before: /** @type {Outcome} */ (before),
    after: /** @type {Outcome} */ (after),
    better: [...better],
    time: 0,
    isCopied: true,
  };
  if (cost) {
    const [cost_low, cost_high, cost_estimate = null] = cost.split(/\.\.|~/).map(Number);
    const [net_low, net_high, net_estimate = null] = net.split(/\.\.|~/).map(Number);
    const moves = { cheaper: [...cheaper], suggested: suggested || null };
    grade.cost = { cost_low, cost_high, cost_estimate, net_low, net_high, net_estimate, ...moves };
  }
  return { grade, isMarked: !!marked };
}
