// Charts, built from ordinary elements so that their text keeps its size on any screen.

import { button, compact, html, signed, svg } from "./dom.js";

/** A label at a share of the way along an axis. */
/** @typedef {[share: number, text: string]} Tick */

/**
 * @template {HTMLElement} T
 * @param {number} share
 * @param {T} element
 */
function at(share, element) {
  element.style.setProperty("--at", `${(100 * share).toFixed(2)}%`);
  return element;
}

/**
 * The least of 1, 2, 5, 10, 20… that covers `range` in at most `most` steps.
 * @param {number} range
 * @param {number} most
 */
function roundStep(range, most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, range / most)));
  return power * ([1, 2, 5].find((factor) => factor * power * most >= range) ?? 10);
}

/**
 * Labels for `count` equal columns numbered from 0.
 * @param {number} count
 * @returns {Tick[]}
 */
export function numberedColumns(count) {
  const step = roundStep(count, 8);
  return Array.from({ length: Math.ceil(count / step) }, (_, i) => [(i * step + 0.5) / count, String(i * step)]);
}

/**
 * @param {Tick[]} x
 * @param {Tick[]} y
 * @param {Element[]} marks
 */
function chart(x, y, marks) {
  const labels = (/** @type {Tick[]} */ ticks) => ticks.map(([share, text]) => at(share, html("span", {}, text)));
  return html(
    "div",
    { class: "chart" },
    html("div", { class: "axis-y", "aria-hidden": "true" }, ...labels(y)),
    html("div", { class: "plot" }, ...y.map(([share]) => at(share, html("hr", { "aria-hidden": "true" }))), ...marks),
    html("div", { class: "axis-x", "aria-hidden": "true" }, ...labels(x)),
  );
}

/**
 * Counts on a log scale.
 * @param {{count: number, kind: string, title: string}[][]} groups the bars of each column
 * @param {Tick[]} x
 */
export function histogram(groups, x) {
  const tallest = Math.max(1, ...groups.flat().map((bar) => bar.count));
  // A count of 1 stands a little above the axis.
  const powers = Math.ceil(Math.log10(tallest + 1));
  const share = (/** @type {number} */ count) => (count > 0 ? (0.3 + Math.log10(count)) / (0.3 + powers) : 0);
  const ticks = Array.from({ length: powers + 1 }, (_, power) => 10 ** (powers - power)).filter(
    (_, i) => powers < 6 || i % 2 === 0,
  );
  const y = ticks.map((count) => /** @type {Tick} */ ([share(count), compact(count)]));
  const columns = groups.map((group) => {
    const bars = group.map(({ count, kind, title }) => at(share(count), html("div", { class: `bar ${kind}`, title })));
    return html("div", { class: "bars" }, ...bars);
  });
  return chart(x, y, columns);
}

/**
 * @typedef {object} Ply
 * @property {number} key
 * @property {number} margin South's in the end, with best play; a guess unless `isExact`
 * @property {boolean} isExact
 * @property {number} proved the least by which the side that `kind` names wins
 * @property {string} kind
 * @property {string} title
 */

/**
 * The margin after each ply, over a bar for what is proved of it. Each ply is a button, with any mistake marked above it.
 * @param {Ply[]} plies
 * @param {(ply: number) => unknown} pick
 */
export function course(plies, pick) {
  const reach = 10 * Math.ceil((1 + Math.max(...plies.map(({ margin }) => Math.abs(margin)))) / 10);
  const columns = plies.map(({ key, kind, title, proved }, ply) => {
    // The move list and the arrow keys reach the same positions, so Tab need not stop at each.
    const attributes = { class: `column ${kind}`, "data-key": key, title, "aria-label": title, tabindex: -1 };
    const column = button(attributes, () => pick(ply), html("i"));
    return at(proved / (2 * reach), column);
  });
  const point = (/** @type {number} */ ply) => `${ply + 0.5},${0.5 - plies[ply].margin / (2 * reach)}`;
  const lines = [true, false].map((isExact) => {
    const steps = plies.slice(1).map((ply, before) => {
      const isOfKind = (ply.isExact && plies[before].isExact) === isExact;
      return `${isOfKind ? "L" : "M"}${point(before + 1)}`;
    });
    const d = `M${point(0)}${steps.join("")}`;
    return svg("path", { d, class: isExact ? "exact" : "guessed", "vector-effect": "non-scaling-stroke" });
  });
  const frame = { viewBox: `0 0 ${plies.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  /** @type {Tick[]} */
  const y = [
    [0, `N ${signed(reach)}`],
    [0.5, "level"],
    [1, `S ${signed(reach)}`],
  ];
  return chart(numberedColumns(plies.length), y, [...columns, svg("svg", frame, ...lines)]);
}
