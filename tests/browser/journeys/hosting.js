// What only the static site does: its module, its workers, its pieces of tables, and its cache.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { askSolver, host } from "../site.js";
import { ENDGAME, reached, server } from "./common.js";

const PUBLISHED = readFileSync(new URL("../../../data/games/published.txt", import.meta.url), "utf8");

/** Gives a journey a site of its own. */
const hosted = (journey) => async (user) => {
  const site = await host();
  try {
    await journey(user, site);
  } finally {
    site.stop();
  }
};

const isKept = () => navigator.serviceWorker.controller !== null;
const isPiece = (path) => /^tables\/.*\d$/.test(path);

/** The moves that the site proves must have the program's outcomes, and none may have a table's value. */
async function assertSearched(user) {
  const { outcome, source, moves } = await askSolver(user, "query", { position: ENDGAME.position, time: 2 });
  assert.notEqual(source, "table");
  assert.equal(outcome, ENDGAME.outcome);
  for (const each of moves.filter(({ outcome }) => outcome !== "unknown")) {
    assert.equal(each.outcome, ENDGAME.moves.find(({ move }) => move === each.move).outcome);
  }
}

export const IN_EACH_BROWSER = {
  "the module answers as the program does": hosted(async (user, site) => {
    await user.open(`${site.url}?view=rules`);
    const same = async (route, fields, body) => {
      const expected = await server.api(route, fields, body && { method: "POST", body });
      assert.deepEqual(await askSolver(user, route, fields, body), expected, `${route} ${JSON.stringify(fields)}`);
    };
    for (let ply = 0; ply < ENDGAME.line.length; ply += 1) {
      await same("query", { position: ENDGAME.position, moves: ENDGAME.line.slice(0, ply).join(""), time: 0 });
    }
    for (const moves of ["", "a", "aB", "fDeFb", "dBeFfBbDaAcB"]) {
      await same("query", { position: "start", moves, margin: 1, time: 0 });
      await same("move", { position: "start", moves, level: 4, seed: 7 });
    }
    await same("stats", { partial: 1 });
    await same("read", {}, PUBLISHED);
    await same("check", { time: 0 }, PUBLISHED);

    const searched = { position: "start", moves: "fDeFbDdEcCa", margin: 1, time: 30 };
    const nets = ({ moves }) => Object.fromEntries(moves.map((each) => [each.move, [each.net_low, each.net_high]]));
    assert.deepEqual(nets(await askSolver(user, "query", searched)), nets(await server.api("query", searched)));
    await assert.rejects(askSolver(user, "query", { position: "nowhere" }), /is not a position/);
  }),

  "Stop ends a search, and its worker goes on": hosted(async (user, site) => {
    await user.open(`${site.url}?view=rules`);
    await user.watchWorkers();
    await user.goTo("Explore");
    await user.fill("#position", await reached("aBfFaD"));
    await user.press("Go");
    await user.sees("#search-text", "Depth");
    await user.click("#extend");
    await user.sees("#extend", "48 s");
    const searcher = await user.until(() => window.workers.findIndex(({ isSearching }) => isSearching) + 1);
    await user.press("Stop");
    await user.idle();
    await user.click("#extend");
    await user.until((nth) => window.workers[nth - 1].isSearching, searcher);
  }),

  "after one visit it works without its host": hosted(async (user, site) => {
    await user.open(`${site.url}?view=rules`);
    await user.until(isKept);
    await user.reload();
    await user.open(`${site.url}?position=${ENDGAME.position}`);
    await user.sees("#verdict.proved");
    const online = await askSolver(user, "query", { position: ENDGAME.position });
    site.stop();
    await user.open(`${site.url}?moves=fD`);
    await user.sow("e");
    await user.sees("#verdict.proved", "North");
    assert.deepEqual(await askSolver(user, "query", { position: ENDGAME.position }), online);
  }),
};

export const IN_ONE_BROWSER = {
  "a crashed worker is replaced, and the game stays": hosted(async (user, site) => {
    await user.open(`${site.url}?moves=aBfFaD`);
    await user.sees("#search-text", "Depth");
    await user.watchWorkers();
    // The module traps at a call that it cannot read.
    await user.page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (call) {
        if (call.route) Worker.prototype.postMessage = postMessage;
        this.addEventListener("error", () => (window.hasCrashed = true));
        postMessage.call(this, call.route ? { ...call, route: null } : call);
      };
    });
    await user.sow("b");
    await user.until(() => window.hasCrashed);
    await user.moves("aBfFaDb");
    await user.seesNo("#problem, #offline");
  }),

  "a missing or damaged piece gives a search, and is not kept": hosted(async (user, site) => {
    await user.open(`${site.url}?view=rules`);
    await user.until(isKept);
    const faults = [() => undefined, (bytes) => bytes.map((byte) => byte ^ 1), (bytes) => bytes.subarray(0, 9)];
    for (const fault of faults) {
      site.alter = (path, bytes) => (path.startsWith("tables/") && !path.endsWith("0000") ? fault(bytes) : bytes);
      await user.reload();
      await assertSearched(user);
    }
    site.alter = (path, bytes) => bytes;
    await user.until(async () => !(await caches.keys()).some((name) => name.includes(" pieces ")));
    await user.reload();
    site.served.length = 0;
    assert.deepEqual(await askSolver(user, "query", { position: ENDGAME.position, time: 0 }), ENDGAME);
    assert.ok(site.served.some(({ path }) => isPiece(path)));
  }),

  "a new version is taken whole, and an open tab keeps the old one": hosted(async (user, site) => {
    await user.open(`${site.url}?view=rules`);
    await user.until(isKept);
    // The host now has none of the old version's files.
    const loaded = () => [
      ...new Set(performance.getEntriesByType("resource").map(({ name }) => name.match(/app-\w+/)?.[0])),
    ];
    const [old] = await user.page.evaluate(loaded);
    site.rename = (path) => (path.startsWith(old) ? "gone" : path.replace("app-new", old));
    site.alter = (path, bytes) =>
      /^(index.html|service-worker.js)$/.test(path) ? String(bytes).replaceAll(old, "app-new") : bytes;
    const second = await user.newTab();
    await second.open(`${site.url}?moves=fD`);
    await second.sees("#verdict.proved");
    assert.deepEqual((await second.page.evaluate(loaded)).filter(Boolean), ["app-new"]);
    await user.goTo("Explore");
    await user.fill("#position", await reached("aBfFaD"));
    await user.press("Go");
    await user.sees("#search-text", "Depth");
    assert.deepEqual((await user.page.evaluate(loaded)).filter(Boolean), [old]);
  }),
};
