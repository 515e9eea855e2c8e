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
 * South's lead after each ply, over the proved winner. Each ply is a button, with any mistake marked above its own column.
 * @param {{key: number, lead: number, kind: string, title: string}[]} plies
 * @param {(ply: number) => unknown} pick
 */
export function course(plies, pick) {
  const reach = 5 * Math.ceil((1 + Math.max(...plies.map(({ lead }) => Math.abs(lead)))) / 5);
  const share = (/** @type {number} */ lead) => 0.5 + lead / (2 * reach);
  const columns = plies.map(({ key, kind, title }, ply) =>
    // The move list and the arrow keys reach the same positions, so Tab need not stop at each.
    button(
      { class: `column ${kind}`, "data-key": key, title, "aria-label": title, tabindex: -1 },
      () => pick(ply),
      html("i"),
    ),
  );
  const points = plies.map(({ lead }, ply) => `${ply + 0.5},${1 - share(lead)}`).join(" ");
  const line = svg(
    "svg",
    { viewBox: `0 0 ${plies.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polyline", { points, "vector-effect": "non-scaling-stroke" }),
  );
  /** @type {Tick[]} */
  const y = [
    [0, `N ${signed(reach)}`],
    [0.5, "level"],
    [1, `S ${signed(reach)}`],
  ];
  return chart(numberedColumns(plies.length), y, [...columns, line]);
}
