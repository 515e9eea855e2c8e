// Keeping, editing and sharing games.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { ENDGAME, reached } from "./common.js";

const OLD_STORAGE = JSON.parse(await readFile("data/browser-v1/storage.json", "utf8"));
const DATABASE = JSON.parse(await readFile("data/browser-v2/database.json", "utf8"));

const games = (user, count) => user.until((count) => document.querySelector("#games").length === count, count);

async function paste(user, text) {
  await user.fill("#position", text);
  await user.press("Go");
}

export const ON_ONE_SCREEN = {
  async "two tabs keep each other's work"(user) {
    await user.open("?moves=fD");
    const other = await user.newTab();
    await other.open("?moves=fD");
    await user.sow("e");
    await user.moves("fDe");
    await user.fill("#comment", "from the first");
    await other.sees("#notation", "from the first");
    // Now it hears nothing, as a tab that is asleep.
    await user.page.evaluate(() => (BroadcastChannel.prototype.postMessage = () => {}));
    await user.sow("F");
    await user.moves("fDeF");
    await user.fill("#tag-south", "Ada");
    await user.reload();
    await other.fill("#comment", "from the second");
    await other.sow("d");
    for (const tab of [other, user]) {
      await tab.sees("#notation", "from the first");
      await tab.sees("#notation", "from the second");
      await tab.moves("fDe(d)F");
      assert.equal(await tab.value("#tag-south"), "Ada");
    }
    await games(user, 1);
    await user.press("Delete game");
    await other.sees("#edited", "Another tab has deleted the game");
    await other.click("#edited-undo");
    await user.sees("#games", "f D e F");
  },

  async "the games of the database's fixture are there"(user) {
    await user.open("?view=rules");
    await user.page.evaluate(async ({ name, version, store, entries }) => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      await done(indexedDB.deleteDatabase(name));
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        const games = opening.result.createObjectStore(store);
        for (const [id, text] of Object.entries(entries)) games.put(text, id);
      };
      (await done(opening)).close();
    }, DATABASE);
    await user.open("?view=review");
    await user.sees("#games", 'Zoë "Z" – Ama');
    await games(user, Object.keys(DATABASE.entries).length);
  },

  async "the games of the last release are carried over, and no file pushes one out"(user) {
    await user.open();
    await user.page.evaluate((entries) => void Object.assign(localStorage, entries), OLD_STORAGE);
    await user.open("?view=review");
    await user.sees("#games", 'Zoë "Z" – Ama');
    assert.deepEqual(await user.page.evaluate(() => Object.keys(localStorage)), []);
    const file = (name) => Array.from({ length: 210 }, (_, at) => `[Event "${name} ${at}"]\n*\n`).join("\n");
    for (const name of ["x", "y", "z", "x"]) {
      await user.upload(file(name));
      await user.until((name) => document.querySelector("#tag-event").value === `${name} 0`, name);
    }
    await user.reload();
    await games(user, 631);
    await user.fill("#games", await user.value("#games option:last-child"));
    await user.moves("fDe(dB(A)e)FbDd");
    await user.sees("#notation", "sharp");
  },

  async "a full or forbidden storage is told, and all games can be saved"(user) {
    await user.open("?moves=aB");
    await paste(user, "1. f D {mine}");
    await user.moves("fD");
    await user.reload();
    for (const [name, words] of [
      ["QuotaExceededError", "is full"],
      ["SecurityError", "does not let"],
    ]) {
      await user.page.evaluate((name) => {
        window.put ??= IDBObjectStore.prototype.put;
        IDBObjectStore.prototype.put = () => {
          throw new DOMException("refused", name);
        };
      }, name);
      await user.fill("#comment", name);
      await user.sees("#unstored", words);
      const { text } = await user.download("Save all games");
      assert.ok(text.includes(`1. f D {${name}}`) && text.includes("1. a B"), text);
    }
    await user.inspect("unstored");
    await user.page.evaluate(() => void (IDBObjectStore.prototype.put = window.put));
    await user.fill("#comment", "room again");
    await user.seesNo("#unstored");
    await user.reload();
    await user.sees("#notation", "room again");
    await games(user, 2);
  },

  async "moves, variations and games are deleted and brought back, and a result stays with its line"(user) {
    await user.open();
    await paste(user, "1. f D 2. e (2. d B 3. e) F 0-1");
    await user.click("#notation .variation button", "", 1);
    await user.press("Make main line");
    await user.moves("fDd(eF)Be");
    assert.match((await user.download("Save")).text, /\[Result "\*"\][^]*\(2\. e F \{Result: 0-1\}\)/);
    await user.click("#undo-edit");
    await user.moves("fDe(dBe)F");
    await user.press("Delete variation");
    await user.moves("fDeF");
    await user.fill("#comment", "since");
    await user.page.keyboard.press("Delete");
    await user.moves("f");
    await user.click("#undo-edit");
    await user.click("#undo-edit");
    await user.moves("fDe(dBe)F");
    await user.sees("#notation", "since");
    await user.fill("#tag-event", "../Club: final?");
    await user.press("Delete game");
    await user.moves("");
    await user.click("#edited-undo");
    await user.reload();
    const { name, text } = await user.download("Save");
    assert.ok(name === "Club-final.txt" && text.includes('[Result "0-1"]'), name + text);
  },

  async "a reviewed game arrives as it was, and once"(user) {
    await user.open(`?view=review&position=${ENDGAME.position}`);
    const [wrong, right] = [ENDGAME.moves.at(-1).move, ENDGAME.moves[0].move];
    await paste(user, `[Position "${ENDGAME.position}"] 1. ${wrong}! ({Or:} 1. ${right})`);
    await user.moves(`${wrong}(${right})`);
    await user.fill("#comment", "a {set} of moves");
    await user.press("Review");
    const notation = await user.sees("#notation", "Better was");
    await user.sees("#grade");
    const { text } = await user.download("Save");
    assert.ok(text.includes(`${wrong}! $4`), text);
    await user.press("Copy link");
    const link = await user.until(() => document.querySelector("#copied").value);
    for (const load of [() => user.open(link), () => user.upload(text)]) {
      await user.press("Delete game");
      await user.moves("");
      await load();
      await user.sees("#graded-summary", "as the record has them");
      assert.equal(await user.sees("#notation"), notation);
      const count = await user.count("#games option");
      await user.press("New game");
      await load();
      await user.sees("#notation", "Better was");
      assert.equal(await user.count("#games option"), count);
    }
    await user.press("Review");
    await user.until(() => !document.querySelector("#graded-summary").textContent.includes("as the record"));

    await paste(user, "http://127.0.0.1/?moves=fDdB&ply=3#record=1.+f+D+2.+e+(2.+d+B)+F");
    await user.shows(await reached("fDd"));
  },
};
