// The explorer as a player uses it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { LETTERS, drops, parse } from "../../src/serve/page/position.js";
import { PHONE, WIDE, launch, serve } from "./harness.js";

const START = "5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:1 0-0 s";
/** The longest win of the 1-seed table. */
const LONGEST = "0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s";
const PUBLISHED = await readFile("data/games/published.txt", "utf8");

const server = await serve("--threads", "1", "--no-book");
const browser = await launch();
after(async () => {
  server.stop();
  await browser.close();
});

const ask = (position, moves = "") => server.api("query", { position, moves, time: 0 });

/** A table position near the end of the longest win, where South has winning and losing moves. */
const ENDGAME = await (async () => {
  const { line } = await ask(LONGEST);
  for (let ply = line.length - 7; ; ply -= 1) {
    const answer = await ask(LONGEST, line.slice(0, ply).join(""));
    if (answer.to_move === "south" && answer.moves.at(-1).outcome === "loss") return answer;
  }
})();

/** A test on a fresh page. It also fails on a script error, a breach of the page's policy or an outside request. */
function pageTest(name, fields, body, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: WIDE, reducedMotion: "reduce", ...options });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.text().includes("status of 4") || faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    try {
      await page.goto(`${server.url}?${new URLSearchParams(fields)}`);
      await page.locator("nav [aria-current=page]").waitFor();
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
    }
  });
}

const sees = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const pit = (page, letter) => page.locator(`#board [data-pit="${letter}"]`);

/** Waits until the pieces drawn on the board, and the position box, are those of `position`. */
async function shows(page, position) {
  const { seeds, cowries } = parse(position);
  const drawn = ([position, ...counts]) => {
    const bowls = [...document.querySelectorAll("#board:not(.sowing) .bowl")];
    const count = (kind) => bowls.map((bowl) => bowl.querySelectorAll(kind).length);
    return (
      document.querySelector("#position").value === position && `${[count(".seed"), count(".cowrie")]}` === `${counts}`
    );
  };
  await page.waitForFunction(drawn, [position, seeds, [...cowries, 0, 0]]);
}

async function searchesRunning(count) {
  const deadline = Date.now() + 30_000;
  while ((await server.api("limits")).searches !== count) {
    assert.ok(Date.now() < deadline, `the server never had ${count} searches`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

async function review(page, record, time = "0") {
  await page.selectOption("#review-time", time);
  await page.fill("#record", record);
  await press(page, "Review");
}

test("the animation's sowing ends where the server's does", async () => {
  let random = 1;
  const below = (limit) => (random = (random * 48271) % 2147483647) % limit;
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
    const answer = await ask(`${pits.slice(0, 6)}/${pits.slice(6)} 0-0 ${"sn"[below(2)]}`);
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

pageTest("a won endgame is won by clicking", { view: "play", position: ENDGAME.position }, async (page) => {
  await press(page, "Play South");
  await page.getByLabel("Show each pit's result").check();
  await sees(page, "#verdict.proved", "South wins");
  for (const { move, outcome } of ENDGAME.moves) {
    assert.equal(await pit(page, move).locator(".tag").innerText(), outcome === "win" ? "✓ Win" : "✕ Loss");
  }
  for (let answer = ENDGAME; answer.line.length > 0;) {
    await shows(page, answer.position);
    await pit(page, answer.moves[0].move).filter({ hasText: "Win" }).click();
    do answer = await ask(answer.moves[0].position);
    while (answer.to_move === "north" && answer.line.length > 0);
  }
  await sees(page, "#play-state", "You win");
  await sees(page, "#caption", "South has won, 31–29");
});

pageTest("the engine opens as South, and undo passes over its turns", { view: "play" }, async (page) => {
  await page.selectOption("#play-time", "0.1");
  await press(page, "Play North");
  await sees(page, "#play-state", "Your move");
  assert.equal(await page.locator("#board .tag").filter({ hasText: /./ }).count(), 0);
  const firstTurn = await page.inputValue("#position");
  assert.ok((await ask(START)).moves.some(({ position }) => position === firstTurn));
  await page.locator('#board .pit.north[aria-disabled="false"]').first().click();
  await page.locator("#history button").nth(2).waitFor();
  await press(page, "Undo");
  await shows(page, firstTurn);
  await press(page, "First position");
  await sees(page, "#play-state", "The engine's turn");
  assert.ok((await page.locator("#history button").count()) >= 3, "looking back loses no move");
});

pageTest(
  "a click shows the sowing and the capture",
  { moves: "fDeFbDdEcC" },
  async (page) => {
    await page.evaluate(() => {
      window.flown = [];
      const note = ({ target, addedNodes }) => target.matches(".air") && window.flown.push(...addedNodes);
      new MutationObserver((changes) => changes.forEach(note)).observe(document.body, {
        childList: true,
        subtree: true,
      });
    });
    const before = parse((await ask(START, "fDeFbDdEcC")).position);
    await pit(page, "a").click();
    await shows(page, (await ask(START, "fDeFbDdEcCa")).position);
    const flown = await page.evaluate(() => window.flown.map((node) => node.textContent || node.className));
    const count = (kind) => flown.filter((name) => name === kind).length;
    const notes = (sign) => flown.filter((name) => name[0] === sign).reduce((sum, note) => sum + +note.slice(1), 0);
    assert.deepEqual([notes("+"), notes("−")], [6, 1]);
    assert.deepEqual([count("seed"), count("cowrie")], [before.seeds[0] + 6 + 1, before.cowries[0]]);
    await sees(page, "#caption", "South sowed a, won 6 seeds, gave away 1 seed");
  },
  { reducedMotion: "no-preference" },
);

pageTest("keys, undo, redo, links and the back button agree", {}, async (page) => {
  const [one, two] = [(await ask(START, "f")).position, (await ask(START, "fD")).position];
  const keys = { f: one, d: two, ArrowLeft: one, Home: START, ArrowRight: one, End: two };
  for (const [key, position] of Object.entries(keys)) {
    await page.keyboard.press(key);
    await shows(page, position);
  }
  await page.goBack();
  await shows(page, one);
  await page.keyboard.press("x");
  assert.equal(new URL(page.url()).search, "?moves=fD&ply=1&flip=1");
  await page.reload();
  await shows(page, one);
  assert.ok((await pit(page, "a").boundingBox()).y < (await pit(page, "A").boundingBox()).y, "flipped");
  await page.getByRole("link", { name: "Rules" }).focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await shows(page, (await ask(START, "fA")).position);
});

pageTest("the best line is stepped through", { position: ENDGAME.position }, async (page) => {
  await sees(page, "#verdict", "Proved by table");
  assert.deepEqual(await page.locator("#line button").allInnerTexts(), ENDGAME.line);
  await page.locator("#line button").nth(1).click();
  await shows(page, (await ask(ENDGAME.position, ENDGAME.line.slice(0, 2).join(""))).position);
  await press(page, "Last position");
  await sees(page, "#verdict", "South has won");
});

pageTest("a position is edited, and a wrong one is refused", {}, async (page) => {
  await press(page, "Edit");
  await press(page, "Clear");
  await pit(page, "e").click();
  await page.getByLabel("add a cowrie").check();
  for (const letter of "abbCCDE") await pit(page, letter).click();
  await page.getByLabel("cowries in pit B", { exact: true }).fill("4");
  await press(page, "Fill stores");
  await sees(page, "#totals", "✕ 11 of 12 cowries");
  await press(page, "Use this position");
  await sees(page, "#edit-error", "the position has 11 cowries, expected 12");
  await pit(page, "B").click();
  await press(page, "Use this position");
  await shows(page, LONGEST);
  await sees(page, "#verdict", "The next capture comes in 111 plies");
  assert.equal(new URL(page.url()).searchParams.get("position"), LONGEST);
});

pageTest("a bad address is explained, as text", { position: "<img src=x>" }, async (page) => {
  await sees(page, "#problem", '"<imgsrc=x>" is not a position');
  await shows(page, START);
});

pageTest("an estimate is no proof, and its search is extended and stopped", {}, async (page) => {
  await sees(page, "#verdict:not(.proved)", "Estimate, not proved");
  await sees(page, "#board .tag.unknown", "≈ Try");
  await sees(page, "#search-text", /Depth \d+/);
  await page.getByRole("button", { name: /12 s$/ }).click();
  await press(page, "Extend to 48 s");
  await sees(page, "#extend", "Extend to 60 s");
  await searchesRunning(1);
  await press(page, "Stop");
  await searchesRunning(0);
  await sees(page, "#verdict:not(.proved)", "Estimate, not proved");
});

test("the start is proved from the book", async () => {
  const [withBook, page] = [await serve(), await browser.newPage({ viewport: WIDE })];
  try {
    await page.goto(withBook.url);
    await sees(page, "#verdict.proved", "Proved, from the book");
    await sees(page, "#verdict.proved", "North wins");
    assert.equal(await page.locator("#board .tag.loss").count(), 6);
  } finally {
    withBook.stop();
    await page.close();
  }
});

pageTest("a published game is reviewed", { view: "review" }, async (page) => {
  await review(page, PUBLISHED, "0.2");
  await sees(page, "#graded-result", "North has won, 31–8");
  await sees(page, "#moments", "North has a proved win from here on");
  await sees(page, "#moments", "Warning");
  assert.equal(await page.locator("#graded-moves button").count(), 18);
  await page.getByRole("button", { name: "8… D (+25): sound" }).click();
  await shows(page, (await ask(START, "fDeFbDdEcCaBaBbD")).position);
  await page.locator("#course button").nth(3).click();
  await shows(page, (await ask(START, "fDe")).position);
  await sees(page, '#graded-moves [aria-current="true"]', "e");
  await page.selectOption("#games", { index: 1 });
  await sees(page, "#graded-result", "South has won, 33–22");
});

pageTest("an opened file's blunder is found, and its text stays text", { view: "review" }, async (page) => {
  const [name, blunder] = ["<img src=x onerror=alert(1)> Zoë", ENDGAME.moves.at(-1).move];
  const record = `\ufeff[South "${name}"]\r\n[North "<b>"]\r\n[Position "${ENDGAME.position}"]\r\n\r\n1. ${blunder} {<i>}\r\n`;
  const chooser = page.waitForEvent("filechooser");
  await press(page, "Open a file");
  await (await chooser).setFiles({ name: "game.txt", mimeType: "text/plain", buffer: Buffer.from(record, "utf16le") });
  await sees(page, "#course button", "??");
  assert.equal(await page.locator("#games option").innerText(), `${name} – <b>`);
  assert.equal(await page.locator("main img").count(), 0);
  await shows(page, ENDGAME.moves.at(-1).position);
  await page.locator("#moments button", { hasText: `1. ${blunder}?? Blunder` }).click();
  await shows(page, ENDGAME.position);
});

pageTest("a bad record shows its error, and the good games beside it", { view: "review" }, async (page) => {
  await review(page, "1. f D; 2. f F");
  await sees(page, "#record-error", "line 1, ply 3: pit f holds no cowrie");
  assert.equal(await page.locator("#graded").isVisible(), false);
  assert.equal(await page.inputValue("#record"), "1. f D; 2. f F");
  await review(page, "1. a B\n\n1. f D; 2. f F");
  await sees(page, "#record-error", "line 3, ply 3");
  await sees(page, "#graded-result", "unfinished");
});

pageTest("the tables page has histograms and leads into the longest win", { view: "tables" }, async (page) => {
  const table = page.locator(".table").filter({ has: page.getByRole("heading", { name: "1 seed" }) });
  await table.getByRole("img", { name: "Net −1, tie-break lost: 6,075,482 boards" }).waitFor();
  assert.equal(await table.locator(".bar.distance").count(), 112);
  await table.getByRole("button", { name: "Step through it" }).click();
  await sees(page, "#verdict", "111 plies");
  await press(page, "Redo");
  await sees(page, "#verdict", "110 plies");
});

pageTest("the rules' examples do what they say", { view: "rules" }, async (page) => {
  for (const [index, effect] of ["won 6 seeds", "gave away 1 seed"].entries()) {
    await page.getByRole("link", { name: "Rules" }).click();
    await page.getByRole("link", { name: "Try pit a here." }).nth(index).click();
    await pit(page, "a").click();
    await sees(page, "#caption", effect);
  }
});

pageTest(
  "every section fits a phone",
  { position: LONGEST },
  async (page) => {
    const fits = async (name) => {
      await sees(page, "main :visible", name);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, name);
    };
    await fits("Best line");
    assert.ok((await pit(page, "a").boundingBox()).width >= 44, "a pit is wide enough for a finger");
    await press(page, "Edit");
    await fits("Edit the position");
    const sections = { Play: "Choose your side", Tables: "Longest win", Rules: "A move", Review: "Game record" };
    for (const [name, text] of Object.entries(sections)) {
      await page.getByRole("link", { name, exact: true }).click();
      await fits(text);
    }
    await review(page, PUBLISHED);
    await fits("Course of the game");
  },
  { viewport: PHONE, hasTouch: true },
);
