// A server that stops, hangs or has damaged tables, and screens with little room.

import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { START } from "../../../web/page/position.js";
import { serve } from "../server.js";
import { PUZZLE, PUZZLE_ADDRESS, reached } from "./common.js";

const scratch = await mkdtemp(join(tmpdir(), "kauri-"));
after(() => rm(scratch, { recursive: true }));

export const WITH_A_SERVER = {
  async "a restart, a damaged table and a bad address are survived"(user) {
    const tables = await mkdtemp(join(scratch, "tables"));
    let own = await serve({ tables, flags: ["--no-book"] });
    try {
      await user.open(`${own.url}?position=<img src=x>`);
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
      await user.sees("#tables .table", "file of distances is missing");
      await user.seesNo("#tables button");
    } finally {
      await own.stop();
    }
  },
};

export const ON_ONE_SCREEN = {
  async "a request that hangs or fails is told, and blocks nothing"(user) {
    await user.open("?moves=fD");
    await user.network("replay", "hang");
    await user.sow("e");
    await user.sees("#offline");
    await user.click("#undo");
    await user.shows(await reached("f"));
    await user.seesNo("#offline");

    await user.network("replay", "fail");
    await user.press("Edit");
    await user.press("Start");
    await user.press("Use this position");
    await user.sees("#offline");
    await user.press("Cancel");
    await user.network("replay", "pass");
    await user.seesNo("#offline");
    await user.sow("B");
    await user.moves("fD(B)");

    await user.open(PUZZLE_ADDRESS);
    await user.network("query", "fail");
    await user.sow(PUZZLE.moves[0].move);
    await user.sees("#puzzle-state", "Checking…");
    await user.press("Stop trying");
    await user.sees("#puzzle-state", "is not checked");
    await user.sees("#problem", "the solver did not answer");
    await user.network("query", "pass");
    await user.press("Try again");
    await user.sow(PUZZLE.moves[0].move);
    await user.sees("#puzzle-state", "Right");
  },

  async "the board and the errors are in view on any screen"(user) {
    const screens = {
      sideways: { width: 667, height: 375 },
      short: { width: 1280, height: 480 },
      small: { width: 320, height: 500 },
      "large-text": { width: 375, height: 667 },
    };
    for (const [name, screen] of Object.entries(screens)) {
      // WebKit's window cannot be as narrow as a phone.
      if (user.visit.label.startsWith("WebKit") && screen.width < 600) continue;
      await user.page.setViewport(screen);
      await user.open("?moves=fDeF");
      await user.page.evaluate(
        (size) => (document.documentElement.style.fontSize = size),
        name === "large-text" ? "24px" : "",
      );
      await user.sees("#verdict.proved");
      await user.seesWhole("#board");
      await user.inspect(name);
      await user.fill("#position", START.replace("5:1", "9:1"));
      await user.press("Go");
      await user.seesWhole("#problem");
      await user.seesWhole("#board");
      await user.inspect(`${name}-error`);
    }
  },
};
