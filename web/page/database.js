// The browser's database of games: the text of each, by its id.

import { openDB } from "./vendor/idb.js";

const GAMES = "games";

export class Database {
  /** @type {import("./vendor/idb.js").IDBPDatabase | undefined} */
  #connection;

  /** A connection that the browser has closed, or that is in a later version's way, is made again when it is needed. */
  async #connect() {
    const forget = () => {
      this.#connection?.close();
      this.#connection = undefined;
    };
    this.#connection ??= await openDB("kauri", 1, {
      upgrade: (fresh) => fresh.createObjectStore(GAMES),
      blocking: forget,
      terminated: forget,
    });
    return this.#connection;
  }

  /** @returns {Promise<string[]>} */
  async all() {
    return (await this.#connect()).getAll(GAMES);
  }

  /**
   * @param {string} id
   * @returns {Promise<string | undefined>}
   */
  async get(id) {
    return (await this.#connect()).get(GAMES, id);
  }

  /**
   * Replaces a text, with no other tab's change in between.
   * @param {string} id
   * @param {(stored: string | undefined) => string | undefined} change gives the new text, or none to delete it
   * @returns {Promise<string | undefined>} the new text, once it is stored
   */
  async update(id, change) {
    const { store, done } = (await this.#connect()).transaction(GAMES, "readwrite");
    const write = async () => {
      const text = change(await store.get(id));
      await (text === undefined ? store.delete(id) : store.put(text, id));
      return text;
    };
    const [text] = await Promise.all([write(), done]);
    return text;
  }
}
