// Making games from positions, records and links. A game that the browser has already is not added again.

import { limits, read, replay, search } from "./api.js";
import { Game } from "./game.js";
import { fingerprint, fromRecord } from "./record.js";

/** @import { Node } from "./node.js" */
/** @import { Side } from "./position.js" */
/** @import { SavedGames } from "./saved-games.js" */

const PUZZLE_LEVELS = ["easy", "medium", "hard"];
const PROVING_SECONDS = 5;

/**
 * Adds moves to a game's tree.
 * @param {Game} game
 * @param {Node} from
 * @param {string} letters
 * @param {AbortSignal} [signal]
 * @returns {Promise<Node>} the last
 */
export async function addMoves(game, from, letters, signal) {
  const known = from.find(letters);
  const rest = letters.slice(known.ply - from.ply);
  return rest ? known.add((await replay(known.position, rest, game.reduced, signal)).moves) : known;
}

/**
 * A new game. Rejects if the server refuses it.
 * @param {string} position
 * @param {string} moves
 * @param {boolean} reduced
 * @param {AbortSignal} [signal]
 */
export async function newGame(position, moves = "", reduced = false, signal) {
  const played = await replay(position, moves, reduced, signal);
  const game = Game.begin(played, reduced);
  game.passed = played.passed;
  game.cursor = game.root.add(played.moves);
  return game;
}

/**
 * The games of a record, and why any others cannot be read.
 * @param {Blob} body a file goes as its bytes, for the server to find its encoding
 * @param {boolean} reduced
 */
export async function readRecord(body, reduced) {
  const { max_body_bytes } = await limits();
  if (body.size > max_body_bytes) {
    throw new Error(`the record is larger than ${max_body_bytes / 1024} KiB; split it, or use kauri check`);
  }
  const all = await read(body, reduced);
  const games = all.flatMap((game) => ("error" in game ? [] : fromRecord(game, reduced)));
  return { games, errors: all.flatMap((game) => ("error" in game ? game.error : [])) };
}

/**
 * Whether `kept` is `game` as it was opened before, with or without additions; or is just like it now.
 * @param {Game} kept
 * @param {Game} game
 */
function isSame(kept, game) {
  const date = game.tag("date");
  if (kept.root.position !== game.root.position || (date && date !== (kept.tag("date") ?? kept.date))) return false;
  const hasMainLine = kept.main[game.root.end.ply]?.letters === game.root.end.letters;
  if (!hasMainLine) return false;
  const hasAllMoves = () => game.root.subtree.every((node) => kept.root.find(node.letters).ply === node.ply);
  return kept.origin === game.origin ? hasAllMoves() : fingerprint(kept) === game.origin;
}

/**
 * Keeps the games of one record or link. One that is kept already stands in for its copy, and gets any new grades.
 * @param {SavedGames} savedGames
 * @param {Game[]} games
 */
export function adopt(savedGames, games) {
  const earlier = new Set(savedGames.all);
  const now = Date.now();
  return games.map((game, index) => {
    game.origin = fingerprint(game);
    const kept = [...earlier].find((other) => isSame(other, game)) ?? game;
    earlier.delete(kept);
    for (const node of game.root.subtree.filter((node) => node.grade))
      kept.root.find(node.letters).grade ??= node.grade;
    kept.cursor = kept.root.find(game.cursor.letters);
    kept.batch = games[1] ? String(now) : kept.batch;
    kept.touched = now - index / 1000;
    savedGames.keep(kept);
    return kept;
  });
}

/**
 * Makes a game a puzzle from its first position, once that is proved won.
 * @param {Game} game
 * @param {string} level
 */
async function makePuzzle(game, level) {
  const { position, winner, mover } = game.root;
  const { moves } = await search(position, game.reduced, { time: PROVING_SECONDS, line: false });
  if (winner || moves[0]?.outcome !== "win" || moves.slice(1).some((move) => move.outcome !== "loss")) {
    throw new Error("its position is not proved to have just one winning move");
  }
  game.puzzle = { human: mover, tip: game.root, level, shown: 0 };
}

/**
 * The game that an address of the page describes, at its place.
 * @param {SavedGames} savedGames
 * @param {Pick<URL, "search" | "hash">} url
 */
export async function linkedGame(savedGames, url) {
  const given = new URLSearchParams(url.search);
  const record = new URLSearchParams(url.hash.slice(1)).get("record");
  const reduced = given.get("reduced") === "1";
  const { games, errors } = record ? await readRecord(new Blob([record]), reduced) : { games: [], errors: [] };
  if (errors[0]) throw new Error(errors[0]);
  const game = games[0] ?? (await newGame(given.get("position") ?? "start", "", reduced));
  const moves = (given.get("moves") ?? "").replace(/[\s,;]/g, "");
  const last = moves ? await addMoves(game, game.root, moves) : game.root.end;
  const ply = given.get("ply") ?? "";
  game.cursor = (/^\d+$/.test(ply) && last.path[Number(ply)]) || last;
  const human = /** @type {Side[]} */ (["south", "north"]).find((side) => side === given.get("side"));
  game.match = human && { human, tip: last };
  const level = PUZZLE_LEVELS.find((level) => level === given.get("puzzle"));
  if (level) await makePuzzle(game, level);
  const [kept] = adopt(savedGames, [game]);
  if (level && kept.puzzle) kept.cursor = kept.puzzle.tip;
  return kept;
}
