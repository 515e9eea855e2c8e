// The one game in hand and the section that shows it, tied to the address and the browser's history.

import { address } from "./address.js";
import { read, replay } from "./api.js";
import { keepingFocus, report } from "./dom.js";
import { Game } from "./game.js";
import { SavedGames } from "./saved-games.js";
import { storage } from "./storage.js";

/** @import { Node } from "./game.js" */
/** @import { Side } from "./position.js" */
/** @typedef {{view: string, game: Game, node: Node, flipped: boolean}} State */
/** Whether Back should undo a change. */
/** @typedef {"pushState" | "replaceState"} Entry */

const VIEWS = ["explore", "play", "review", "puzzles", "edit", "tables", "rules"];

export const savedGames = new SavedGames(storage("localStorage"));

const blank = new Game();
/** @type {Readonly<State>} */
export let state = { view: "explore", game: blank, node: blank.root, flipped: false };

/** @type {((previous: State) => void)[]} */
const listeners = [];
/** Counts changes of game, so that a slow reply cannot undo a later one. */
let loads = 0;
let queue = Promise.resolve();

/** @param {(previous: State) => void} listener */
export const onChange = (listener) => listeners.push(listener);

/** @param {State} previous */
const notify = (previous) => keepingFocus(() => listeners.forEach((listener) => listener(previous)));

/**
 * Stores a game that has gained moves, comments or grades, and redraws what shows it.
 * @param {Game} game
 */
export function changed(game) {
  savedGames.keep(game);
  notify(state);
}

/**
 * @param {Partial<State>} change another game comes with its own cursor
 * @param {Entry} entry
 */
export function update(change, entry = "pushState") {
  const previous = state;
  state = { ...state, node: (change.game ?? state.game).cursor, ...change };
  const { game, node } = state;
  loads += Number(game !== previous.game);
  game.cursor = node;
  if (!game.batch) game.touched = Date.now();
  report(
    "problem",
    savedGames.keep(game) ? "" : "This browser cannot store the game. Save it or copy its link to keep it.",
  );
  const [url, place] = [location.pathname + address(state), { id: game.id, path: node.letters }];
  const isSame = url === location.pathname + location.search && place.id === history.state?.id;
  try {
    history[isSame ? "replaceState" : entry](place, "", url);
  } catch {
    // Some browsers refuse a burst of history entries, as from a key held down. The next change catches up.
  }
  notify(previous);
}

/**
 * Shows why an action failed, if it does.
 * @param {Promise<unknown>} action
 */
export const attempt = (action) => action.catch((error) => report("problem", error));

/**
 * Does an action once those before it are done, so that quick keys and clicks act on the positions they were meant for.
 * One that fails takes with it all that wait.
 * @param {() => unknown} action
 */
export function enqueue(action) {
  const own = (queue = queue.then(action).then(() => {}));
  own.catch((error) => {
    if (queue === own) queue = Promise.resolve();
    report("problem", error);
  });
}

/**
 * Adds moves to a game's tree.
 * @param {Game} game
 * @param {Node} from
 * @param {string} letters
 * @returns {Promise<Node>} the last
 */
export async function extend(game, from, letters) {
  const known = from.find(letters);
  const rest = letters.slice(known.ply - from.ply);
  const last = rest ? known.add((await replay(known.position, rest, game.reduced)).moves) : known;
  savedGames.keep(game);
  return last;
}

/**
 * A new game. Rejects if the server refuses it.
 * @param {string} position
 * @param {string} moves
 * @param {boolean} reduced
 */
export async function newGame(position, moves = "", reduced = false) {
  const played = await replay(position, moves, reduced);
  const game = new Game(played, reduced);
  [game.passed, game.cursor] = [played.passed, game.root.add(played.moves)];
  return game;
}

/**
 * The games of a record or a link, which are saved, and why any others cannot be read.
 * @param {Blob} body
 * @param {boolean} reduced
 */
export async function openRecord(body, reduced) {
  const all = await read(body, reduced);
  const games = all.flatMap((game) => ("error" in game ? [] : Game.fromRecord(game, reduced)));
  for (const [index, game] of games.entries()) {
    [game.batch, game.touched] = [games[1] ? games[0].id : "", games[0].touched - index / 1000];
    savedGames.keep(game);
  }
  return { games, errors: all.flatMap((game) => ("error" in game ? game.error : [])) };
}

/** @param {URLSearchParams} given */
async function linkedGame(given) {
  const [record, reduced] = [new URLSearchParams(location.hash.slice(1)).get("record"), given.get("reduced") === "1"];
  const { games, errors } = record ? await openRecord(new Blob([record]), reduced) : { games: [], errors: [] };
  if (errors[0]) throw new Error(errors[0]);
  const game = games[0] ?? (await newGame(given.get("position") ?? "start", "", reduced));
  const [moves, ply] = [(given.get("moves") ?? "").replace(/[\s,;]/g, ""), given.get("ply") ?? ""];
  const last = moves ? await extend(game, game.root, moves) : game.root.end;
  game.cursor = (/^\d+$/.test(ply) && last.path[Number(ply)]) || last;
  const human = /** @type {Side[]} */ (["south", "north"]).find((side) => side === given.get("side"));
  game.match = human && { human, tip: last };
  return game;
}

/** Shows what the history entry describes, or else the address. A mistyped address is left as it is, to be mended. */
export async function followAddress() {
  const [given, ticket] = [new URLSearchParams(location.search), (loads += 1)];
  const look = {
    view: VIEWS.find((view) => view === given.get("view")) ?? "explore",
    flipped: given.get("flip") === "1",
  };
  const kept = savedGames.get(history.state?.id);
  try {
    const game = kept ?? (await linkedGame(given));
    if (ticket === loads)
      update({ ...look, game, node: kept ? kept.root.find(history.state.path) : game.cursor }, "replaceState");
  } catch (error) {
    notify(state);
    report("problem", `This address cannot be shown: ${error instanceof Error ? error.message : error}`);
  }
}
