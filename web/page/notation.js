// The game's moves with their variations, comments and grades.

import { button, byId, html, markCurrent, refill, typed } from "./dom.js";
import { captureNote } from "./position.js";
import { costText, costValue } from "./margins.js";
import { MARK } from "./node.js";
import { endingText } from "./record.js";
import { hidesAnswers } from "./training.js";
import { showsGame } from "./game-board.js";
import { changed, onChange, state, update } from "./state.js";

/** @import { Node } from "./node.js" */

/** A cost of this many seeds is told beside its move. */
const COSTLY = 8;

const comment = typed("comment", HTMLTextAreaElement);

const typedLines = () => comment.value.split("\n").filter((text) => text.trim());

/** @param {string[]} texts */
const comments = (texts) => texts.map((text) => html("span", { class: "comment" }, text));

/**
 * @param {Node} node
 * @param {boolean} isNumbered
 */
function move(node, isNumbered) {
  const name = state.game.named(node);
  const verdict = node.grade?.verdict;
  const marks = [node.mark, ...node.glyphs].filter((mark) => mark && mark !== MARK[verdict ?? "unknown"]).join(" ");
  return button(
    { class: `move ${verdict ?? ""}`, "data-key": node.id, tabindex: -1 },
    () => update({ node }),
    html("small", { class: isNumbered ? "" : "unseen" }, name.slice(0, -1)),
    html("b", {}, node.move + marks),
    captureNote(node) && html("small", {}, captureNote(node)),
    verdict && MARK[verdict] && html("span", { "aria-hidden": "true" }, MARK[verdict]),
    verdict && html("span", { class: "unseen" }, verdict === "unknown" ? " not judged" : ` ${verdict}`),
  );
}

/**
 * What a review has to say after a move.
 * @param {Node} node
 */
function advice({ grade, isMistake }) {
  if (!grade || hidesAnswers()) return [];
  const isCostly = grade.cost && costValue(grade.cost) >= COSTLY;
  const cost = grade.cost && isCostly ? [`It ${costText(grade.cost)}.`] : [];
  const better = isMistake ? grade.better : isCostly ? (grade.cost?.cheaper.slice(0, 1) ?? []) : [];
  return [...cost, ...(better[0] ? [`Better was ${better.join(" or ")}.`] : [])];
}

/**
 * The line that begins with `first`.
 * @param {Node} first
 * @returns {HTMLElement[]}
 */
function line(first) {
  const parts = [];
  const variation = (/** @type {Node} */ other) => html("div", { class: "variation" }, ...line(other));
  let isApart = true;
  for (const node of first.end.path.slice(first.ply)) {
    const others = node.parent?.next === node ? node.parent.children.slice(1) : [];
    parts.push(...comments(node.preface), move(node, isApart || node.offset !== node.parent?.offset));
    parts.push(...comments(node.comments), ...advice(node).map((text) => html("span", { class: "advice" }, text)));
    parts.push(...others.map(variation));
    if (node.ending[0]) parts.push(html("span", { class: "ending" }, endingText(node)));
    if (node.endsLine) parts.push(...node.children.map(variation));
    isApart = others.length > 0;
  }
  return parts;
}

onChange((previous) => {
  const { game, node } = state;
  const list = byId("notation");
  if (!showsGame()) return;
  const hadFocus = list.contains(document.activeElement);
  const empty = html("span", { class: "aside" }, "No moves yet. Click a pit, or press its letter.");
  refill(list, ...comments(game.root.comments), ...(game.root.children[0] ? line(game.root.children[0]) : [empty]));
  const moves = [...list.querySelectorAll("button")];
  const current = moves.find((each) => each.dataset.key === String(node.id));
  markCurrent(moves, current ? moves.indexOf(current) : -1);
  // The arrow keys reach every move, so Tab stops at one only.
  for (const each of moves) each.tabIndex = each === (current ?? moves[0]) ? 0 : -1;
  if (hadFocus) (current ?? moves[0])?.focus({ preventScroll: true });
  const top = current?.offsetTop ?? 0;
  if (node !== previous.node && (top < list.scrollTop || top > list.scrollTop + list.clientHeight - 30)) {
    list.scrollTop = top - list.clientHeight / 2;
  }
  byId("comment-label").textContent = `Comment on ${node.move ? game.named(node) : "the game"}`;
  // Blank lines are no comments, but must not vanish while they are typed.
  const texts = [...node.preface, ...node.comments];
  if (node !== previous.node || typedLines().join("\n") !== texts.join("\n")) comment.value = texts.join("\n");
});

comment.oninput = () => {
  const { node, game } = state;
  node.comments = typedLines();
  node.preface = node.comments.splice(0, node.preface.length);
  changed(game);
};
