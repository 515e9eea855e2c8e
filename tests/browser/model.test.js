// The game model alone, and against the server's rules and reader. No browser is needed.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { address } from "../../web/page/address.js";
import { review } from "../../web/page/api.js";
import { Game } from "../../web/page/game.js";
import { LETTERS, drops, parse } from "../../web/page/position.js";
import { link, record } from "../../web/page/record.js";
import { SavedGames } from "../../web/page/saved-games.js";
import { serve } from "./harness.js";

const server = await serve();
after(server.stop);

// The page's requests are relative to the page.
const { fetch: plainFetch } = globalThis;
globalThis.fetch = (url, init) => plainFetch(new URL(url, server.url), init);

let random = 1;
const below = (limit) => (random = (random * 48271) % 2147483647) % limit;
const play = async (node, moves) => node.add((await server.api("replay", { position: node.position, moves })).moves);
const read = async (body) => Game.fromRecord((await server.api("read", {}, { method: "POST", body }))[0]);
const shape = ({ move, position, comments, children }) => [move, position, comments, children.map(shape)];

test("a move never replaces another", async () => {
  const game = new Game();
  const end = await play(game.root, "fDeF");
  game.cursor = await play(game.root.find("fD"), "dB");
  assert.equal(await play(game.root, "fDeF"), end);
  assert.deepEqual([game.root.end, game.cursor.isMain], [end, false]);
  assert.equal(await record(game), "1. f D\n2. e (2. d B) F\n");
  assert.equal(address({ view: "explore", game, flipped: true }), "?moves=fDdB&flip=1");
  game.cursor.promote();
  assert.equal(await record(game), "1. f D\n2. d (2. e F) B\n");
});

test("any tree comes back the same from its record, its link and the storage", async () => {
  for (let round = 0; round < 12; round += 1) {
    const game = new Game();
    const nodes = [await play(game.root, round % 2 ? "bDcCdEeCfBaFcDbBfAaEcFcAfAbBbFab" : "")];
    while (nodes.length < 40) {
      const from = nodes[below(3) ? nodes.length - 1 : below(nodes.length)];
      const { moves } = await server.ask(from.position);
      nodes.push(await play(from, moves[below(moves.length)].move));
      if (below(5) === 0) nodes.at(-1).comments = [["a bad face", "1. f D & <b> #2 ; 50%", 'Zoë "said"'][below(3)]];
    }
    [game.cursor, game.tags] = [nodes[below(nodes.length)], [["South", 'A "B" \\']]];
    const stored = Game.parse(JSON.stringify(game));
    assert.equal(stored.cursor.letters, game.cursor.letters);
    for (const again of [stored, await read(await record(game)), await read(server.url + (await link(game, false)))]) {
      assert.deepEqual([shape(again.root), again.tags], [shape(game.root), game.tags]);
    }
  }
});

test("grades made one by one are put together", async () => {
  const game = new Game();
  await play(game.root, "aAbBcC");
  const line = game.main;
  line[3].grade = { verdict: "unknown", before: "loss", after: "unknown", better: [] };
  line[6].grade = { verdict: "unknown", before: "unknown", after: "loss", better: [] };
  const check = await review(game.gradedLine, { reduced: false });
  assert.deepEqual(
    check.moves.slice(2, 4).map((move) => move.verdict),
    ["sound", "unknown"],
  );
  assert.deepEqual(check.hidden_blunders, [{ side: "north", first_ply: 4, last_ply: 6 }]);
});

test("games that the last release kept, saved or linked open whole", async () => {
  const kept = JSON.parse(await readFile("data/browser-v1/storage.json", "utf8"));
  const [stored] = new SavedGames({ ...kept, getItem: (key) => kept[key] }).all;
  assert.deepEqual(JSON.parse(JSON.stringify(stored)), JSON.parse(Object.values(kept)[0]));
  for (const name of ["saved.txt", "link.txt"]) {
    const game = await read(await readFile(`data/browser-v1/${name}`));
    assert.deepEqual([shape(game.root), game.tags], [shape(stored.root), stored.tags]);
    assert.equal(await record(game), await record(stored));
  }
});

test("a full or damaged storage loses only the oldest games", async () => {
  class Storage {
    getItem(key) {
      return this[key];
    }
    removeItem(key) {
      delete this[key];
    }
    setItem(key, value) {
      if (!(key in this) && Object.keys(this).length >= 4) throw new Error("full");
      this[key] = value;
    }
  }
  const storage = Object.assign(new Storage(), { "kauri.game.1.damaged": "{" });
  const savedGames = new SavedGames(storage);
  for (const [touched, move] of [..."abcde"].entries()) {
    const game = Object.assign(new Game(), { touched });
    await play(game.root, move);
    assert.ok(savedGames.keep(game));
  }
  assert.deepEqual(
    new SavedGames(storage).all.map((game) => game.root.end.move),
    [..."edc"],
  );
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
