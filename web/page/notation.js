// The game's moves with their variations, comments and grades.

import { button, byId, html, markCurrent, refill, typed } from "./dom.js";
import { captureNote } from "./position.js";
import { MARK } from "./game.js";
import { showsGame } from "./game-board.js";
import { changed, onChange, state, update } from "./state.js";

/** @import { Node } from "./game.js" */

const comment = typed("comment", HTMLTextAreaElement);

/** @param {Node} node */
const comments = (node) => node.comments.map((text) => html("span", { class: "comment" }, text));

/**
 * @param {Node} node
 * @param {boolean} isNumbered
 */
function move(node, isNumbered) {
  const [name, verdict] = [state.game.named(node), node.grade?.verdict];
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
 * The line that begins with `first`.
 * @param {Node} first
 * @returns {HTMLElement[]}
 */
function line(first) {
  const parts = [];
  for (let node = first, isApart = true; node; node = node.children[0]) {
    const others = node.parent?.children[0] === node ? node.parent.children.slice(1) : [];
    const better = node.isMistake && node.grade?.better[0] ? [`Better was ${node.grade.better.join(" or ")}.`] : [];
    parts.push(move(node, isApart || node.offset !== node.parent?.offset), ...comments(node));
    parts.push(...better.map((text) => html("span", { class: "comment" }, text)));
    parts.push(...others.map((other) => html("div", { class: "variation" }, ...line(other))));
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
  refill(list, ...comments(game.root), ...(game.root.children[0] ? line(game.root.children[0]) : [empty]));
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
  byId("promote").hidden = node.isMain;
  byId("comment-label").textContent = `Comment on ${node.move ? game.named(node) : "the game"}`;
  if (document.activeElement !== comment || node !== previous.node) comment.value = node.comments.join("\n");
});

comment.oninput = () => {
  state.node.comments = comment.value.split("\n").filter((text) => text.trim());
  changed(state.game);
};
byId("promote").onclick = () => {
  state.node.promote();
  update({}, "replaceState");
};
