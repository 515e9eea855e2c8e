// The examples of the rules. Each has a board of its own, so the game in hand is never touched.

import { replay } from "./api.js";
import { Board } from "./board.js";
import { button, html } from "./dom.js";
import { Game } from "./game.js";
import { LETTERS, NAME, owner, parse } from "./position.js";
import { attempt, onChange, state } from "./state.js";
import { caption } from "./captions.js";

/** @param {HTMLElement} figure has the position, the pit to try and what that teaches in its data */
function lesson(figure) {
  const { position = "", pit = "", moral = "" } = figure.dataset;
  const { cowries, mover } = parse(position);
  const board = new Board(html("div", { class: "board", role: "group", "aria-label": `Example: ${figure.title}` }));
  const words = html("p", { role: "status" });
  const again = button({}, reset, "Again");

  function reset() {
    board.show(parse(position));
    board.allow((place) => owner(place) === mover && cowries[place] > 0);
    words.textContent = `${NAME[mover]} is to move. Click pit ${pit}.`;
    if (document.activeElement === again) board.places[LETTERS.indexOf(pit)].element.focus();
    again.hidden = true;
  }

  /** @param {number} from */
  async function sow(from) {
    const played = await replay(position, LETTERS[from], false);
    const node = new Game(played).root.add(played.moves);
    board.allow(() => false);
    await board.sow(parse(position), from, parse(node.position));
    words.textContent = `${caption(node, false)} ${node.move === pit ? moral : `Now try pit ${pit}.`}`;
    again.hidden = false;
  }

  board.onPick = (from) => attempt(sow(from));
  figure.append(html("div", { class: "frame" }, board.element), html("figcaption", {}, words, again));
  figure.removeAttribute("title");
  reset();
}

onChange(() => {
  if (state.view !== "rules") return;
  /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".lesson:empty")).forEach(lesson);
});
