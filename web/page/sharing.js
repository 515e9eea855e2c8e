// Taking a game away and bringing one back: records, links, the position box and the earlier games.

import { byId, html, refill, report, saveAs, typed } from "./dom.js";
import { link, record } from "./record.js";
import { attempt, newGame, onChange, openRecord, savedGames, state, update } from "./state.js";
import { title } from "./captions.js";

const position = typed("position", HTMLInputElement);
const games = typed("games", HTMLSelectElement);
const copied = typed("copied", HTMLTextAreaElement);

/**
 * The text is shown as well, since a page on plain HTTP has no clipboard.
 * @param {string} what
 * @param {string} text
 */
async function copy(what, text) {
  [copied.value, copied.hidden] = [text, false];
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  if (!isCopied) copied.select();
  byId("copy-note").textContent = isCopied ? `The ${what} is copied.` : `Copy the ${what} from here.`;
}

/** @param {string} text a position, a record or a link */
async function open(text) {
  const isPosition = /^\W*(start\W*$|\d+\s*:\s*\d+[^a-z]*\w*\W*$)/i.test(text);
  const reduced = state.game.reduced || /[?&]reduced=1/.test(text);
  if (isPosition) return update({ game: await newGame(text, "", reduced) });
  const { games, errors } = await openRecord(new Blob([text]), reduced);
  if (games[0]) update({ game: games[0] });
  report("problem", errors[0]);
}

onChange((previous) => {
  const { game, node } = state;
  if (node !== previous.node || !position.value) position.value = node.position;
  if (node !== previous.node) [copied.hidden, byId("copy-note").textContent] = [true, ""];
  const all = savedGames.all.includes(game) ? savedGames.all : [game, ...savedGames.all];
  refill(games, ...all.map((each) => html("option", { value: each.id }, each.isBlank ? "A new game" : title(each))));
  [games.value, byId("shelf").hidden] = [game.id, all.length < 2];
});

games.onchange = () => update({ game: savedGames.get(games.value) ?? state.game });
byId("copy-record").onclick = () => attempt(record(state.game).then((text) => copy("record", text)));
byId("copy-link").onclick = () =>
  attempt(link(state.game, state.flipped).then((rest) => copy("link", location.origin + location.pathname + rest)));
byId("save").onclick = () =>
  attempt(record(state.game).then((text) => saveAs("kauri-game.txt", new Blob([text], { type: "text/plain" }))));
byId("position-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(open(position.value));
};
