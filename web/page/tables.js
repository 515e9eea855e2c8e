// The tables page: what each table holds, and its longest win.

import { limits, lookUp, stats } from "./api.js";
import { histogram, numberedColumns } from "./charts.js";
import { button, byId, html, plural, refill, signed } from "./dom.js";
import { parse, sum } from "./position.js";
import { attempt, newGame, onChange, state, update } from "./state.js";

/** @import { Table } from "../types.js" */

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = (bytes / 1024 ** power).toLocaleString("en", { maximumSignificantDigits: 3 });
  return `${amount} ${["bytes", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {string} position */
async function stepThrough(position) {
  const { seeds, cowries } = parse(position);
  const reduced = sum(seeds) < 60 || sum(cowries) < 12;
  const { line } = await lookUp(position, reduced, true);
  const game = await newGame(position, line.join(""), reduced);
  update({ view: "explore", game, node: game.root });
}

/** @param {{count: number, title: string}[]} bars */
function counts(bars) {
  const rows = bars.filter(({ count }) => count > 0).map(({ title }) => html("li", {}, title));
  return html(
    "details",
    {},
    html("summary", {}, "The counts"),
    html("ul", { class: "figures aside", tabindex: 0 }, ...rows),
  );
}

/** @param {Table} table */
function valuesFigure({ values, positions }) {
  const nets = [...new Set(values.map(({ net }) => net))].sort((a, b) => a - b);
  const groups = nets.map((net) =>
    [
      ["loss", "lost"],
      ["win", "won"],
    ].map(([tiebreak, kind]) => {
      const count = values.find((value) => value.net === net && value.tiebreak === tiebreak)?.count ?? 0;
      const share = `${((100 * count) / positions).toFixed(1)}%`;
      return { count, kind, title: `Net ${signed(net)}, tie-break ${kind}: ${plural(count, "board")} (${share})` };
    }),
  );
  const key = (/** @type {string} */ kind) =>
    html("span", {}, html("i", { class: `key ${kind}` }), `tie-break ${kind}`);
  return html(
    "figure",
    {},
    html("figcaption", {}, "Boards by the mover's net (log scale)"),
    histogram(
      groups,
      nets.map((net, index) => [(index + 0.5) / nets.length, signed(net)]),
    ),
    html("p", { class: "legend" }, key("lost"), key("won")),
    counts(groups.flat()),
  );
}

/** @param {number[]} distances */
function distancesFigure(distances) {
  const groups = distances.map((count, distance) => [
    { count, kind: "distance", title: `Distance ${distance}: ${plural(count, "board")}` },
  ]);
  const mean = sum(distances.map((count, distance) => count * distance)) / sum(distances);
  return html(
    "figure",
    {},
    html("figcaption", {}, "Boards by distance (log scale)"),
    histogram(groups, numberedColumns(distances.length)),
    html("p", { class: "legend" }, `The mean is ${mean.toFixed(1)} sowings.`),
    counts(groups.flat()),
  );
}

/** @param {Table} table */
function card(table) {
  const { seeds, cowries, positions, distances, longest } = table;
  const goal = seeds ? "to the next capture" : "to the end of the tie-break";
  const facts = html(
    "div",
    {},
    html("h2", {}, plural(seeds, "seed") + (cowries < 12 ? `, ${plural(cowries, "cowrie")}` : "")),
    html(
      "p",
      { class: "aside" },
      `${plural(positions, "board")} in ${size(table.value_bytes + (table.distance_bytes ?? 0))}`,
    ),
    longest &&
      html("p", { class: "longest" }, html("b", {}, `Longest win: ${plural(longest.distance, "sowing")}`), ` ${goal}`),
    longest && button({}, () => attempt(stepThrough(longest.position)), "Step through it"),
  );
  const lacking = html("p", { class: "aside" }, "This table's distances are missing; kauri build restores them.");
  return html(
    "section",
    { class: "card table" },
    facts,
    valuesFigure(table),
    distances?.length ? distancesFigure(distances) : lacking,
  );
}

async function show() {
  const [all, { build_command }] = await Promise.all([stats(), limits()]);
  const tables = all.flatMap((table) => ("error" in table ? [] : table));
  const faults = all.flatMap((table) => ("error" in table ? html("p", { class: "error" }, table.error) : []));
  byId("tables-intro").textContent = tables.length
    ? `This server knows the exact value of ${plural(sum(tables.map((table) => table.positions)), "board")}. ` +
      "Each table holds every way to spread its seeds and the cowries over the twelve pits."
    : `This server has no sound tables, so its answers come from search alone. Build some with: ${build_command}`;
  refill(byId("tables"), ...faults, ...tables.sort((a, b) => b.cowries - a.cowries || a.seeds - b.seeds).map(card));
}

onChange(() => state.view === "tables" && attempt(show()));
