// Switching between the page's sections.

import { byId } from "./dom.js";
import { onChange, state, update } from "./state.js";

/** @param {string} selector */
const all = (selector) => /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector));

onChange((previous) => {
  const { view, game } = state;
  // Until a puzzle is asked for, its section shows nothing of the game in hand.
  const shown = view === "puzzles" && !game.puzzle ? "no-puzzle" : view;
  for (const part of all("[data-in]")) part.hidden = !part.dataset.in?.split(" ").includes(shown);
  byId("workspace").classList.toggle("bare", shown === "no-puzzle");
  for (const link of all("[data-view]")) {
    const here = link.dataset.view === (view === "edit" ? "explore" : view);
    link.setAttribute("aria-current", here ? "page" : "false");
    if (here) document.title = `${link.textContent} · Kauri explorer`;
  }
  if (previous.view !== view) scrollTo(0, 0);
});

for (const link of all("[data-view]")) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { view = "explore" } = link.dataset;
    const match = view === state.view ? undefined : { play: state.game.match, puzzles: state.game.puzzle }[view];
    update(match ? { view, node: match.tip } : { view });
  };
}
