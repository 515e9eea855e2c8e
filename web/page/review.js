// Reviewing: opening records, grading the game in hand, and showing its turning points and its chart.

import { limits } from "./api.js";
import { course } from "./charts.js";
import { button, byId, html, keepingFocus, markCurrent, plural, refill, report, typed } from "./dom.js";
import { hiddenBlunders, winners } from "./findings.js";
import { grade } from "./grading.js";
import { NAME, STORE, opponent, parse } from "./position.js";
import { MARK, isMistake } from "./record.js";
import { changed, onChange, openRecord, shelf, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./story.js";

/** @import { Game, Node } from "./game.js" */

const record = typed("record", HTMLTextAreaElement);
const file = typed("file", HTMLInputElement);
const time = setting(typed("review-time", HTMLSelectElement));

let work = new AbortController();
let isGrading = false;
/** The text of the box that was last opened, so that pressing Review again goes on with its games. */
let opened = "";

/** Whether the server's searches are wanted for a review. */
export const reviewing = () => isGrading;

/**
 * The mistakes, and where each side is first proved to win, in order.
 * @param {Game} game
 */
function moments(game) {
  const line = game.main;
  // A mistake leads to the position before it, where the board shows the better moves.
  const found = line.filter(isMistake).map((node) => {
    const { verdict = "unknown", better = [] } = node.grade ?? {};
    const what = verdict === "blunder" ? "Blunder: it throws away a proved win." : "Inaccuracy.";
    const text = what + (better[0] ? ` Better was ${better.join(" or ")}.` : "");
    return { node: node.parent ?? node, kind: String(verdict), head: game.named(node) + MARK[verdict], text };
  });
  for (const { side, first, last } of isGrading ? [] : hiddenBlunders(line)) {
    const text = `${NAME[side]} throws a win away somewhere here. A longer search may find the move.`;
    found.push({ node: first, kind: "blunder", head: `${game.named(first)} to ${game.named(last)}`, text });
  }
  const known = winners(line);
  const forGood = 1 + known.map((side) => side === known.at(-1)).lastIndexOf(false);
  let holder;
  for (const [ply, side] of known.entries()) {
    if (side && (ply === forGood || (side !== holder && !isMistake(line[ply])))) {
      const text = `${NAME[side]} has a proved win${ply === forGood ? " from here on" : ""}.`;
      found.push({ node: line[ply], kind: "", head: ply ? game.named(line[ply]) : "Start", text });
    }
    holder = side ?? holder;
  }
  found.sort((a, b) => a.node.ply - b.node.ply);
  return found.map(({ node, kind, head, text }) =>
    html(
      "li",
      {},
      button({ class: kind, "data-key": `${node.id}${kind}` }, () => update({ node }), html("b", {}, head), ` ${text}`),
    ),
  );
}

/** @param {Game} game */
function chart(game) {
  const line = game.main;
  const plies = winners(line).map((side, ply) => {
    const [node, [south, north]] = [line[ply], parse(line[ply].position).seeds.slice(STORE.south)];
    const [mistake, outlook] = [isMistake(node) ? node.grade?.verdict : "", side ? `${NAME[side]} wins` : "not proved"];
    const title = `${ply ? game.named(node) : "Start"}: ${south}–${north}, ${outlook}${mistake ? `, ${mistake}` : ""}`;
    return { key: node.id, lead: south - north, kind: `${side ?? ""} ${mistake}`, title };
  });
  return course(plies, (ply) => update({ node: line[ply] }));
}

/** @param {Game} game */
function ending(game) {
  const [winner, written] = [winners(game.main).at(-1), game.tag("result") ?? ""];
  const agrees = /^\d+\D+\d+$/.test(written) && written !== (winner === "south" ? "0-1" : "1-0");
  return result(game.root.end) || (winner && agrees ? `${NAME[opponent(winner)]} resigned` : "The game is unfinished");
}

onChange(({ game: previous }) => {
  const { game, node, view } = state;
  const moves = game.main.slice(1);
  byId("graded").hidden = byId("course-card").hidden = view !== "review" || !moves.some((move) => move.grade);
  byId("grading").hidden = !isGrading;
  byId("grade").hidden = isGrading;
  byId("reading").hidden = game.remarks.length === 0;
  refill(byId("reading-notes"), ...game.remarks.map((remark) => html("li", {}, remark)));
  if (game !== previous || !moves[0])
    typed("record-box", HTMLDetailsElement).open = !moves[0] || !byId("record-error").hidden;
  if (byId("graded").hidden) return;
  const count = (/** @type {string} */ verdict) =>
    moves.filter((move) => (move.grade?.verdict ?? "unknown") === verdict).length;
  const blunders = count("blunder") + (isGrading ? 0 : hiddenBlunders(game.main).length);
  byId("graded-result").textContent = ending(game);
  byId("graded-summary").textContent =
    `${plural(blunders, "blunder")} and ${plural(count("inaccuracy"), "inaccuracy", "inaccuracies")}; ` +
    `${count("unknown")} of ${plural(moves.length, "move")} not judged.`;
  refill(byId("moments"), ...moments(game));
  refill(byId("course"), chart(game));
  markCurrent(byId("course").querySelectorAll("button"), node.isMain ? node.ply : -1);
});

/**
 * Puts the first game of a record on the board. If it has none, the game in hand stays.
 * @param {Blob} body a file goes as its bytes, for the server to find its encoding
 * @param {boolean} reduced
 */
async function open(body, reduced) {
  const { max_body_bytes } = await limits();
  if (body.size > max_body_bytes) {
    throw new Error(`the record is larger than ${max_body_bytes / 1024} KiB; split it, or use kauri check`);
  }
  const { games, errors } = await openRecord(body, reduced);
  report("record-error", [...errors.slice(0, 5), ...(errors[5] ? [`and ${errors.length - 5} more`] : [])].join("\n"));
  if (games[0]) update({ game: games[0] });
  return games.length > 0;
}

/** @param {Blob} [body] a record to open first */
async function review(body) {
  report("record-error");
  if (body && !(await open(body, /[?&]reduced=1/.test(record.value)))) return;
  opened = record.value;
  const { game } = state;
  if (!game.root.children[0]) throw new Error("there are no moves to review; play some, paste a record or open a file");
  work.abort();
  const { signal } = (work = new AbortController());
  const games = [game, ...shelf.all.filter((other) => other !== game && other.batch && other.batch === game.batch)];
  isGrading = true;
  changed(game);
  try {
    await grade(games, Number(time.value), signal, (done, all, at) => {
      typed("grading-bar", HTMLProgressElement).value = done / all;
      byId("grading-text").textContent =
        `${games[1] ? `Game ${at + 1} of ${games.length}: ` : ""}${done} of ${all} moves`;
    });
  } finally {
    if (work.signal === signal) isGrading = false;
    changed(game);
  }
}

/** @param {Blob} [body] */
const begin = (body) => review(body).catch((error) => keepingFocus(() => report("record-error", error)));

byId("record-form").onsubmit = (event) => {
  event.preventDefault();
  begin(record.value.trim() && record.value !== opened ? new Blob([record.value]) : undefined);
};
byId("play-review").onclick = () => {
  update({ view: "review" });
  begin();
};
byId("open").onclick = () => file.click();
file.onchange = () => {
  const chosen = file.files?.[0];
  // So that opening the same file again counts as a change.
  file.value = "";
  if (chosen) begin(chosen);
};
byId("sample").onclick = () =>
  fetch("published.txt").then(
    async (reply) => begin(await reply.blob()),
    (error) => report("record-error", error),
  );
byId("grading-stop").onclick = () => work.abort();
