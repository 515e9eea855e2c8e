// Taking a game away and bringing one back: records, links, the position box and the earlier games.

import { link, record } from "./address.js";
import { byId, html, refill, saveAs, typed } from "./dom.js";
import { adopt, newGame, readRecord } from "./opening.js";
import { attempt, linked, onChange, savedGames, show, state, update } from "./state.js";
import { title } from "./captions.js";

/** @import { Game } from "./game.js" */
/** @import { State } from "./state.js" */

const LONGEST_NAME = 60;

const position = typed("position", HTMLInputElement);
const games = typed("games", HTMLSelectElement);
const copied = typed("copied", HTMLTextAreaElement);

/**
 * The text is shown as well, since a page on plain HTTP has no clipboard.
 * @param {string} what
 * @param {string} text
 */
async function copy(what, text) {
  copied.value = text;
  copied.hidden = false;
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  if (!isCopied) copied.select();
  byId("copy-note").textContent = isCopied ? `The ${what} is copied.` : `Copy the ${what} from here.`;
}

/**
 * The address in a text that is nothing but a link to the page.
 * @param {string} text
 */
export function asLink(text) {
  const [, address] = text.trim().match(/^<?((?:https?:\/\/|\/?\?)\S*?)>?$/) ?? [];
  const hasGame = /[?&#](position|moves|record)=/.test(address ?? "");
  return hasGame ? new URL(address, location.href) : undefined;
}

/**
 * @param {string} text a position, a record or a link
 * @returns {Promise<Partial<State>>}
 */
async function open(text) {
  const url = asLink(text);
  if (url) return linked(url);
  const reduced = state.game.reduced || /[?&]reduced=1/.test(text);
  const isPosition = /^\W*(start\W*$|\d+\s*:\s*\d+[^a-z]*\w*\W*$)/i.test(text);
  const { games, errors } = isPosition
    ? { games: [await newGame(text, "", reduced)], errors: [] }
    : await readRecord(new Blob([text]), reduced);
  if (errors[0]) throw new Error(errors[0]);
  return { game: adopt(savedGames, games)[0], view: state.view === "puzzles" ? "explore" : state.view };
}

/**
 * Such as "Ada-Bea-2026-12-30.txt". It has nothing that a file system could refuse or take for a path.
 * @param {Game} game
 */
function fileName(game) {
  const players = game.tag("south") && game.tag("north") && `${game.tag("south")} ${game.tag("north")}`;
  const words = (players || game.tag("event") || game.title || "kauri game").match(/[\p{L}\p{N}]+/gu) ?? ["kauri"];
  const date = (game.tag("date") ?? game.date).match(/\d+/g) ?? [];
  return `${[[...words.join("-")].slice(0, LONGEST_NAME).join(""), ...date.slice(0, 3)].join("-")}.txt`;
}

/**
 * @param {string} name
 * @param {Game[]} games
 */
async function save(name, games) {
  const records = [];
  for (const game of games) records.push(await record(game));
  saveAs(name, new Blob([records.join("\n")], { type: "text/plain" }));
}

onChange((previous) => {
  const { game, node } = state;
  if (node !== previous.node || !position.value) position.value = node.position;
  if (node !== previous.node) {
    copied.hidden = true;
    byId("copy-note").textContent = "";
  }
  const kept = savedGames.all;
  const all = kept.includes(game) ? kept : [game, ...kept];
  refill(games, ...all.map((each) => html("option", { value: each.id }, each.isBlank ? "A new game" : title(each))));
  games.value = game.id;
  byId("shelf").hidden = all.length < 2;
  byId("save-all").hidden = all.length < 2;
});

games.onchange = () => update({ game: savedGames.get(games.value) ?? state.game });
byId("copy-record").onclick = () => attempt(record(state.game).then((text) => copy("record", text)));
byId("copy-link").onclick = () =>
  attempt(link(state).then((rest) => copy("link", location.origin + location.pathname + rest)));
byId("save").onclick = () => attempt(save(fileName(state.game), [state.game]));
for (const id of ["save-all", "unstored-save"]) {
  byId(id).onclick = () => attempt(save("kauri-games.txt", savedGames.all));
}
byId("position-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(show(open(position.value)));
};
