// The tables page: what each table holds, and its longest win.

import { limits, lookUp, stats } from "./api.js";
import { histogram, numberedColumns } from "./charts.js";
import { button, byId, bytes, html, plural, refill, signed } from "./dom.js";
import { adopt, newGame } from "./opening.js";
import { parse, sum } from "./position.js";
import { attempt, onChange, savedGames, show, state } from "./state.js";

/** @import { Table } from "../types.js" */

/**
 * Opens the play in which one side hurries and the other delays, for as many plies as the distance says. A query's
 * line may be shorter, since it plays to win the game and not for the last seed.
 * @param {{position: string, distance: number}} longest
 * @returns {Promise<Partial<import("./state.js").State>>}
 */
async function stepThrough({ position, distance }) {
  const { seeds, cowries } = parse(position);
  const reduced = sum(seeds) < 60 || sum(cowries) < 12;
  let line = "";
  let next = position;
  for (let left = distance; left > 0; left -= 1) {
    const { net, tiebreak, moves } = await lookUp(next, reduced, false);
    const best = moves.find((move) => move.net === net && move.tiebreak === tiebreak && move.distance === left);
    if (!best) throw new Error("the table's distances are missing; kauri build restores them");
    line += best.move;
    next = best.position;
  }
  const game = await newGame(position, line, reduced);
  game.title = `The longest win with ${plural(sum(seeds.slice(0, 12)), "seed")}`;
  game.cursor = game.root;
  return { view: "explore", game: adopt(savedGames, [game])[0] };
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
      `${plural(positions, "board")} in ${bytes(table.value_bytes + (table.distance_bytes ?? 0))}`,
    ),
    html("p", { class: "longest" }, html("b", {}, `Longest win: ${plural(longest.distance, "sowing")}`), ` ${goal}`),
    table.distance_bytes === null
      ? html("p", { class: "notice" }, "This table's file of distances is missing; kauri build restores it.")
      : button({}, () => attempt(show(stepThrough(longest))), "Step through it"),
  );
  return html("section", { class: "card table" }, facts, valuesFigure(table), distancesFigure(distances));
}

async function draw() {
  const [all, { build_command }] = await Promise.all([stats(), limits()]);
  const tables = all.flatMap((table) => ("error" in table ? [] : table));
  const faults = all.flatMap((table) => ("error" in table ? html("p", { class: "error" }, table.error) : []));
  byId("tables-intro").textContent = tables.length
    ? `This explorer knows the exact value of ${plural(sum(tables.map((table) => table.positions)), "board")}. ` +
      "Each table holds every way to spread its seeds and the cowries over the twelve pits."
    : "This explorer has no sound tables, so its answers come from search alone." +
      (build_command && ` Build some with: ${build_command}`);
  refill(byId("tables"), ...faults, ...tables.sort((a, b) => b.cowries - a.cowries || a.seeds - b.seeds).map(card));
}

onChange((previous) => {
  if (state.view === "tables" && (previous.view !== "tables" || !byId("tables-intro").textContent)) attempt(draw());
});
