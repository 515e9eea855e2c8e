// What is known of the position on the board, and the search that finds out more.

import { limits, lookUp, measure } from "./api.js";
import { offerCertificate } from "./certificate.js";
import { button, byId, compact, html, keepingFocus, plural, refill, report, typed } from "./dom.js";
import { atTip, enginesTurn } from "./opponent.js";
import { LETTERS, owner, sum } from "./position.js";
import { reviewing } from "./review.js";
import { board, keys, settled, showsGame, sow, sowNow, takesMove } from "./game-board.js";
import { enqueue, extend, onChange, state, update } from "./state.js";
import { setting } from "./storage.js";
import { hidesAnswers } from "./training.js";
import { result } from "./captions.js";
import { details, marginWords, tag, verdict } from "./verdict.js";

/** @import { Answer, Move } from "./api.js" */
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

function wanted() {
  if (!showsGame() || hidesAnswers()) return false;
  if (state.view === "play") return hints.checked && !enginesTurn();
  return state.view !== "puzzles" || (atTip() && !!state.node.winner);
}

/** The best line costs far more than the rest of an answer, so it is asked for only while it is shown. */
const showsLine = () => lineBox.open && state.view !== "play";

/**
 * Adds a line to the game, and shows the position after some of its moves.
 * @param {string[]} line
 * @param {number} shown
 */
function follow(line, shown) {
  const { game, node } = state;
  enqueue(async (signal) => {
    const end = await extend(game, node, line.join(""), signal);
    if (state.node === node) update({ node: end.path[node.ply + shown] });
  });
}

/** @param {Answer} answer */
const provedMoves = (answer) => answer.moves.filter((move) => move.outcome !== "unknown").length;

/**
 * How far the bounds of its moves are from meeting.
 * @param {Answer} answer
 */
const slack = (answer) => sum(answer.moves.map((move) => move.net_high - move.net_low));

/** @param {Answer} answer */
const searchable = (answer) =>
  !state.node.winner &&
  (answer.outcome === "unknown" ||
    provedMoves(answer) < answer.moves.length ||
    slack(answer) > 0 ||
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
  const proved = `${provedMoves(answer)} of ${answer.moves.length} moves proved`;
  const reach = answer.outcome === "unknown" ? `Depth ${effort?.depth}` : proved;
  const spent = effort && `${reach}\n${compact(effort.nodes)} nodes in ${effort.seconds.toFixed(1)} s`;
  byId("search-text").textContent = spent ?? (searching ? "Searching…" : "");
  byId("stop").hidden = !searching;
  byId("extend").hidden = !searchable(answer) || nextBudget(entry) <= (searching ? budget : 0);
  refill(byId("extend"), `${searching ? "Extend to" : "Search"} ${nextBudget(entry)} s`);
}

/**
 * A move's row, which is a button only where the move can be made.
 * @param {Entry} entry
 * @param {Move} move
 */
function row({ answer, book }, move) {
  const { kind, text } = tag(answer, move);
  const notes = html("span", { class: "aside" }, book?.get(move.move) ?? details(move));
  const cells = [
    html("b", {}, move.move),
    html("span", { class: `tag ${kind}` }, text),
    html("span", {}, ...marginWords(answer, move), notes),
  ];
  // The second click of a double click lands on the row of another position.
  const play = (/** @type {MouseEvent} */ event) => event.detail < 2 && sow(move.move);
  return html("li", {}, takesMove() ? button({ "data-key": move.move }, play, ...cells) : html("div", {}, ...cells));
}

/** @param {Entry} entry */
function drawAnswer(entry) {
  const { answer } = entry;
  byId("analysis").removeAttribute("aria-busy");
  byId("verdict").classList.toggle("proved", answer.outcome !== "unknown");
  byId("verdict").setAttribute("aria-busy", String(searching));
  refill(byId("verdict"), ...verdict(answer, result(state.node)));
  const moves = state.node.winner && !takesMove() ? [] : answer.moves;
  board.label(new Map(moves.map((move) => [move.move, tag(answer, move)])));
  refill(byId("moves"), ...moves.map((move) => row(entry, move)));
  lineBox.hidden = answer.outcome === "unknown" || !!state.node.winner || state.view === "play";
  lineBox.hidden ||= showsLine() && answer.line.length === 0;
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
  const hasProof = answer.outcome !== "unknown" && !state.node.winner && !state.game.reduced;
  offerCertificate(hasProof && state.view !== "play" ? answer.position : "");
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
    if (source !== "book") return "";
    return outcome === "win" ? `book: ${winning.join(" or ")} wins` : "book: all replies lose";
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
  const earlier = entry.budget;
  const budget = nextBudget(entry);
  /** @param {Answer} answer */
  const take = (answer) => {
    // A new search starts from nothing, but what an earlier one proved stays true.
    const { outcome } = entry.answer;
    const lacksOutcome = outcome !== "unknown" && outcome !== answer.outcome;
    const gain = provedMoves(answer) - provedMoves(entry.answer);
    const behind = lacksOutcome || gain < 0 || (gain === 0 && slack(answer) > slack(entry.answer));
    entry.answer = behind ? { ...entry.answer, search: answer.search } : answer;
    draw(entry);
  };
  entry.budget = budget;
  searching = true;
  draw(entry);
  try {
    take(await measure(entry.answer.position, state.game.reduced, { time: budget, line: showsLine() }, signal, take));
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
  maxTime = (await limits(signal)).max_time;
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

function refresh() {
  const next = wanted() ? `${state.node.position} ${showsLine()}` : "";
  const entry = known.get(next);
  if (next === subject) return entry && !byId("analysis").hasAttribute("aria-busy") && draw(entry);
  if (!next.startsWith(subject.split(" ", 3).join(" "))) offerCertificate("");
  subject = next;
  board.label(new Map());
  byId("analysis").hidden = !subject;
  // The panel is about the last position until the answer comes.
  byId("analysis").setAttribute("aria-busy", "true");
  begin(subject ? analyse : async () => {});
}

/** @param {AbortSignal} signal */
async function playBest(signal) {
  const { node, game } = state;
  if (!wanted() || !takesMove()) return;
  const { moves } = known.get(subject)?.answer ?? (await lookUp(node.position, game.reduced, false, signal));
  if (moves[0] && state.node === node) await sowNow(moves[0].move, signal);
}

/** @param {(entry: Entry, signal: AbortSignal) => unknown} action */
const withEntry = (action) => () =>
  begin(async (signal) => {
    const entry = known.get(subject);
    if (entry) await action(entry, signal);
  });

onChange(refresh);
hints.onchange = lineBox.ontoggle = refresh;
keys.p = () => enqueue(playBest);
byId("search-retry").onclick = () => begin(analyse);
byId("extend").onclick = withEntry(deepen);
byId("stop").onclick = withEntry((entry) => {
  draw(entry);
  byId("extend").focus();
});
