// The one game in hand and the section that shows it, tied to the address and the browser's history.

import { address } from "./address.js";
import { isWaiting } from "./connection.js";
import { Database } from "./database.js";
import { keepingFocus, report } from "./dom.js";
import { Game } from "./game.js";
import { addMoves, linkedGame } from "./opening.js";
import { SavedGames } from "./saved-games.js";

/** @import { Node } from "./node.js" */
/** @typedef {{view: string, game: Game, node: Node, flipped: boolean}} State */
/** Whether Back should undo a change. */
/** @typedef {"pushState" | "replaceState"} Entry */

const VIEWS = ["explore", "play", "review", "puzzles", "edit", "tables", "rules"];

export const savedGames = new SavedGames(new Database(), new BroadcastChannel("kauri.games"));

const blank = Game.begin();
/** @type {Readonly<State>} */
export let state = { view: "explore", game: blank, node: blank.root, flipped: false };

/** @type {((previous: State) => void)[]} */
const listeners = [];
/** Counts changes of game, so that a slow reply cannot undo a later one. */
let loads = 0;
let queue = Promise.resolve();
let queued = new AbortController();

/** @param {(previous: State) => void} listener */
export const onChange = (listener) => listeners.push(listener);

/** @param {State} previous */
export const redraw = (previous = state) => keepingFocus(() => listeners.forEach((listener) => listener(previous)));

/**
 * Stores a game that has gained moves, comments or grades, unless it has been deleted.
 * @param {Game} game
 */
const store = (game) => (game === state.game || savedGames.get(game.id)) && savedGames.keep(game);

/** @param {Game} game is stored, and what shows it is redrawn */
export function changed(game) {
  store(game);
  redraw();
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
  savedGames.keep(game);
  report("problem");
  const url = location.pathname + address(state);
  const place = { id: game.id, path: node.letters };
  const isSame = url === location.pathname + location.search && place.id === history.state?.id;
  try {
    history[isSame ? "replaceState" : entry](place, "", url);
  } catch {
    // Some browsers refuse a burst of history entries, as from a key held down. The next change catches up.
  }
  redraw(previous);
}

/**
 * Shows why an action failed, if it does.
 * @param {Promise<unknown>} action
 */
export const attempt = (action) => action.catch((error) => report("problem", error));

/**
 * Does an action once those before it are done, so that quick keys and clicks act on the positions they were meant for.
 * One that fails takes with it all that wait.
 * @param {(signal: AbortSignal) => unknown} action
 */
export function enqueue(action) {
  const { signal } = queued;
  const own = queue.then(async () => {
    signal.throwIfAborted();
    await action(signal);
  });
  queue = own;
  own.catch((error) => {
    if (queue === own) queue = Promise.resolve();
    report("problem", error);
  });
}

/**
 * The same for an action that needs no server. It drops those before it, if they wait for one that does not answer.
 * @param {() => unknown} action
 */
export function enqueueLocal(action) {
  if (isWaiting()) {
    queued.abort();
    queued = new AbortController();
    queue = Promise.resolve();
  }
  enqueue(action);
}

/** @type {typeof addMoves} Adds moves to a game's tree, and stores it. */
export async function extend(game, from, letters, signal) {
  const last = await addMoves(game, from, letters, signal);
  store(game);
  return last;
}

/**
 * Shows the game that `load` gives, unless another has been chosen meanwhile.
 * @param {Promise<Partial<State>>} load
 * @param {Entry} [entry]
 */
export async function show(load, entry) {
  loads += 1;
  const ticket = loads;
  const change = await load;
  if (ticket === loads) update(change, entry);
}

/**
 * What an address of the page asks for.
 * @param {Pick<URL, "search" | "hash">} url
 * @param {Game} [kept] the game, if it is at hand
 */
export async function linked(url, kept) {
  const given = new URLSearchParams(url.search);
  const view = VIEWS.find((view) => view === given.get("view")) ?? "explore";
  return { view, flipped: given.get("flip") === "1", game: kept ?? (await linkedGame(savedGames, url)) };
}

/** Shows what the history entry describes, or else the address. A mistyped address is left as it is, to be mended. */
export async function followAddress() {
  const kept = savedGames.get(history.state?.id);
  if (kept) kept.cursor = kept.root.find(history.state.path);
  try {
    await show(linked(location, kept), "replaceState");
  } catch (error) {
    redraw();
    report("problem", `This address cannot be shown: ${error instanceof Error ? error.message : error}`);
  }
}
