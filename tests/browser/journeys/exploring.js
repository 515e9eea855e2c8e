// Studying positions: the board, its keys, the editor, the rules and the tables.

import assert from "node:assert/strict";
import { START } from "../../../web/page/position.js";
import { ENDGAME, reached } from "./common.js";

export const ON_EACH_SCREEN = {
  async "a game is studied, kept and shared"(user) {
    await user.open("?moves=fDeFbDdEcCa&ply=6");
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
    for (const load of [() => user.open(link), () => user.fill("#position", link).then(() => user.press("Go"))]) {
      await user.press("New game");
      await user.sees("#notation", "No moves yet");
      await load();
      await user.sees("#notation .comment", "Worse, <b>I think</b>");
      assert.equal(await user.moves(), moves);
    }
  },

  async "a draft is kept, and never silently changed"(user) {
    const field = (label) => `#fields [aria-label="${label}"]`;
    await user.open("?moves=f");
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

  async "the board stays in view, and the tables lead to their longest win"(user) {
    await user.open("?view=tables");
    await user.click(".table:nth-child(2) summary");
    await user.sees(".figures", "Net −1, tie-break lost: 6,075,482 boards");
    await user.inspect("tables");
    await user.click("button", "Step through it", 1);
    await user.sees("#verdict", "111 plies");
    await user.click("#redo");
    await user.sees("#notation [aria-current=true]", "1.");
    assert.equal((await user.moves()).length, 111);
    await user.page.evaluate(() => document.querySelector("#moves").scrollIntoView({ block: "nearest" }));
    await user.seesWhole("#board");
    await user.inspect("scrolled");
  },
};

export const ON_ONE_SCREEN = {
  async "keys queue, the book is walked, and the focus stays"(user) {
    await user.open("");
    await user.sees("#verdict.proved", "North wins");
    assert.equal(await user.count("#board .tag.loss"), 6);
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
    await user.page.evaluate(() => document.querySelector('#notation [aria-current="true"]').focus());
    await user.page.keyboard.press("ArrowRight");
    await user.until(() => document.activeElement.textContent.startsWith("3. b"));
    // The keys after one that cannot be played were meant for another game. They come at once, since nothing slows a worker.
    await user.page.evaluate(() => {
      for (const key of "dbd") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    });
    await user.sees("#problem", "Pit b holds no cowrie");
    assert.equal(await user.moves(), "fDeFbD");
  },

  async "the result is told after the last sowing"(user) {
    await user.open("?moves=fDeFbDdEcCaBaBbDd");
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

  async "the player's pass is explained, and each lesson does what it says"(user) {
    await user.open("?view=play&side=north&moves=bDcCdEeCfBaFcDbBfAaEcFcAfAbBbFabf");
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
    await user.press("Again");
    await user.sow("a", ".lesson");
    await user.sees(".lesson", "Now try pit c");
    await user.sow("c", ".lesson");
    await user.sees(".lesson", "the cowrie came last");
  },

  async "a search is extended and stopped"(user) {
    await user.open("?moves=aBfFaD");
    await user.sees("#search-text", "Depth");
    await user.watchWorkers();
    await user.click("#extend");
    await user.sees("#extend", "48 s");
    await user.press("Stop");
    await user.idle();
    await user.sees("#board .tag.unknown.suggested", "≈ ");
  },

  async "each pit says by how much, and a row or a key plays once"(user) {
    await user.open(`?position=${ENDGAME.position}`);
    await user.sees("#board .tag.win:not(.bounded)", "✓ ");
    await user.click("#moves button", "", 0, 2);
    await user.sees("#verdict", "wins");
    await user.page.keyboard.press("p");
    await user.until(() => /moves=\w\w($|&)/.test(location.search));
    await user.open("?moves=fDeFbDdEcCa");
    await user.sees("#board .tag.win:not(.bounded)", "✓ by ");
    await user.sees("#moves", "costs ");
  },

  async "a proof is offered only where it can be made"(user) {
    await user.open("?moves=fDeFbDdEcCa");
    assert.ok((await user.download("Download the proof")).text.endsWith("\nend\n"));
    await user.open();
    await user.sees("#proof", "too large for this page");
    await user.seesNo("#certify");
  },
};
