// Setting up a position. The draft may be anything, and is kept until it is used or cancelled. The server judges it.

import { byId, html, refill, report, typed } from "./dom.js";
import { piece } from "./pieces.js";
import { LETTERS, NAME, START, STORE, format, parse, sum } from "./position.js";
import { board } from "./game-board.js";
import { newGame } from "./opening.js";
import { onChange, state, update } from "./state.js";
import { recall, remember } from "./storage.js";

/** @import { Kind, Position, Side } from "./position.js" */

const TOTAL = { seeds: 60, cowries: 12 };
const form = typed("editor", HTMLFormElement);
const choice = (/** @type {string} */ name) => /** @type {RadioNodeList} */ (form.elements.namedItem(name));

let draft = parse(START);
let cameFrom = "explore";
/** The request for the draft's game, which leaving the editor cancels. */
let applying = new AbortController();
/** @type {{input: HTMLInputElement, kind: Kind, place: number}[]} */
const fields = [];

/**
 * @param {Position} position
 * @param {HTMLInputElement} [typedIn] is left as the user has it
 */
function show(position, typedIn) {
  draft = position;
  remember("sessionStorage", "draft", { from: state.node.position, draft });
  // A slip such as 500 seeds is kept and flagged, but not drawn in full.
  const drawn = (/** @type {Kind} */ kind) => draft[kind].map((count) => Math.min(count, 99));
  board.show({ ...draft, seeds: drawn("seeds"), cowries: drawn("cowries") });
  choice("mover").value = draft.mover;
  for (const { input, kind, place } of fields) if (input !== typedIn) input.value = String(draft[kind][place]);
  const totals = /** @type {Kind[]} */ (["seeds", "cowries"]).map((kind) => {
    const count = sum(draft[kind]);
    const right = count === TOTAL[kind] || (state.game.reduced && count < TOTAL[kind]);
    return html(
      "span",
      { class: right ? "right" : "wrong" },
      `${right ? "✓" : "✕"} ${count} of ${TOTAL[kind]} ${kind}`,
    );
  });
  refill(byId("totals"), ...totals);
  report("edit-error");
}

/**
 * @param {Kind} kind
 * @param {number} place
 * @param {number} count
 * @param {HTMLInputElement} [typedIn]
 */
function set(kind, place, count, typedIn) {
  if (place >= draft[kind].length) return;
  draft[kind][place] = Math.max(0, Math.trunc(count) || 0);
  show(draft, typedIn);
}

/**
 * @param {Kind} kind
 * @param {number} place
 * @param {string} label
 */
function field(kind, place, label) {
  const input = html("input", { type: "number", inputmode: "numeric", min: 0, "aria-label": label });
  input.oninput = () => set(kind, place, input.valueAsNumber, input);
  input.onchange = () => show(draft);
  input.onfocus = () => input.select();
  fields.push({ input, kind, place });
  return input;
}

/**
 * The grid of one side's counts, in the board's order.
 * @param {Side} side
 * @param {number[]} pits
 */
function grid(side, pits) {
  const row = (/** @type {Kind} */ kind) => pits.map((pit) => field(kind, pit, `${kind} in pit ${LETTERS[pit]}`));
  return [
    html("b", {}, NAME[side]),
    ...pits.map((pit) => html("span", {}, LETTERS[pit])),
    html("span", {}, "store"),
    piece("seeds"),
    ...row("seeds"),
    field("seeds", STORE[side], `${NAME[side]}'s store`),
    piece("cowries"),
    ...row("cowries"),
    html("span"),
  ];
}

byId("fields").append(...grid("north", [11, 10, 9, 8, 7, 6]), ...grid("south", [0, 1, 2, 3, 4, 5]));

onChange((previous) => {
  if (state.view !== "edit") return applying.abort();
  if (previous.view !== "edit") cameFrom = previous.view === "play" ? "play" : "explore";
  // Another tab or a review may redraw the page, and the draft stays as it is being typed.
  if (previous.view === "edit" && previous.node === state.node && byId("totals").textContent) return;
  const kept = recall("sessionStorage", "draft");
  show(kept?.from === state.node.position ? kept.draft : parse(state.node.position));
  board.allow(() => true);
  board.onPick = (place) => {
    const tool = choice("tool").value;
    const kind = tool.startsWith("seeds") ? "seeds" : "cowries";
    set(kind, place, draft[kind][place] + (tool.endsWith("+") ? 1 : -1));
  };
});

/** The button that was pressed is about to be hidden, and the keyboard needs somewhere to go on from. */
function leave() {
  remember("sessionStorage", "draft", null);
  byId("edit").focus();
}

byId("edit").onclick = () => {
  update({ view: "edit" });
  form.querySelector("input")?.focus({ preventScroll: true });
};
byId("edit-cancel").onclick = () => {
  update({ view: cameFrom }, "replaceState");
  leave();
};
byId("edit-start").onclick = () => show(parse(START));
byId("edit-clear").onclick = () => show({ ...draft, seeds: draft.seeds.fill(0), cowries: draft.cowries.fill(0) });
byId("edit-share").onclick = () => {
  const missing = TOTAL.seeds - sum(draft.seeds);
  if (missing <= 0) return report("edit-error", missing ? `there are ${-missing} too many seeds; take some away` : "");
  draft.seeds[STORE.south] += Math.ceil(missing / 2);
  draft.seeds[STORE.north] += Math.floor(missing / 2);
  show(draft);
};
for (const radio of choice("mover")) {
  radio.addEventListener("input", () =>
    show({ ...draft, mover: choice("mover").value === "south" ? "south" : "north" }),
  );
}
byId("editor").onsubmit = (event) => {
  event.preventDefault();
  applying.abort();
  applying = new AbortController();
  newGame(format(draft), "", state.game.reduced, applying.signal)
    .then((game) => update({ game, view: cameFrom }, "replaceState"))
    .then(leave, (error) => report("edit-error", error));
};
