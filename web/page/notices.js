// What the page says of the server and of the browser's storage.

import { giveUp, isWaiting, onConnection } from "./connection.js";
import { byId, report } from "./dom.js";
import { followOtherTabs } from "./editing.js";
import { savedGames } from "./state.js";

const CAUSE = { full: "This browser's storage is full", forbidden: "This browser does not let the page store games" };

onConnection(() => (byId("offline").hidden = !isWaiting()));
byId("give-up").onclick = giveUp;
byId("problem-close").onclick = () => report("problem");
byId("unstored-close").onclick = () => (byId("unstored").hidden = true);

/** The fault that was last shown, so that a notice which has been closed stays closed. */
let shown = "";

savedGames.onChange = () => {
  const { fault } = savedGames;
  if (fault !== shown) byId("unstored").hidden = !fault;
  shown = fault;
  if (fault) byId("unstored-text").textContent = `${CAUSE[fault]}, so new work is lost when this tab closes.`;
  followOtherTabs();
};

addEventListener("beforeunload", (event) => {
  if (savedGames.isAtRisk) event.preventDefault();
});
