// Starts the page.

import "./sections.js";
import "./game-board.js";
import "./notation.js";
import "./sharing.js";
import "./play.js";
import "./puzzles.js";
import "./review.js";
import "./analysis.js";
import "./editor.js";
import "./tables.js";
import "./lessons.js";
import { onConnection } from "./api.js";
import { byId } from "./dom.js";
import { followAddress } from "./state.js";

onConnection((isUp) => (byId("offline").hidden = isUp));
addEventListener("popstate", followAddress);
followAddress();
