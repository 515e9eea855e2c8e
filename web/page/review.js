// Reviewing: opening records, grading the game in hand, and showing its turning points and its chart.

import { limits } from "./api.js";
import { course } from "./charts.js";
import { button, byId, html, keepingFocus, markCurrent, plural, refill, report, typed } from "./dom.js";
import { MARK } from "./game.js";
import { grade, summary } from "./grading.js";
import { NAME, STORE, parse } from "./position.js";
import { changed, onChange, openRecord, savedGames, state, update } from "./state.js";
import { setting } from "./storage.js";
import { result } from "./captions.js";

/** @import { Check } from "../types.js" */
/** @import { Game } from "./game.js" */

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
 * @param {Check} check
 */
function moments(game, check) {
  const line = game.main;
  // A mistake leads to the position before it, where the board shows the better moves.
  const found = line
    .filter((node) => node.isMistake)
    .map((node) => {
      const { verdict = "unknown", better = [] } = node.grade ?? {};
      const what = verdict === "blunder" ? "Blunder: it throws away a proved win." : "Inaccuracy.";
      const text = what + (better[0] ? ` Better was ${better.join(" or ")}.` : "");
      return { node: node.parent ?? node, kind: String(verdict), head: game.named(node) + MARK[verdict], text };
    });
  for (const { side, first_ply, last_ply } of isGrading ? [] : check.hidden_blunders) {
    const text = `${NAME[side]} throws a win away somewhere here. A longer search may find the move.`;
    const head = `${game.named(line[first_ply])} to ${game.named(line[last_ply])}`;
    found.push({ node: line[first_ply], kind: "blunder", head, text });
  }
  const forGood = check.won_for_good?.ply;
  let holder;
  for (const [ply, side] of check.proved_winners.entries()) {
    if (side && (ply === forGood || (side !== holder && !line[ply].isMistake))) {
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

/**
 * @param {Game} game
 * @param {Check} check
 */
function chart(game, check) {
  const line = game.main;
  const plies = check.proved_winners.map((side, ply) => {
    const node = line[ply];
    const [south, north] = parse(node.position).seeds.slice(STORE.south);
    const [mistake, outlook] = [node.isMistake ? node.grade?.verdict : "", side ? `${NAME[side]} wins` : "not proved"];
    const title = `${ply ? game.named(node) : "Start"}: ${south}–${north}, ${outlook}${mistake ? `, ${mistake}` : ""}`;
    return { key: node.id, lead: south - north, kind: `${side ?? ""} ${mistake}`, title };
  });
  return course(plies, (ply) => update({ node: line[ply] }));
}

onChange(({ game: previous }) => {
  const { game, node, view } = state;
  const moves = game.main.slice(1);
  const isGraded = view === "review" && moves.some((move) => move.grade);
  const check = isGraded ? summary(game, (error) => report("record-error", error)) : undefined;
  byId("graded").hidden = byId("course-card").hidden = !check;
  byId("grading").hidden = !isGrading;
  byId("grade").hidden = isGrading;
  byId("reading").hidden = game.remarks.length === 0;
  refill(byId("reading-notes"), ...game.remarks.map((remark) => html("li", {}, remark)));
  if (game !== previous || !moves[0])
    typed("record-box", HTMLDetailsElement).open = !moves[0] || !byId("record-error").hidden;
  if (!check) return;
  const count = (/** @type {string} */ verdict) =>
    moves.filter((move) => (move.grade?.verdict ?? "unknown") === verdict).length;
  const blunders = count("blunder") + (isGrading ? 0 : check.hidden_blunders.length);
  const cause = check.tags["Termination"];
  const unfinished = cause ? `The game ended early: ${cause}` : "The game is unfinished";
  byId("graded-result").textContent =
    result(game.root.end) || (check.resigned ? `${NAME[check.resigned]} resigned` : unfinished);
  byId("graded-summary").textContent =
    `${plural(blunders, "blunder")} and ${plural(count("inaccuracy"), "inaccuracy", "inaccuracies")}; ` +
    `${count("unknown")} of ${plural(moves.length, "move")} not judged.`;
  refill(byId("moments"), ...moments(game, check));
  refill(byId("course"), chart(game, check));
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
  const games = [
    game,
    ...savedGames.all.filter((other) => other !== game && other.batch && other.batch === game.batch),
  ];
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
