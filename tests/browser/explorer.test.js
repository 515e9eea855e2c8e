// Whole journeys through the explorer, in each browser and at each width.

import assert from "node:assert/strict";
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { START } from "../../web/page/position.js";
import { BROWSERS, User, WIDTHS, serve } from "./harness.js";

/** The longest win of the 1-seed table. */
const LONGEST = "0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s";
const PUBLISHED = await readFile("data/games/published.txt", "utf8");

const server = await serve();
const scratch = await mkdtemp(join(tmpdir(), "kauri-"));
after(() => Promise.all([server.stop(), rm(scratch, { recursive: true })]));

const reached = async (moves, position = START) => (await server.ask(position, moves)).position;

/** A table position near the end of the longest win, where South has winning and losing moves. */
const ENDGAME = await (async () => {
  const { line } = await server.ask(LONGEST);
  for (let ply = line.length - 7; ; ply -= 1) {
    const answer = await server.ask(LONGEST, line.slice(0, ply).join(""));
    if (answer.to_move === "south" && answer.moves.at(-1).outcome === "loss") return answer;
  }
})();

/** Plays the solver's move, or with `nth` of -1 its last choice, until `selector` says `end`. */
async function playOut(user, selector, end, nth = 0) {
  const turn = (selector, end) =>
    document.querySelector(selector).textContent.includes(end)
      ? "over"
      : document.querySelector('#board .pit[aria-disabled="false"]') && document.querySelector("#position").value;
  for (let position; (position = await user.until(turn, selector, end)) !== "over";) {
    await user.sow((await server.api("query", { position, time: 5, position_only: 1 })).moves.at(nth).move);
    await user.until((old) => document.querySelector("#position").value !== old, position);
  }
}

/** Each gets a user at a fresh page, and a function that opens an address. */
const JOURNEYS = {
  async "a game is studied, kept and shared"(user, open) {
    await open("?moves=fDeFbDdEcCa&ply=6");
    await user.sow("a");
    await user.shows(await reached("fDeFbDa"));
    await user.sees("#line button");
    await user.seesNo("#stop");
    await user.fill("#comment", "Worse, <b>I think</b>");
    await user.click("#line button", "", 1);
    await user.sees("#notation .variation button:nth-of-type(3)");
    const [moves, position] = [await user.moves(), await user.value("#position")];
    assert.match(moves, /^fDeFbDd\(a\w{2,}\)EcCa$/);
    await user.inspect("explore");

    await user.reload();
    await user.shows(position);
    await user.press("Copy link");
    const link = await user.until(() => document.querySelector("#copied").value);
    await user.press("New game");
    await user.shows(START);
    await user.back();
    await user.shows(position);
    for (const load of [() => open(link), () => user.fill("#position", link).then(() => user.press("Go"))]) {
      await user.press("New game");
      await user.sees("#notation", "No moves yet");
      await load();
      await user.sees("#notation .comment", "Worse, <b>I think</b>");
      assert.equal(await user.moves(), moves);
    }
  },

  async "keys queue, the book is walked, and the focus stays"(user, open) {
    await open("");
    await user.sees("#verdict.proved", "North wins");
    assert.equal((await user.page.$$("#board .tag.loss")).length, 6);
    await user.sees("#moves", "book: B wins");
    // Slow replies, so that every key comes before its position is there.
    await user.page.evaluate(() => {
      const { fetch } = window;
      window.fetch = (...args) => new Promise((go) => setTimeout(go, 150)).then(() => fetch(...args));
    });
    await user.page.keyboard.type("fdefb");
    await user.page.keyboard.press("ArrowLeft");
    await user.page.keyboard.press("x");
    await user.until(() => location.search === "?moves=fDeFb&ply=4&flip=1");
    await user.shows(await reached("fDeF"));
    await user.page.focus('#notation [aria-current="true"]');
    await user.page.keyboard.press("ArrowRight");
    await user.until(() => document.activeElement.textContent.startsWith("3. b"));
    // The keys after one that cannot be played were meant for another game.
    await user.page.keyboard.type("dbd");
    await user.sees("#problem", "Pit b holds no cowrie");
    assert.equal(await user.moves(), "fDeFbD");
  },

  async "a game is played, browsed, left and reviewed"(user, open) {
    await open(`?view=play&position=${ENDGAME.position}`);
    await user.fill("#play-time", "0.1");
    await user.press("Play South");
    await user.sow(ENDGAME.moves.at(-1).move);
    await user.sees("#notation button:nth-of-type(2)");
    await user.goTo("Rules");
    await user.sow("e", ".lesson:nth-of-type(2)");
    await user.sees(".lesson", "South sowed e, won 7 seeds");
    await user.inspect("rules");
    await user.reload();
    await user.goTo("Play");
    assert.equal(await user.value("#play-time"), "0.1");
    await playOut(user, "#play-state", "The engine wins", -1);
    await user.sees("#caption", "North has won the tie-break");
    await user.seesNo("#play-here");
    await user.inspect("play");

    const moves = await user.moves();
    await user.click("#notation button");
    await user.sees("#play-state", "Looking back");
    await user.sees("#play-north", "from here");
    assert.equal((await server.api("limits")).searches, 0);
    await user.press("Back to your game");
    await user.press("Review this game");
    await user.sees("#moments", `1. ${moves[0]}?? Blunder`);
    assert.equal(await user.moves(), moves);
    await user.inspect("review");

    await user.goTo("Play");
    await user.press("New game as North");
    await user.sees("#play-state", "Your move");
    assert.match(await user.moves(), /^[a-f]$/);
    await user.goTo("Review");
    await user.seesNo("#graded");
  },

  async "a file's games are graded move by move, and a slip erases nothing"(user, open) {
    const path = join(scratch, "games.txt");
    await writeFile(
      path,
      `\ufeff${PUBLISHED.replace("Arty Sandler", "<img src=x> Zoë")}\n[Round "3"]\n1. c B 2. b C 3. e D`,
      "utf16le",
    );
    await open("?view=review");
    await user.fill("#review-time", "0");
    await (await user.page.$("#file")).uploadFile(path);
    await user.sees("#graded-result", "North has won, 31–8");
    await user.sees("#games", "<img src=x> Zoë – Ralf Gering");
    await user.fill("#review-time", "5");
    await user.press("Review");
    await user.sees("#grading-text", "Game 3 of 3");
    await user.press("Cancel");
    await user.sees("#graded-summary", "0 of 18 moves not judged");
    await user.until(() => document.activeElement.id === "grade");
    await user.press("Open a record");
    await user.fill("#record", "1. f D; 2. f F");
    await user.press("Review");
    await user.sees("#record-error", "line 1, ply 3: pit f holds no cowrie");
    await user.sees("#moments", "North has a proved win from here on");
    await user.fill("#games", await user.page.$eval("#games option:nth-child(2)", (option) => option.value));
    await user.reload();
    await user.sees("#graded-result", "South has won, 33–22");
    await user.click("#moments button", "7… A??");
    await user.shows(await reached("dBeFfBbDaAcBd"));
    await user.inspect("graded");
    assert.equal(await user.page.$("main img"), null);
  },

  async "a draft is kept, and never silently changed"(user, open) {
    const field = (label) => `#fields [aria-label="${label}"]`;
    await open("?moves=f");
    await user.press("Edit");
    await user.press("Clear");
    await user.sow("e");
    await user.fill(field("South's store"), "31");
    await user.fill(field("North's store"), "25");
    await user.fill(field("cowries in pit B"), "13");
    await user.goTo("Tables");
    await user.back();
    await user.reload();
    await user.sees("#totals", "✕ 13 of 12 cowries");
    await user.press("Fill stores");
    await user.press("Fill stores");
    await user.press("Use this position");
    await user.sees("#edit-error", "13 is too large");
    await user.inspect("edit");
    await user.fill(field("cowries in pit B"), "12");
    await user.press("Use this position");
    await user.shows("0:0,0:0,0:0,0:0,1:0,0:0/0:0,0:12,0:0,0:0,0:0,0:0 33-26 n");
    await user.sees("#games", "f · 1 ply");
  },

  async "a puzzle is failed, refuted and solved"(user, open) {
    await open("?view=puzzles");
    await user.inspect("puzzles");
    await user.page.evaluate(() => (Math.random = () => 0.5));
    await user.press("New puzzle");
    await user.sees("#puzzle-state", "to move and win");
    const { moves } = await server.api("query", { position: await user.value("#position"), time: 30 });
    await user.sow(moves[1].move);
    await user.sees("#puzzle-state", `${moves[1].move} loses`);
    await user.inspect("refuted");
    await user.press("Try again");
    await playOut(user, "#puzzle-state", "Solved");
    assert.match(await user.moves(), new RegExp(`^${moves[0].move}\\(${moves[1].move}`));
  },

  async "the board stays in view, and the tables lead to their longest win"(user, open) {
    await open("?view=tables");
    await user.click(".table:nth-child(2) summary");
    await user.sees(".figures", "Net −1, tie-break lost: 6,075,482 boards");
    await user.inspect("tables");
    await user.click("button", "Step through it", 1);
    await user.sees("#verdict", "111 plies");
    await user.click("#moves button");
    await user.sees("#verdict", "110 plies");
    await user.page.$eval("#proof", (part) => part.scrollIntoView({ block: "nearest" }));
    const { y, width } = await user.page.$eval('#board [data-pit="A"]', (pit) => pit.getBoundingClientRect().toJSON());
    assert.ok(y >= 0 && width >= 44, `the pit is at ${y}, and ${width} wide`);
    await user.inspect("scrolled");
  },
};

/** These do not depend on the width. */
const OTHERS = {
  async "the result is told after the last sowing"(user, open) {
    await open("?moves=fDeFbDdEcCaBaBbDd");
    await user.sees("#verdict", "North wins");
    await user.page.evaluate(() => {
      window.matchMedia = () => ({ matches: false });
      window.told = new Set();
      const note = () =>
        window.told.add(`${!!document.querySelector(".sowing")} ${document.body.textContent.includes("has won")}`);
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    });
    await user.sow("F");
    await user.sees("#caption", "North sowed F, won 5 seeds. North has won, 31–8.");
    const told = await user.page.evaluate(() => [...window.told]);
    assert.ok(told.includes("true false") && !told.includes("true true"), `${told}`);
  },

  async "the player's pass is explained, and each lesson does what it says"(user, open) {
    await open("?view=play&side=north&moves=bDcCdEeCfBaFcDbBfAaEcFcAfAbBbFabf");
    await user.sees("#play-detail", "You had no cowrie, and passed 2 times");
    await user.goTo("Rules");
    const lessons = {
      c: "North to move",
      e: "won 7",
      f: "gave away 1 seed",
      a: "North has no cowrie and passes",
      A: "won the tie-break",
    };
    for (const [at, [pit, effect]] of Object.entries(lessons).entries()) {
      await user.sow(pit.toLowerCase(), `.lesson:nth-of-type(${at + 1})`);
      await user.sees(`.lesson:nth-of-type(${at + 1})`, effect);
    }
  },

  async "a proof is downloaded"(user, open) {
    await open("?moves=fDeFbDdEcCa");
    await user.page.evaluate(() => {
      URL.createObjectURL = (blob) => void blob.text().then((text) => (window.saved = text));
      HTMLAnchorElement.prototype.click = () => {};
    });
    await user.sees("#moves li:last-child .win");
    await user.seesNo("#search");
    await user.press("Download the proof");
    assert.ok((await user.until(() => window.saved)).endsWith("\nend\n"));
  },

  async "a restart, a damaged table and a bad address are survived"(user, open) {
    const tables = await mkdtemp(join(scratch, "tables"));
    let own = await serve({ tables, flags: ["--no-book"] });
    try {
      await open(`${own.url}?position=<img src=x>`);
      await user.sees("#problem", '"<imgsrc=x>" is not a position');
      await user.sees("#verdict:not(.proved)", "Estimate, not proved");
      await own.stop();
      await user.sow("f");
      await user.sees("#offline", "Trying again");
      own = await serve({ tables, port: new URL(own.url).port });
      await user.shows(await reached("f"));
      await user.seesNo("#offline, #problem, #search-error");
      await user.goTo("Tables");
      await user.sees("#tables-intro", `kauri build --tables ${tables}`);
      await copyFile(join(process.env.KAURI_TEST_TABLES, "c12-s00.values"), join(tables, "c12-s00.values"));
      await writeFile(join(tables, "c12-s01.values"), "damaged");
      await user.reload();
      await user.sees("#tables .error", "c12-s01.values");
      await user.sees("#tables .table", "0 seeds");
    } finally {
      await own.stop();
    }
  },

  async "a search is extended and stopped"(user, open) {
    await open("?moves=aAbB");
    await user.sees("#search-text", "Depth");
    await user.click("#extend");
    await user.sees("#extend", "48 s");
    await user.press("Stop");
    await user.until(async () => (await (await fetch("api/limits")).json()).searches === 0);
    await user.sees("#board .tag.unknown", "≈ Try");
  },
};

for (const [name, launch] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await launch()));
    after(() => browser.close());
    const runs = [
      ["wide", { ...JOURNEYS, ...OTHERS }],
      ["phone", JOURNEYS],
    ];
    for (const [width, journeys] of runs) {
      for (const [title, journey] of Object.entries(journeys)) {
        test(`${name}, ${width}: ${title}`, async () => {
          const context = await browser.createBrowserContext();
          const [page, faults] = [await context.newPage(), []];
          page.on("pageerror", (error) => faults.push(error.message));
          page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
          const user = Object.assign(new User(page), { label: `${name}-${width}` });
          try {
            await page.setViewport(WIDTHS[width]);
            await journey(user, async (address) => {
              await page.goto(new URL(address, server.url).href);
              await user.sees("nav [aria-current=page]");
            });
            assert.deepEqual(faults, []);
          } finally {
            await context.close();
          }
        });
      }
    }
  });
}
