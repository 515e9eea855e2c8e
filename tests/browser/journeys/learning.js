// Playing, reviewing and puzzles.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { ENDGAME, PUZZLE, PUZZLE_ADDRESS, playOut, reached, server } from "./common.js";

const PUBLISHED = await readFile("data/games/published.txt", "utf8");

export const ON_EACH_SCREEN = {
  async "a game is played, browsed, left and reviewed"(user) {
    await user.open(`?view=play&position=${ENDGAME.position}`);
    await user.fill("#play-level", "best");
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
    await user.idle();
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

  async "a file's games are graded move by move, and a slip erases nothing"(user) {
    const text = `\ufeff${PUBLISHED.replace("Arty Sandler", "<img src=x> Zoë")}\n[Round "3"]\n1. c B 2. b C 3. e D`;
    await user.open("?view=review");
    await user.fill("#review-time", "0");
    await user.upload(Buffer.from(text, "utf16le"));
    await user.sees("#graded-result", "North has won, 31–8");
    await user.sees("#grade");
    await user.sees("#games", "<img src=x> Zoë – Ralf Gering");
    await user.fill("#review-time", "5");
    await user.network("review", "hang");
    await user.press("Review");
    await user.sees("#grading-text", "Game 1 of 3");
    await user.press("Cancel");
    await user.network("review", "pass");
    await user.sees("#graded-summary", "of 18 moves not judged");
    await user.until(() => document.activeElement.id === "grade");
    await user.press("Open a record");
    await user.fill("#record", "1. f D; 2. f F");
    await user.press("Review");
    await user.sees("#record-error", "line 1, ply 3: pit f holds no cowrie");
    await user.sees("#moments", "North has a proved win from here on");
    await user.fill("#games", await user.value("#games option:nth-child(2)"));
    await user.reload();
    await user.sees("#graded-result", "South has won, 33–22");
    await user.click("#moments button", "7. d??");
    await user.shows(await reached("dBeFfBbDaAcB"));
    await user.inspect("graded");
    assert.equal(await user.count("main img"), 0);
  },
};

export const ON_ONE_SCREEN = {
  async "a puzzle is failed, refuted and solved"(user) {
    await user.open("?view=puzzles");
    await user.inspect("puzzles");
    await user.page.evaluate(() => (Math.random = () => 0.5));
    await user.press("New puzzle");
    await user.sees("#puzzle-state", "to move and win");
    const { moves } = await server.api("query", { position: await user.value("#position"), time: 30 });
    await user.sow(moves[1].move);
    await user.sees("#puzzle-state", `${moves[1].move} loses`);
    await user.inspect("refuted");
    await user.press("Play the refutation");
    await user.sees("#caption", "has won");
    await user.press("Try again");
    await playOut(user, "#puzzle-state", "Solved");
    assert.match(await user.moves(), new RegExp(`^${moves[0].move}\\(${moves[1].move}`));
  },

  async "a newcomer gets a level, a hint and a move back"(user) {
    await user.open("?view=play");
    assert.equal(await user.value("#play-level"), "1");
    await user.sees(".card", "South, who moves first, is proved to lose");
    await user.press("Hint");
    await user.sees("#hint-text", "Every move loses to perfect play. Try ");
    await user.sees("#board .hinted");
    await user.inspect("hint");
    await user.sow("c");
    await user.sees("#notation button:nth-of-type(2)");
    await user.seesNo("#board .hinted, #hint-text");
    await user.press("Take back");
    await user.sow("b");
    await user.sees("#notation .variation ~ button");
    assert.match(await user.moves(), /^b\(c[A-F]\)[A-F]$/);
    await user.click("#hints");
    await user.sees("#moves button");
    await user.click("#notation button");
    await user.sees("#moves li > div");
    await user.seesNo("#moves button");
    const { name, text } = await user.download("Save");
    assert.match(name, /^You-kauri-level-1-\d{4}-\d\d-\d\d\.txt$/);
    assert.match(text, /\[South "You"\]\n\[North "kauri level 1"\]\n\[Date "[\d.]{10}"\]\n\[Result "\*"\]/);
  },

  async "the costliest moves are tried again"(user) {
    await user.open(`?view=review&position=${ENDGAME.position}&moves=${ENDGAME.moves.at(-1).move}`);
    await user.press("Review");
    await user.sees("#costs", "proved");
    await user.press("Learn from the mistakes");
    await user.sees("#training-detail", "throws the win away");
    await user.seesNo("#analysis, #moments, .advice");
    await user.sow(ENDGAME.moves.at(-1).move);
    await user.sees("#training-state", "the move of the game");
    await user.press("Try again");
    await user.sow(ENDGAME.moves[0].move);
    await user.sees("#training-state", "Better: it wins");
    await user.inspect("training");
    await user.press("Finish");
    await user.sees("#moments");
  },

  async "a puzzle is not solved by help or by play elsewhere"(user) {
    await user.open(PUZZLE_ADDRESS);
    await user.sees("#puzzle-state", "to move and win");
    await user.goTo("Play");
    await user.fill("#play-level", "best");
    await user.sow(PUZZLE.moves.at(-1).move);
    await user.sees("#notation button");
    await user.goTo("Puzzles");
    await user.sees("#puzzle-state", "to move and win");
    await user.press("Show the move");
    await user.sees("#puzzle-detail", "Keep the win to the end. You were shown 1 move.");
    await playOut(user, "#puzzle-state", "Finished with help");
    await user.seesNo("#moves button");
  },

  async "Review takes the record in its box, as the program reads it"(user) {
    await user.open("?view=review");
    await user.fill("#review-time", "0");
    await user.press("Review");
    await user.sees("#record-error", "no moves to review");
    for (const before of ["New game", "Example"]) {
      await user.fill("#record", "1. f D 2. e (2. e A 3. a) F 3. b D 4. d E");
      await user.press(before);
      await user.sees("#notation", before === "Example" ? "9. d" : "No moves yet");
      await user.seesNo("#record-error");
      await user.press("Review");
      await user.moves("fDeF(Aa)bDdE");
      await user.sees("#graded-summary", "of 8 moves");
      await user.press("Open a record");
    }
    await user.upload('[Round "1"]\n*\n\n[Round "2"]\n1. e B *');
    await user.moves("eB");
    await user.sees("#graded-summary", "0 of 2 moves not judged");
    await user.press("Open a record");
    await user.fill("#record", "- f\n- D\n- f\n- F\n- a");
    await user.press("Review");
    await user.sees("#open-rest", "Open what could be read");
    await user.seesWhole("#record-error");
    assert.equal(await user.moves(), "eB");
  },
};
