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
  const instead = button({}, () => attempt(sow(LETTERS.indexOf(pit))), `Try pit ${pit}`);

  function reset() {
    board.show(parse(position));
    board.allow((place) => owner(place) === mover && cowries[place] > 0);
    words.textContent = `${NAME[mover]} is to move. Click pit ${pit}.`;
    if (document.activeElement === again) board.places[LETTERS.indexOf(pit)].element.focus();
    again.hidden = true;
    instead.hidden = true;
  }

  /** @param {number} from */
  async function sow(from) {
    const played = await replay(position, LETTERS[from], false);
    const node = new Game(played).root.add(played.moves);
    board.allow(() => false);
    await board.sow(parse(position), from, parse(node.position));
    const isRight = node.move === pit;
    words.textContent = `${caption(node, false)} ${isRight ? moral : `Now try pit ${pit}, from the first position.`}`;
    board.allow((place) => !isRight && LETTERS[place] === pit);
    again.hidden = false;
    if (isRight && document.activeElement === instead) again.focus();
    instead.hidden = isRight;
  }

  board.onPick = (from) => attempt(sow(from));
  figure.append(html("div", { class: "frame" }, board.element), html("figcaption", {}, words, instead, again));
  figure.removeAttribute("title");
  reset();
}

onChange(() => {
  if (state.view !== "rules") return;
  /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".lesson:empty")).forEach(lesson);
});
