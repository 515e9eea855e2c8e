// The games that this browser has seen, kept in its storage. A new game puts the last one here, so nothing is lost.

import { Game } from "./game.js";

const PREFIX = "kauri.game.1.";
/** More than a file may hold. Beyond this, or when the storage is full, the games untouched for longest go. */
const MOST_GAMES = 600;

export class SavedGames {
  /** @type {Map<string, Game>} */
  #games = new Map();

  /** @param {Storage | undefined} storage without one, games last as long as the page */
  constructor(storage) {
    this.storage = storage;
    for (const key of Object.keys(storage ?? {}).filter((key) => key.startsWith(PREFIX))) {
      try {
        this.#games.set(key.slice(PREFIX.length), Game.parse(storage?.getItem(key) ?? ""));
      } catch {
        // A damaged entry must not hide the others.
      }
    }
  }

  /** @param {string} id */
  get(id) {
    return this.#games.get(id);
  }

  /** The latest first; those of one file in its order. */
  get all() {
    return [...this.#games.values()].filter((game) => !game.isBlank).sort((a, b) => b.touched - a.touched);
  }

  /**
   * @param {Game} game
   * @returns {boolean} whether it will outlast the page
   */
  keep(game) {
    this.#games.set(game.id, game);
    if (game.isBlank) return true;
    const oldest = () => this.all.filter((other) => other !== game).pop();
    for (let isFull = this.#games.size > MOST_GAMES; ; isFull = true) {
      const dropped = isFull ? oldest() : undefined;
      if (dropped) {
        this.#games.delete(dropped.id);
        this.storage?.removeItem(PREFIX + dropped.id);
      }
      try {
        this.storage?.setItem(PREFIX + game.id, JSON.stringify(game));
        return !!this.storage;
      } catch {
        if (isFull && !dropped) return false;
      }
    }
  }
}
