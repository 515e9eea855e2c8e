// Starts the page.

import "./sections.js";
import "./game-board.js";
import "./notation.js";
import "./editing.js";
import "./sharing.js";
import "./play.js";
import "./puzzles.js";
import "./review.js";
import "./training.js";
import "./analysis.js";
import "./editor.js";
import "./tables.js";
import "./lessons.js";
import "./notices.js";
import { followAddress, savedGames } from "./state.js";
import { storage } from "./storage.js";

await savedGames.load(storage("localStorage"));
addEventListener("popstate", followAddress);
followAddress();
