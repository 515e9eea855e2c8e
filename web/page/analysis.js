// What is known of the position on the board, and the search that finds out more.

import { certificate, limits, lookUp, search } from "./api.js";
import { button, byId, compact, html, keepingFocus, plural, refill, report, saveAs, typed } from "./dom.js";
import { atTip, enginesTurn } from "./opponent.js";
import { LETTERS, captureNote, owner } from "./position.js";
import { reviewing } from "./review.js";
import { board, settled, showsGame, sow } from "./game-board.js";
import { enqueue, extend, onChange, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./captions.js";
import { details, tag, verdict } from "./verdict.js";

/** @import { Query as Answer } from "../types.js" */
/** An answer, the seconds last granted to its search, and by move the reply that the book has. */
/** @typedef {{answer: Answer, budget: number, book?: Map<string, string>}} Entry */

const FIRST_SECONDS = 3;
const EXTENSION = 4;
const REMEMBERED = 2000;

/** @type {Map<string, Entry>} */
const known = new Map();
/** What the panel is about, if it is shown: the position, and whether its line is wanted. */
let subject = "";
let work = new AbortController();
let searching = false;
let maxTime = 0;

const hints = setting(typed("hints", HTMLInputElement));
const lineBox = typed("best", HTMLDetailsElement);
let download = new AbortController();

const wanted = () =>
  showsGame() &&
  (state.view === "play"
    ? hints.checked && !enginesTurn()
    : state.view !== "puzzles" || (atTip() && !!state.node.winner));

/** The best line costs far more than the rest of an answer, so it is asked for only while it is shown. */
const showsLine = () => lineBox.open && state.view !== "play";

/**
 * Adds a line to the game, and shows the position after some of its moves.
 * @param {string[]} line
 * @param {number} shown
 */
function follow(line, shown) {
  const { game, node } = state;
  enqueue(async () => {
    const end = await extend(game, node, line.join(""));
    if (state.node === node) update({ node: end.path[node.ply + shown] });
  });
}

/** @param {Answer} answer */
const provedMoves = (answer) => answer.moves.filter((move) => move.outcome !== "unknown").length;

/** @param {Answer} answer */
const searchable = (answer) =>
  !state.node.winner &&
  (answer.outcome === "unknown" ||
    provedMoves(answer) < answer.moves.length ||
    (answer.line_cut_short && answer.source !== "table"));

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
function drawAnswer(entry) {
  const { answer, book } = entry;
  byId("analysis").removeAttribute("aria-busy");
  byId("verdict").classList.toggle("proved", answer.outcome !== "unknown");
  byId("verdict").setAttribute("aria-busy", String(searching));
  refill(byId("verdict"), ...verdict(answer, result(state.node)));
  board.label(new Map(answer.moves.map((move) => [move.move, tag(answer, move)])));
  const rows = answer.moves.map((move) => {
    const { kind, text } = tag(answer, move);
    const [score, far] = details(answer, move);
    const cells = [
      html("b", {}, move.move),
      html("span", { class: `tag ${kind}` }, text),
      html("span", {}, book?.get(move.move) ?? score),
      html("span", { class: "aside" }, `${captureNote(move)} ${far}`),
    ];
    return html(
      "li",
      {},
      button({ "data-key": move.move }, () => sow(move.move), ...cells),
    );
  });
  refill(byId("moves"), ...rows);
  lineBox.hidden = answer.outcome === "unknown" || !!state.node.winner || state.view === "play";
  const cutShort = answer.line_cut_short ? ", cut short" : "";
  byId("line-length").textContent = answer.line[0] ? `· ${plural(answer.line.length, "ply", "plies")}${cutShort}` : "";
  const line = answer.line.map((move, at) =>
    html(
      "li",
      {},
      button({ class: owner(LETTERS.indexOf(move)) }, () => follow(answer.line, at + 1), move),
    ),
  );
  refill(byId("line"), ...line);
  byId("proof").hidden = answer.outcome === "unknown" || !!state.node.winner || state.game.reduced;
  drawSearch(entry);
}

/** @param {Entry} entry */
const draw = (entry) => keepingFocus(() => drawAnswer(entry));

/**
 * Finds what the book has after each move, so that it can be walked like an opening explorer.
 * @param {Entry} entry
 * @param {AbortSignal} signal
 */
async function readBook(entry, signal) {
  const { moves } = entry.answer;
  const next = await Promise.all(moves.map(({ position }) => lookUp(position, false, false, signal)));
  const notes = next.map(({ source, outcome, moves: replies }) => {
    const winning = replies.filter((reply) => reply.outcome === "win").map((reply) => reply.move);
    return source === "book"
      ? outcome === "win"
        ? `book: ${winning.join(" or ")} wins`
        : "book: all replies lose"
      : "";
  });
  entry.book = new Map(moves.flatMap(({ move }, at) => (notes[at] ? [[move, notes[at]]] : [])));
  draw(entry);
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
    take(await search(entry.answer.position, state.game.reduced, { time: budget, line: showsLine() }, signal, take));
  } catch (error) {
    if (!signal.aborted || known.get(subject) !== entry) entry.budget = earlier;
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
  const { max_time, max_certificate_bytes } = await limits();
  maxTime = max_time;
  byId("proof-size").textContent = `A certificate of up to ${max_certificate_bytes / 2 ** 20} MiB, for kauri verify`;
  signal.throwIfAborted();
  const entry = known.get(subject) ?? {
    answer: await lookUp(state.node.position, state.game.reduced, showsLine(), signal),
    budget: 0,
  };
  if (state.node.winner) await settled;
  signal.throwIfAborted();
  if (known.size >= REMEMBERED) known.clear();
  known.set(subject, entry);
  draw(entry);
  if (entry.answer.source === "book" && !entry.book) await readBook(entry, signal);
  if (entry.budget === 0 && maxTime > 0 && !reviewing() && searchable(entry.answer)) await deepen(entry, signal);
}

/** @param {boolean} isBusy */
function showDownload(isBusy) {
  byId("certify").textContent = isBusy ? "Writing the proof… Cancel" : "Download the proof";
  byId("certify").onclick = isBusy ? () => download.abort() : certify;
}

async function certify() {
  const { signal } = (download = new AbortController());
  showDownload(true);
  report("proof-error");
  await certificate(state.node.position, signal).then(
    (text) => saveAs("kauri-proof.txt", text),
    (error) => report("proof-error", error),
  );
  if (download.signal === signal) showDownload(false);
}

function refresh() {
  const next = wanted() ? `${state.node.position} ${showsLine()}` : "";
  if (next === subject) return;
  if (subject.split(" ", 3).join() !== next.split(" ", 3).join()) {
    download.abort();
    showDownload(false);
    report("proof-error");
  }
  subject = next;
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
hints.onchange = lineBox.ontoggle = refresh;
byId("extend").onclick = withEntry(deepen);
byId("stop").onclick = withEntry((entry) => {
  draw(entry);
  byId("extend").focus();
});
