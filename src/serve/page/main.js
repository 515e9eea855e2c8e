// Starts the page, and switches between its sections.

import "./stage.js";
import "./analysis.js";
import "./editor.js";
import "./play.js";
import "./review.js";
import "./tables.js";
import { Board } from "./board.js";
import { byId } from "./dom.js";
import { attempt, onChange, refuseAddress, state, update, visit } from "./game.js";
import { START, parse } from "./position.js";

/** @param {string} selector */
const all = (selector) => /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector));

onChange((previous) => {
  for (const part of all("[data-in]")) part.hidden = !part.dataset.in?.split(" ").includes(state.view);
  for (const link of all("[data-view]")) {
    const here = link.dataset.view === (state.view === "edit" ? "explore" : state.view);
    link.setAttribute("aria-current", here ? "page" : "false");
    if (here) document.title = `${link.textContent} · Kauri explorer`;
  }
  if (previous.view !== state.view) scrollTo(0, 0);
});

for (const link of all("[data-view], [data-link]")) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.dataset.view) update({ view: link.dataset.view, human: undefined });
    else attempt(visit(link.getAttribute("href") ?? "", "pushState"));
  };
}

new Board(byId("diagram")).show(parse(START));

const follow = () => visit(location.search, "replaceState").catch(refuseAddress);
addEventListener("popstate", follow);
follow();
