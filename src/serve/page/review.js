// Reviewing a recorded game: its graded moves, its turning points and its chart.

import { check, limits } from "./api.js";
import { course } from "./charts.js";
import { button, byId, html, markCurrent, plural, report, typed } from "./dom.js";
import { attempt, letters, load, onChange, state } from "./game.js";
import { NAME, STORE, captureNote, opponent, parse } from "./position.js";
import { result } from "./stage.js";

/** @import { Checked, Outcome } from "./api.js" */
/** @import { Side } from "./position.js" */
/** @typedef {Checked["moves"][number]} Move */

const MARK = { optimal: "★", sound: "✓", inaccuracy: "?!", blunder: "??", unknown: "" };

const record = typed("record", HTMLTextAreaElement);
const file = typed("file", HTMLInputElement);
const chooser = typed("games", HTMLSelectElement);

/** @type {Checked[]} */
let games = [];
let grading = new AbortController();

/** @returns {Checked | undefined} */
const chosen = () => games[chooser.selectedIndex];

/** @param {number} ply */
function goTo(ply) {
  const game = chosen();
  if (game) attempt(load(game.start, letters(game.moves), { ply, reduced: false }));
}

/** @param {Move} move */
const named = ({ number, side, move }) => `${number}${side === "south" ? "." : "…"} ${move}`;

/** @param {Move} move */
const isMistake = ({ verdict }) => verdict === "blunder" || verdict === "inaccuracy";

/** @type {(side: Side, outcome: Outcome) => Side | ""} */
const winner = (side, outcome) => (outcome === "unknown" ? "" : outcome === "win" ? side : opponent(side));

/**
 * Who is proved to win the first position, and the one after each move.
 * @param {Checked} game
 */
const winners = ({ start, moves }) => [
  winner(parse(start).mover, moves[0]?.before ?? "unknown"),
  ...moves.map(({ side, after }) => winner(side, after)),
];

/**
 * @param {Checked} game
 * @param {number} index
 */
function title({ title, tags }, index) {
  const players = tags.South && tags.North && `${tags.South} – ${tags.North}${tags.Date ? `, ${tags.Date}` : ""}`;
  return (players || title || `Game ${index + 1}`).slice(0, 120);
}

/** @param {Checked} game */
function moveRows({ moves }) {
  /** @type {Map<number, HTMLElement>} */
  const rows = new Map();
  for (const move of moves) {
    const { number, side, verdict, comments } = move;
    const row = rows.get(number) ?? html("li", {}, html("span", {}, `${number}.`));
    const said = `${named(move)} ${captureNote(move)}: ${verdict === "unknown" ? "not proved" : verdict}`;
    const look = { class: `${side} ${verdict}`, "aria-label": said, title: [said, ...comments].join("\n") };
    const cells = [html("b", {}, move.move), html("small", {}, captureNote(move)), MARK[verdict]];
    row.append(button(look, () => goTo(move.ply), ...cells));
    rows.set(number, row);
  }
  return rows.values();
}

/**
 * The mistakes, where each side is first proved to win, and the record's slips, in order.
 * @param {Checked} game
 */
function moments(game) {
  const { moves, won_for_good, warnings } = game;
  // A mistake leads to the position before it, where the board shows the better moves.
  const found = moves.filter(isMistake).map((move) => {
    const what = move.verdict === "blunder" ? "Blunder: it throws away a proved win." : "Inaccuracy.";
    const better = move.better.length ? ` Better was ${move.better.join(" or ")}.` : "";
    return { ply: move.ply - 1, kind: `${move.verdict}`, head: named(move) + MARK[move.verdict], text: what + better };
  });
  const after = (/** @type {number} */ ply) => (moves[ply - 1] ? named(moves[ply - 1]) : "Start");
  let holder = "";
  for (const [ply, side] of winners(game).entries()) {
    const forGood = ply === won_for_good?.ply;
    if (side && (forGood || (side !== holder && moves[ply - 1]?.verdict !== "blunder"))) {
      const text = `${NAME[side]} has a proved win${forGood ? " from here on" : ""}.`;
      found.push({ ply, kind: "", head: after(ply), text });
    }
    holder = side || holder;
  }
  found.push(...warnings.map(({ ply, message }) => ({ ply, kind: "", head: after(ply), text: `Warning: ${message}` })));
  return found
    .sort((a, b) => a.ply - b.ply)
    .map(({ ply, kind, head, text }) =>
      html(
        "li",
        {},
        button({ class: kind }, () => goTo(ply), html("b", {}, head), ` ${text}`),
      ),
    );
}

/** @param {Checked} game */
function chart(game) {
  const { start, moves } = game;
  const plies = winners(game).map((kind, ply) => {
    const move = ply > 0 ? moves[ply - 1] : undefined;
    const [south, north] = parse(move?.position ?? start).seeds.slice(STORE.south);
    const mistake = move && isMistake(move) ? move.verdict : undefined;
    const outlook = kind ? `${NAME[kind]} wins` : "not proved";
    return {
      lead: south - north,
      kind: `${kind} ${mistake === "inaccuracy" ? mistake : ""}`,
      mark: mistake ? MARK[mistake] : "",
      title: `${move ? named(move) : "Start"}: ${south}–${north}, ${outlook}`,
    };
  });
  return course(plies, goTo);
}

function show() {
  const game = chosen();
  if (!game) return;
  const { moves, final, winner, skipped, notes, out_of_time } = game;
  const count = (/** @type {string} */ verdict) => moves.filter((move) => move.verdict === verdict).length;
  const ending = result({ position: final, winner }) || "The game is unfinished";
  byId("graded-result").textContent = ending;
  byId("graded-summary").textContent =
    `${plural(count("blunder"), "blunder")} and ${plural(count("inaccuracy"), "inaccuracy", "inaccuracies")} found; ` +
    `${count("unknown")} of ${plural(moves.length, "move")} could not be judged.` +
    (out_of_time ? " The server's search time ran out; review this game alone to judge more." : "");
  byId("moments").replaceChildren(...moments(game));
  byId("graded-moves").replaceChildren(...moveRows(game));
  byId("course").replaceChildren(chart(game));
  const remarks = [
    ...skipped.map(({ input_line, text }) => `Line ${input_line}: skipped “${text}”`),
    ...notes.map(({ input_line, message }) => `Line ${input_line}: ${message}`),
  ];
  byId("reading").hidden = remarks.length === 0;
  byId("reading-notes").replaceChildren(...remarks.map((remark) => html("li", {}, remark)));
  if (state.view === "review") goTo(moves.length);
}

/** Points the list and the chart at the board's position, if that is in the game. */
function locate() {
  const game = chosen();
  byId("graded").hidden = byId("course-card").hidden = state.view !== "review" || !game;
  if (!game) return;
  const onBoard = letters(state.steps.slice(0, state.ply + 1));
  const ply = state.steps[0].position === game.start && letters(game.moves).startsWith(onBoard) ? state.ply : -1;
  const list = byId("graded-moves");
  const moves = list.querySelectorAll("button");
  markCurrent(moves, ply - 1);
  markCurrent(byId("course").querySelectorAll("button"), ply);
  const top = ply > 0 ? moves[ply - 1].offsetTop : list.scrollTop;
  if (top < list.scrollTop || top > list.scrollTop + list.clientHeight - 30)
    list.scrollTop = top - list.clientHeight / 2;
}

/**
 * @param {Blob} body a file goes as its bytes, for the server to find its encoding
 * @param {AbortSignal} signal
 */
async function fetchGames(body, signal) {
  const { max_time, max_body_bytes } = await limits();
  if (body.size > max_body_bytes) {
    throw new Error(`the record is larger than ${max_body_bytes / 1024} KiB; split it, or use kauri check`);
  }
  const time = Math.min(max_time, Number(typed("review-time", HTMLSelectElement).value));
  return check(body, time, signal, ({ graded, positions }) => {
    typed("grading-bar", HTMLProgressElement).value = graded / positions;
    byId("grading-text").textContent = `Judged ${graded} of ${positions} positions…`;
  });
}

/** @param {Blob} body */
async function grade(body) {
  grading.abort();
  const { signal } = (grading = new AbortController());
  games = [];
  locate();
  report("record-error");
  typed("grading-bar", HTMLProgressElement).value = 0;
  byId("grading-text").textContent = "Reading…";
  byId("grading").hidden = false;
  const read = await fetchGames(body, signal).catch((error) => [{ error: String(error.message) }]);
  if (signal.aborted) return;
  const errors = read.flatMap((game) => ("error" in game ? game.error : []));
  games = read.flatMap((game) => ("error" in game ? [] : game));
  byId("grading").hidden = true;
  report("record-error", [...errors.slice(0, 5), ...(errors[5] ? [`and ${errors.length - 5} more`] : [])].join("\n"));
  typed("record-box", HTMLDetailsElement).open = errors.length > 0;
  chooser.replaceChildren(...games.map((game, index) => html("option", {}, title(game, index))));
  show();
  locate();
  if (errors.length === 0) chooser.focus({ preventScroll: true });
}

onChange(locate);
chooser.onchange = show;
byId("record-form").onsubmit = (event) => {
  event.preventDefault();
  grade(new Blob([record.value]));
};
byId("open").onclick = () => file.click();
file.onchange = () => {
  const opened = file.files?.[0];
  // So that opening the same file again counts as a change.
  file.value = "";
  if (opened) grade(opened);
};
byId("sample").onclick = () =>
  attempt(
    fetch("published.txt").then(async (response) => {
      record.value = await response.text();
      await grade(new Blob([record.value]));
    }),
  );
byId("grading-stop").onclick = () => {
  grading.abort();
  byId("grading").hidden = true;
};
