// What is known of the position on the board, and the search that finds out more.

import { limits, lookUp, search } from "./api.js";
import { button, byId, compact, html, plural, refill, report, typed } from "./dom.js";
import { attempt, current, onChange, play, state } from "./game.js";
import { captureNote } from "./position.js";
import { board, engineToMove, result, sequence, showsGame, sow } from "./stage.js";
import { details, tag, verdict } from "./verdict.js";

/** @import { Answer } from "./api.js" */
/** An answer, and the seconds last granted to its search. */
/** @typedef {{answer: Answer, budget: number}} Entry */

const FIRST_SECONDS = 3;
const EXTENSION = 4;
const REMEMBERED = 2000;

/** @type {Map<string, Entry>} */
const known = new Map();
/** The position that the panel is about, if it is shown. */
let subject = "";
let work = new AbortController();
let searching = false;
let maxTime = 0;

const wanted = () =>
  showsGame() && (state.view !== "play" || (typed("hints", HTMLInputElement).checked && !engineToMove()));

/** @param {Answer} answer */
const provedMoves = (answer) => answer.moves.filter((move) => move.outcome !== "unknown").length;

/** @param {Answer} answer */
const searchable = (answer) =>
  !current().winner && (answer.outcome === "unknown" || provedMoves(answer) < answer.moves.length);

/** @param {Entry} entry */
const nextBudget = ({ budget }) => Math.min(maxTime, budget * EXTENSION || FIRST_SECONDS);

/** @param {Entry} entry */
function drawSearch(entry) {
  const { answer, budget } = entry;
  const { search: effort } = answer;
  const bar = typed("search-bar", HTMLProgressElement);
  byId("search").hidden = !searching && !searchable(answer);
  bar.style.visibility = searching ? "" : "hidden";
  bar.value = searching && effort ? effort.seconds / budget : 0;
  const reach =
    answer.outcome === "unknown"
      ? `Depth ${effort?.depth}`
      : `${provedMoves(answer)} of ${answer.moves.length} moves proved`;
  const spent = effort && `${reach}\n${compact(effort.nodes)} nodes in ${effort.seconds.toFixed(1)} s`;
  byId("search-text").textContent = spent ?? (searching ? "Searching…" : "");
  byId("stop").hidden = !searching;
  byId("extend").hidden = !searchable(answer) || nextBudget(entry) <= (searching ? budget : 0);
  refill(byId("extend"), `${searching ? "Extend to" : "Search"} ${nextBudget(entry)} s`);
}

/** @param {Entry} entry */
function draw(entry) {
  const { answer } = entry;
  byId("analysis").removeAttribute("aria-busy");
  byId("verdict").classList.toggle("proved", answer.outcome !== "unknown");
  byId("verdict").setAttribute("aria-busy", String(searching));
  refill(byId("verdict"), ...verdict(answer, result(current())));
  board.label(new Map(answer.moves.map((move) => [move.move, tag(answer, move)])));
  const rows = answer.moves.map((move) => {
    const { kind, text } = tag(answer, move);
    const [score, far] = details(answer, move);
    const cells = [
      html("b", {}, move.move),
      html("span", { class: `tag ${kind}` }, text),
      html("span", {}, score),
      html("span", { class: "aside" }, `${captureNote(move)} ${far}`),
    ];
    return html(
      "li",
      {},
      button({}, () => sow(move.move), ...cells),
    );
  });
  refill(byId("moves"), ...rows);
  byId("best").hidden = answer.line.length === 0;
  byId("line-length").textContent = `· ${plural(answer.line.length, "ply", "plies")}`;
  const line = answer.line.map((move) => ({ move }));
  refill(byId("line"), ...sequence(line, (count) => attempt(play(answer.line.join(""), count))));
  drawSearch(entry);
}

/**
 * Stops the work in hand and starts `task`.
 * @param {(signal: AbortSignal) => Promise<void>} task
 */
function begin(task) {
  work.abort();
  const { signal } = (work = new AbortController());
  searching = false;
  report("search-error");
  task(signal).catch((error) => signal.aborted || report("search-error", error));
}

/**
 * @param {Entry} entry
 * @param {AbortSignal} signal
 */
async function deepen(entry, signal) {
  const [earlier, budget] = [entry.budget, nextBudget(entry)];
  /** @param {Answer} answer */
  const take = (answer) => {
    // A new search starts from nothing, but what an earlier one proved stays true.
    const { outcome } = entry.answer;
    const behind =
      provedMoves(answer) < provedMoves(entry.answer) || (outcome !== "unknown" && outcome !== answer.outcome);
    entry.answer = behind ? { ...entry.answer, search: answer.search } : answer;
    draw(entry);
  };
  [entry.budget, searching] = [budget, true];
  draw(entry);
  try {
    take(await search(subject, state.reduced, budget, signal, take));
  } catch (error) {
    if (!signal.aborted || subject !== entry.answer.position) entry.budget = earlier;
    throw error;
  } finally {
    if (!signal.aborted) {
      searching = false;
      draw(entry);
    }
  }
}

/** @param {AbortSignal} signal */
async function analyse(signal) {
  maxTime = (await limits()).max_time;
  signal.throwIfAborted();
  const entry = known.get(subject) ?? { answer: await lookUp(subject, state.reduced, signal), budget: 0 };
  signal.throwIfAborted();
  if (known.size >= REMEMBERED) known.clear();
  known.set(subject, entry);
  draw(entry);
  if (entry.budget === 0 && maxTime > 0 && searchable(entry.answer)) await deepen(entry, signal);
}

function refresh() {
  const position = wanted() ? current().position : "";
  if (position === subject) return;
  subject = position;
  board.label(new Map());
  byId("analysis").hidden = !subject;
  // The panel is about the last position until the answer comes.
  byId("analysis").setAttribute("aria-busy", "true");
  begin(subject ? analyse : async () => {});
}

/** @param {(entry: Entry, signal: AbortSignal) => unknown} action */
const withEntry = (action) => () =>
  begin(async (signal) => {
    const entry = known.get(subject);
    if (entry) await action(entry, signal);
  });

onChange(refresh);
byId("hints").onchange = refresh;
byId("extend").onclick = withEntry(deepen);
byId("stop").onclick = withEntry((entry) => {
  draw(entry);
  byId("extend").focus();
});
