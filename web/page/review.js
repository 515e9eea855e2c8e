// Reviewing: opening records, and having their games or the one in hand graded.

import { byId, html, keepingFocus, plural, refill, report, typed } from "./dom.js";
import { drawFindings, lessons } from "./findings.js";
import { grade, summary } from "./grading.js";
import { adopt, readRecord } from "./opening.js";
import { asLink } from "./sharing.js";
import { linked, onChange, redraw, savedGames, state, update } from "./state.js";
import { setting } from "./storage.js";
import { isTraining, train } from "./training.js";

/** @import { Game } from "./game.js" */

const ERRORS_SHOWN = 5;

const record = typed("record", HTMLTextAreaElement);
const recordBox = typed("record-box", HTMLDetailsElement);
const file = typed("file", HTMLInputElement);
const time = setting(typed("review-time", HTMLSelectElement));

/** @type {AbortController | undefined} The review that is running. */
let work;

/** Whether the server's searches are wanted for a review. */
export const reviewing = () => !!work;

function clearError() {
  report("record-error");
  byId("open-rest").hidden = true;
}

onChange((previous) => {
  const { game, node, view } = state;
  const moves = game.main.slice(1);
  if (game !== previous.game) clearError();
  if (game !== previous.game || !moves[0]) recordBox.open = !moves[0] || !!record.value.trim();
  const isGraded = view === "review" && moves.some((move) => move.grade);
  const check = isGraded ? summary(game, (error) => report("record-error", error)) : undefined;
  byId("graded").hidden = !check || isTraining();
  byId("course-card").hidden = !check;
  byId("record-form").hidden = view !== "review" || isTraining();
  byId("grading").hidden = !work;
  byId("grade").hidden = !!work;
  byId("reading").hidden = game.remarks.length === 0;
  refill(byId("reading-notes"), ...game.remarks.map((remark) => html("li", {}, remark)));
  if (!check) return;
  // While the review runs, a range of moves that are not judged is only one that has not had its turn.
  drawFindings(game, work ? { ...check, hidden_blunders: [] } : check, node);
  const taught = lessons(game, check);
  byId("train").hidden = !!work || taught.length === 0;
  byId("train").onclick = () => train(game, taught);
});

/** @param {Game[]} games */
async function review(games) {
  const graded = games.filter((game) => game.root.next);
  if (!graded[0]) throw new Error("there are no moves to review; play some, paste a record or open a file");
  work?.abort();
  const own = new AbortController();
  work = own;
  redraw();
  try {
    await grade(graded, Number(time.value), own.signal, (done, all, at) => {
      typed("grading-bar", HTMLProgressElement).value = done / all;
      const place = graded[1] ? `Game ${at + 1} of ${graded.length}: ` : "";
      byId("grading-text").textContent = `${place}${done} of ${all} moves`;
    });
  } finally {
    if (work === own) work = undefined;
    redraw();
  }
}

/** Reviews the game in hand, and the others of its file. */
function reviewAtHand() {
  const { game } = state;
  return review([
    game,
    ...savedGames.all.filter((other) => other !== game && other.batch && other.batch === game.batch),
  ]);
}

/**
 * Puts the first game that has moves on the board. Games that come with grades are left as they came.
 * @param {Game[]} read
 */
async function take(read) {
  const games = adopt(savedGames, read);
  update({ game: games.find((game) => game.root.next) ?? games[0] });
  const ungraded = games.filter((_, at) => !read[at].main.some((node) => node.grade?.isCopied));
  if (ungraded[0]) await review(ungraded);
}

/**
 * What can be read of a faulty record may be a piece of a game, so it is opened only on request.
 * @param {Blob} body
 * @param {() => void} onRead
 */
async function open(body, onRead = () => {}) {
  const { games, errors } = await readRecord(body, /[?&]reduced=1/.test(record.value));
  const proceed = () => {
    onRead();
    return take(games);
  };
  if (!errors[0]) return proceed();
  byId("open-rest").hidden = !games[0];
  byId("open-rest").textContent = `Open what could be read: ${plural(games.length, "game")}`;
  byId("open-rest").onclick = () => begin(proceed);
  const more = errors.length > ERRORS_SHOWN ? [`and ${errors.length - ERRORS_SHOWN} more`] : [];
  throw new Error([...errors.slice(0, ERRORS_SHOWN), ...more].join("\n"));
}

/** The box is emptied once its text is a game, so whatever stands in it is still to be opened. */
async function reviewBox() {
  const url = asLink(record.value);
  if (!record.value.trim()) return reviewAtHand();
  if (!url) return open(new Blob([record.value]), () => (record.value = ""));
  const change = await linked(url);
  record.value = "";
  update({ ...change, view: "review" });
  if (!state.game.main.some((node) => node.grade?.isCopied)) await reviewAtHand();
}

/** @param {() => Promise<unknown>} action */
function begin(action) {
  keepingFocus(clearError);
  action().catch((error) => report("record-error", error));
}

byId("record-form").onsubmit = (event) => {
  event.preventDefault();
  begin(reviewBox);
};
byId("play-review").onclick = () => {
  update({ view: "review" });
  begin(reviewAtHand);
};
byId("open").onclick = () => file.click();
file.onchange = () => {
  const chosen = file.files?.[0];
  // So that opening the same file again counts as a change.
  file.value = "";
  if (chosen) begin(() => open(chosen));
};
byId("sample").onclick = () =>
  begin(async () => open(await (await fetch(new URL("published.txt", import.meta.url))).blob()));
byId("grading-stop").onclick = () => work?.abort();
