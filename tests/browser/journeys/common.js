// What the journeys share: a server, and a few positions.

import { after } from "node:test";
import { START } from "../../../web/page/position.js";
import { serve } from "../server.js";

/** The longest win of the 1-seed table. */
const LONGEST = "0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s";

export const server = await serve();
after(server.stop);

export const reached = async (moves, position = START) => (await server.ask(position, moves)).position;

/** A table position near the end of the longest win, where South has winning and losing moves. */
export const ENDGAME = await (async () => {
  const { line } = await server.ask(LONGEST);
  for (let ply = line.length - 7; ; ply -= 1) {
    const answer = await server.ask(LONGEST, line.slice(0, ply).join(""));
    if (answer.to_move === "south" && answer.moves.at(-1).outcome === "loss") return answer;
  }
})();

/** Plays the solver's move, or with `nth` of -1 its last choice, until `selector` says `end`. */
export async function playOut(user, selector, end, nth = 0) {
  const turn = (selector, end) =>
    document.querySelector(selector).textContent.includes(end)
      ? "over"
      : document.querySelector('#board .pit[aria-disabled="false"]') && document.querySelector("#position").value;
  for (let position; (position = await user.until(turn, selector, end)) !== "over";) {
    await user.sow((await server.api("query", { position, time: 5, position_only: 1 })).moves.at(nth).move);
    await user.until((old) => document.querySelector("#position").value !== old, position);
  }
}

export const PUZZLE = await server.api("puzzle", { level: "easy", seed: 1 });
export const PUZZLE_ADDRESS = `?view=puzzles&puzzle=easy&position=${PUZZLE.position}`;
