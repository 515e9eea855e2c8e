// The game model alone, and against the server's rules and reader. No browser is needed.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { address, link, record } from "../../web/page/address.js";
import { Game } from "../../web/page/game.js";
import { LETTERS, drops, parse } from "../../web/page/position.js";
import { merge } from "../../web/page/merge.js";
import { fromRecord } from "../../web/page/record.js";
import { SavedGames } from "../../web/page/saved-games.js";
import { serve } from "./server.js";

const DATABASE = JSON.parse(await readFile("data/browser-v2/database.json", "utf8"));

const server = await serve();
after(server.stop);

// The page's requests are relative to the page.
const { fetch: plainFetch } = globalThis;
globalThis.fetch = (url, init) => plainFetch(new URL(url, server.url), init);

let random = 1;
const below = (limit) => (random = (random * 48271) % 2147483647) % limit;
const play = async (node, moves) => node.add((await server.api("replay", { position: node.position, moves })).moves);
const read = async (body) => fromRecord((await server.api("read", {}, { method: "POST", body }))[0]);
const shape = ({ move, position, comments, children }) => [move, position, comments, children.map(shape)];
const moves = async (game) => (await record(game)).replace(/^\[.*\n/gm, "");
const copy = (game) => Game.parse(JSON.stringify(game));

/** A database and the tabs on it, in memory. It holds at most `room` games. */
function browser(room = Infinity) {
  const texts = new Map();
  const update = async (id, change) => {
    const text = change(texts.get(id));
    if (text && !texts.has(id) && texts.size >= room) throw new DOMException("full", "QuotaExceededError");
    if (text) texts.set(id, text);
    else texts.delete(id);
    return text;
  };
  const database = { all: async () => [...texts.values()], get: async (id) => texts.get(id), update };
  return async (old) => {
    const tab = new SavedGames(database, { postMessage() {} });
    await tab.load(old);
    return tab;
  };
}

const oldStorage = (entries) =>
  Object.assign(
    Object.create({
      getItem(key) {
        return this[key];
      },
      removeItem(key) {
        delete this[key];
      },
    }),
    entries,
  );

test("a move never replaces another", async () => {
  const game = new Game();
  const end = await play(game.root, "fDeF");
  game.cursor = await play(game.root.find("fD"), "dB");
  assert.equal(await play(game.root, "fDeF"), end);
  assert.deepEqual([game.root.end, game.cursor.isMain], [end, false]);
  assert.equal(await moves(game), "1. f D\n2. e (2. d B) F\n");
  assert.equal(address({ view: "explore", game, flipped: true }), "?moves=fDdB&flip=1");
  game.cursor.promote();
  assert.equal(await moves(game), "1. f D\n2. d (2. e F) B\n");
});

test("any tree comes back the same from its record, its link and the storage", async () => {
  for (let round = 0; round < 12; round += 1) {
    const game = new Game();
    const nodes = [await play(game.root, round % 2 ? "bDcCdEeCfBaFcDbBfAaEcFcAfAbBbFab" : "")];
    while (nodes.length < 40) {
      const from = nodes[below(3) ? nodes.length - 1 : below(nodes.length)];
      const legal = (await server.ask(from.position)).moves;
      nodes.push(await play(from, legal[below(legal.length)].move));
      if (below(5) === 0)
        nodes.at(-1).comments = [["a {bad} face", "1. f D & <b> #2 ; 50% { &#125;", 'Zoë "said"'][below(3)]];
    }
    [game.cursor, game.tags] = [nodes[below(nodes.length)], [["South", 'A "B" \\']]];
    const stored = Game.parse(JSON.stringify(game));
    assert.equal(stored.cursor.letters, game.cursor.letters);
    for (const again of [stored, await read(await record(game)), await read(server.url + (await link({ game })))]) {
      assert.deepEqual([shape(again.root), again.tags], [shape(game.root), game.tags]);
    }
  }
});

test("a variation that repeats the last move does not lengthen the game", async () => {
  const game = await read("1. f D (1... D 2. e) *");
  for (const again of [game, copy(game), await read(await record(game))]) {
    assert.deepEqual([again.root.end.letters, again.root.find("fDe").isMain], ["fD", false]);
  }
});

test("a merge keeps what either side has added, and deletes only what nobody has worked on", async () => {
  const base = await read("1. f {old} D (1... B 2. a) (1... A) 2. e");
  const [own, other] = [copy(base), copy(base)];
  own.root.find("f").comments.push("mine");
  own.root.find("fB").remove();
  await play(own.root.find("fDe"), "F");
  other.root.find("f").comments = ["theirs"];
  other.root.find("fBa").comments = ["wait"];
  other.root.find("fA").remove();
  other.root.find("fDe").remove();
  other.setTag("South", "Ada");
  merge(own, base, other);
  assert.equal(await moves(own), "1. f {theirs} {mine} D (1... B 2. a {wait})\n2. e F\n");
  assert.equal(own.tag("south"), "Ada");
});

test("two tabs that never hear of each other lose no move and no comment", async () => {
  const openTab = browser();
  const first = await openTab();
  const game = await read("1. a");
  first.keep(game);
  await first.settled();
  const tabs = [first, await openTab()];
  const entered = [];
  for (let round = 0; round < 60; round += 1) {
    const tab = tabs[below(2)];
    const nodes = tab.get(game.id).root.subtree;
    const from = nodes[below(nodes.length)];
    const legal = (await server.ask(from.position)).moves;
    const node = await play(from, legal[below(legal.length)].move);
    node.comments.push(`comment ${round}`);
    entered.push(node.letters);
    tab.keep(tab.get(game.id));
    await tab.settled();
  }
  const { root } = (await openTab()).get(game.id);
  for (const [round, letters] of entered.entries()) assert.ok(root.find(letters).comments.includes(`comment ${round}`));
});

test("games that the last release kept, saved or linked open whole", async () => {
  const kept = JSON.parse(await readFile("data/browser-v1/storage.json", "utf8"));
  const openTab = browser();
  const old = oldStorage({ ...kept, "kauri.game.1.damaged": "{" });
  await openTab(old);
  assert.deepEqual(Object.keys(old), ["kauri.game.1.damaged"]);
  const [stored] = (await openTab()).all;
  const { nodes, ...fields } = JSON.parse(Object.values(kept)[0]);
  const now = JSON.parse(JSON.stringify(stored));
  assert.deepEqual({ ...now, ...fields }, now);
  assert.deepEqual(
    now.nodes.map((node, at) => ({ ...node, ...nodes[at] })),
    now.nodes,
  );
  assert.equal(now.nodes.length, nodes.length);
  for (const name of ["saved.txt", "link.txt"]) {
    const game = await read(await readFile(`data/browser-v1/${name}`));
    assert.deepEqual([shape(game.root), game.tags], [shape(stored.root), stored.tags]);
  }
});

test("games of the database's fixture open whole", () => {
  for (const text of Object.values(DATABASE.entries)) {
    assert.deepEqual(JSON.parse(JSON.stringify(Game.parse(text))), JSON.parse(text));
  }
});

test("a full storage drops no game, and leaves the old ones where they are", async () => {
  const openTab = browser(2);
  const tab = await openTab();
  const games = await Promise.all([..."abc"].map((move) => read(`1. ${move}`)));
  games.forEach((game) => tab.keep(game));
  await tab.settled();
  assert.deepEqual([tab.fault, tab.isAtRisk, tab.all.length, (await openTab()).all.length], ["full", true, 3, 2]);
  const old = oldStorage(JSON.parse(await readFile("data/browser-v1/storage.json", "utf8")));
  assert.deepEqual([(await openTab(old)).all.length, Object.keys(old).length], [3, 1]);
  tab.remove(games[0]);
  await tab.settled();
  assert.deepEqual([tab.fault, (await openTab()).all.map((game) => game.root.end.move).sort()], ["", ["b", "c"]]);
});

test("the animation's sowing ends where the server's does", async () => {
  const seen = { laps: 0, won: 0, given: 0 };
  for (let round = 0; round < 300; round += 1) {
    // Few distinct pits make tall piles, and so laps.
    const scatter = (pieces) => {
      const [pits, counts] = [Array.from({ length: 1 + below(14) }, () => below(12)), Array(12).fill(0)];
      for (let piece = 0; piece < pieces; piece += 1) counts[pits[below(pits.length)]] += 1;
      return counts;
    };
    const cowries = scatter(12);
    const pits = scatter(60).map((seeds, pit) => `${seeds}:${cowries[pit]}`);
    const answer = await server.ask(`${pits.slice(0, 6)}/${pits.slice(6)} 0-0 ${"sn"[below(2)]}`);
    for (const { move, position, won, given } of answer.moves) {
      const [board, from] = [parse(answer.position), LETTERS.indexOf(move)];
      const hand = drops(board, from);
      for (const { kind, pit, taken, store } of hand) {
        board[kind][from] -= 1;
        board[kind][pit] += 1;
        board.seeds[pit] -= taken;
        board.seeds[store] += taken;
      }
      assert.deepEqual({ ...board, mover: "" }, { ...parse(position), mover: "" }, `${answer.position} ${move}`);
      for (const [kind, happened] of Object.entries({ laps: hand.length > 12, won, given })) seen[kind] += +!!happened;
    }
  }
  assert.ok(Math.min(...Object.values(seen)) > 30, JSON.stringify(seen));
});
