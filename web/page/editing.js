// Changing a game: its heading, and deleting moves or all of it. What takes anything away can be undone.

import { byId, isTyping, plural, typed } from "./dom.js";
import { Game } from "./game.js";
import { showsGame } from "./game-board.js";
import { merge } from "./merge.js";
import { changed, onChange, redraw, savedGames, state, update } from "./state.js";
import { title } from "./captions.js";

/** @import { Node } from "./node.js" */
/** @typedef {{description: string, undo: () => void}} Edit */

const NOTICE_MS = 15_000;
/** By tag. */
const FIELDS = ["Event", "South", "North", "Date"].map((name) => ({
  name,
  input: typed(`tag-${name.toLowerCase()}`, HTMLInputElement),
}));

/** @type {Edit[]} The latest is last. */
const edits = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let noticeTimer;

/** @param {string} text */
function tell(text) {
  byId("edited-text").textContent = text;
  byId("edited").hidden = !text;
  byId("undo-edit").hidden = edits.length === 0;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("edited").hidden = true), NOTICE_MS);
}

/** @param {Edit} edit */
function remember(edit) {
  edits.push(edit);
  tell(edit.description);
}

function undo() {
  edits.pop()?.undo();
  tell("");
}

/**
 * Changes the game in hand. Undoing that keeps whatever has been added since.
 * @param {string} description
 * @param {() => void} change
 */
function edit(description, change) {
  const { game, node } = state;
  const before = JSON.stringify(game);
  change();
  game.reattach();
  const after = JSON.stringify(game);
  const undo = () => {
    const current = savedGames.get(game.id) ?? game;
    merge(current, Game.parse(after), Game.parse(before));
    update({ game: current, node: current.root.find(node.letters) });
  };
  update({}, "replaceState");
  remember({ description, undo });
}

/** @param {Node} node goes, with all that follows it */
function deleteFrom(node) {
  const later = node.subtree.length - 1;
  const others = later ? ` and ${plural(later, "move")} after it` : "";
  edit(`Deleted ${state.game.named(node)}${others}.`, () => node.remove());
}

function deleteMove() {
  if (state.node.parent) deleteFrom(state.node);
}

/**
 * Goes on from a game that is no longer kept.
 * @param {string} description
 */
function leaveGame(description) {
  const { game, view } = state;
  update({ game: Game.begin(), view: view === "edit" ? "explore" : view }, "replaceState");
  remember({ description, undo: () => update({ game, view }) });
}

/** Redraws after another tab has changed or deleted games. */
export function followOtherTabs() {
  const { game, node } = state;
  if (!savedGames.get(game.id) && !game.isBlank) leaveGame("Another tab has deleted the game.");
  else if (game.cursor !== node) update({}, "replaceState");
  else redraw();
}

onChange((previous) => {
  const { game, node } = state;
  byId("delete-move").hidden = !node.parent;
  byId("delete-variation").hidden = node.isMain;
  byId("promote").hidden = node.isMain;
  byId("delete-game").hidden = game.isBlank;
  for (const { name, input } of FIELDS) {
    const implied = { Event: game.title, Date: game.date }[name] ?? "";
    if (document.activeElement !== input || game !== previous.game) input.value = game.tag(name) ?? implied;
  }
});

for (const { name, input } of FIELDS) {
  input.oninput = () => {
    const { game } = state;
    if (name === "Event") game.title = "";
    if (name === "Date") game.date = "";
    game.setTag(name, input.value.trim());
    changed(game);
  };
}
byId("delete-move").onclick = deleteMove;
byId("delete-variation").onclick = () => deleteFrom(state.node.branch ?? state.node);
byId("promote").onclick = () => edit("The variation is the main line now.", () => state.node.promote());
byId("delete-game").onclick = () => {
  savedGames.remove(state.game);
  leaveGame(`Deleted the game “${title(state.game)}”.`);
};
byId("undo-edit").onclick = undo;
byId("edited-undo").onclick = undo;
addEventListener("keydown", (event) => {
  if (isTyping(event) || event.altKey || event.shiftKey) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand && event.key === "z") undo();
  else if (!isCommand && event.key === "Delete" && showsGame()) deleteMove();
});
