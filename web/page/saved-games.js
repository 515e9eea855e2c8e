// The games that this browser has seen. None is ever dropped but by a person, and tabs merge their changes.

import { Game } from "./game.js";
import { merge } from "./merge.js";

/** @typedef {Pick<import("./database.js").Database, "all" | "get" | "update">} Database */

/** Where the first version of the page kept each game, in `localStorage`. */
const OLD_PREFIX = "kauri.game.1.";

/** @param {string} text */
function readable(text) {
  try {
    return Game.parse(text);
  } catch {
    // A damaged entry must not hide the others. It is left where it is.
    return undefined;
  }
}

export class SavedGames {
  /** @type {Map<string, Game>} */
  #games = new Map();
  /** @type {Map<string, string>} What the database had of each game when this tab last looked. */
  #seen = new Map();
  /** @type {Set<string>} Games that have changed, or have been deleted, since they were last written. */
  #unsaved = new Set();
  /** The database is used one step at a time. */
  #turn = Promise.resolve();
  #isWriting = false;
  #database;
  #channel;
  /** @type {"" | "full" | "forbidden"} Why games are not being stored. */
  fault = "";
  /** Is told when another tab has changed a game, and when `fault` changes. */
  onChange = () => {};

  /**
   * @param {Database} database
   * @param {Pick<BroadcastChannel, "postMessage" | "onmessage">} channel reaches the other tabs
   */
  constructor(database, channel) {
    this.#database = database;
    this.#channel = channel;
    channel.onmessage = ({ data: id }) => this.#inTurn(() => this.#refresh(id));
  }

  /** @param {Storage | undefined} old the first version's games move from here, once the database has them */
  async load(old) {
    await this.#inTurn(async () => {
      for (const text of await this.#database.all()) this.#takeIn(text);
    });
    const carried = [];
    for (const key of Object.keys(old ?? {}).filter((key) => key.startsWith(OLD_PREFIX))) {
      const game = readable(old?.getItem(key) ?? "");
      if (!game) continue;
      const known = this.#games.get(game.id);
      if (known) merge(known, undefined, game);
      this.keep(known ?? game);
      carried.push({ key, id: game.id });
    }
    await this.settled();
    for (const { key, id } of carried) if (!this.#unsaved.has(id)) old?.removeItem(key);
  }

  /** @param {string} id */
  get(id) {
    return this.#games.get(id);
  }

  /** The latest first; those of one file in its order. */
  get all() {
    return [...this.#games.values()].filter((game) => !game.isBlank).sort((a, b) => b.touched - a.touched);
  }

  /** Whether closing the page now would lose anything. */
  get isAtRisk() {
    return this.#unsaved.size > 0 || this.#isWriting;
  }

  /** Resolves once all that was asked for so far is stored, or has failed. */
  settled() {
    return this.#turn;
  }

  /** @param {Game} game new or changed */
  keep(game) {
    this.#games.set(game.id, game);
    if (!game.isBlank || this.#seen.has(game.id)) this.#save(game.id);
  }

  /** @param {Game} game */
  remove(game) {
    this.#games.delete(game.id);
    this.#save(game.id);
    // There may be room for the others now.
    for (const id of [...this.#unsaved]) this.#save(id);
  }

  /** @param {string} id */
  #save(id) {
    this.#unsaved.add(id);
    this.#inTurn(() => this.#write(id));
  }

  /** @param {() => Promise<void>} step */
  #inTurn(step) {
    this.#turn = this.#turn.then(step).catch((error) => {
      this.#setFault(error?.name === "QuotaExceededError" ? "full" : "forbidden");
    });
    return this.#turn;
  }

  /** @param {SavedGames["fault"]} fault */
  #setFault(fault) {
    if (fault === this.fault) return;
    this.fault = fault;
    this.onChange();
  }

  /**
   * Takes in a game as the database has it. Returns whether that was news.
   * @param {string} text
   */
  #takeIn(text) {
    const other = readable(text);
    const seen = other && this.#seen.get(other.id);
    if (!other || seen === text) return false;
    const own = this.#games.get(other.id);
    if (own) merge(own, seen ? Game.parse(seen) : undefined, other);
    else this.#games.set(other.id, other);
    this.#seen.set(other.id, text);
    return true;
  }

  /** @param {string} id */
  async #write(id) {
    if (!this.#unsaved.delete(id)) return;
    let hasMerged = false;
    const change = (/** @type {string | undefined} */ stored) => {
      const game = this.#games.get(id);
      if (game && stored && stored !== this.#seen.get(id)) hasMerged = this.#takeIn(stored);
      return game && JSON.stringify(game);
    };
    this.#isWriting = true;
    try {
      const text = await this.#database.update(id, change);
      if (text) this.#seen.set(id, text);
      else this.#seen.delete(id);
    } catch (error) {
      this.#unsaved.add(id);
      throw error;
    } finally {
      this.#isWriting = false;
    }
    this.#channel.postMessage(id);
    if (this.#unsaved.size === 0) this.#setFault("");
    if (hasMerged) this.onChange();
  }

  /** @param {string} id of a game that another tab has written or deleted */
  async #refresh(id) {
    const text = await this.#database.get(id);
    // Writing merges, and brings back a deleted game that has been worked on here.
    if (this.#unsaved.has(id)) return this.#write(id);
    if (text) {
      this.#takeIn(text);
    } else {
      this.#games.delete(id);
      this.#seen.delete(id);
    }
    this.onChange();
  }
}
