// A game from a record and back. The server reads and writes the text.

import { Game } from "./game.js";
import { readGrade, writeGrade } from "./grade-text.js";
import { MARK } from "./node.js";
import { STORE, parse } from "./position.js";

/** @import { GameRecord, GameTree, RecordMove, TreeMove, Variation } from "../types.js" */
/** @import { Node, Tag } from "./node.js" */

/** @type {Record<string, string>} A verdict's mark as a glyph, for a move that has a person's mark already. */
const GLYPH = { "??": "$4", "?!": "$6" };

/**
 * @param {Node} node
 * @param {RecordMove} written
 */
function takeNotes(node, written) {
  const graded = written.comments.map(readGrade).find(Boolean);
  const own = graded?.isMarked ? MARK[graded.grade.verdict] : undefined;
  node.mark ||= written.mark === own ? "" : written.mark;
  node.glyphs.push(...written.glyphs.filter((glyph) => !own || glyph !== GLYPH[own]));
  node.comments.push(...written.comments.filter((comment) => !readGrade(comment)));
  node.grade ??= graded?.grade;
}

/**
 * Adds a line before any of its variations, since one of those may begin with the line's own move.
 * @param {Node} from
 * @param {Variation} line
 */
function addLine(from, { comments, moves }) {
  const nodes = [from];
  for (const written of moves) {
    const node = nodes[nodes.length - 1].add([written]);
    takeNotes(node, written);
    nodes.push(node);
  }
  nodes[1]?.preface.push(...comments);
  const last = nodes[nodes.length - 1];
  const wentOn = last.children.length > 0;
  for (const [at, { variations }] of moves.entries()) for (const variation of variations) addLine(nodes[at], variation);
  last.endsLine ||= !wentOn && last.children.length > 0;
}

/**
 * @param {GameRecord} read
 * @param {boolean} reduced
 */
export function fromRecord(read, reduced = false) {
  const game = new Game({ position: read.start, winner: read.start_winner }, reduced);
  game.title = read.title ?? "";
  game.firstNumber = read.first_number;
  game.root.comments = read.comments;
  addLine(game.root, { comments: [], moves: read.moves });
  game.takeTags(read.tags);
  game.remarks = [
    ...read.warnings.map(({ input_line, message }) => `Line ${input_line}: warning: ${message}`),
    ...read.notes.map(({ input_line, message }) => `Line ${input_line}: ${message}`),
    ...read.skipped.map(({ input_line, text }) => `Line ${input_line}: skipped “${text}”`),
  ];
  game.cursor = game.root.end;
  return game;
}

/**
 * A result that is not the main line's, in words.
 * @param {Node} node
 */
export const endingText = (node) => node.ending.map(([name, value]) => `${name}: ${value}`).join(", ");

/**
 * @param {Node} node
 * @param {boolean} endsGame whether the tags have its result
 * @returns {Omit<TreeMove, "parent">}
 */
function written(node, endsGame) {
  const { move, mark, glyphs, preface, grade } = node;
  const own = node.isMistake && grade ? MARK[grade.verdict] : "";
  const isMarked = !!own && mark !== own;
  const ending = node.ending[0] && !endsGame ? [endingText(node)] : [];
  const comments = [...node.comments, ...ending, ...(grade ? [writeGrade(grade, isMarked)] : [])];
  if (!isMarked) return { move, mark, glyphs, preface, comments };
  if (!mark) return { move, mark: own, glyphs, preface, comments };
  return { move, mark, glyphs: [...glyphs, GLYPH[own]], preface, comments };
}

/**
 * The tags of a game's record, with its date and its result.
 * @param {Game} game
 */
export function heading(game) {
  const { end } = game.root;
  const stores = parse(end.position).seeds.slice(STORE.south);
  /** @type {Tag[]} */
  const implied = [
    ["Event", game.title],
    ["Date", game.date],
    ["Result", end.winner ? stores.join("-") : "*"],
  ];
  return [...game.tags, ...end.ending, ...implied.filter(([name, value]) => value && !game.tag(name))];
}

/**
 * What the server writes a record from.
 * @param {Game} game
 * @returns {GameTree}
 */
export function toTree(game) {
  const { root } = game;
  const { end } = root;
  /** @type {TreeMove[]} */
  const moves = [];
  /** @type {Map<Node | undefined, number>} Where the children of each node hang. */
  const places = new Map();
  for (const node of root.subtree.slice(1)) {
    const parent = places.get(node.parent) ?? null;
    moves.push({ parent, ...written(node, node === end) });
    // What follows the end of a line is a variation that repeats its last move.
    if (node.endsLine && node.children[0]) {
      moves.push({ parent, move: node.move, mark: "", glyphs: [], preface: [], comments: [] });
    }
    places.set(node, moves.length - 1);
  }
  const start = root.position;
  return { start, first_number: game.firstNumber, title: null, tags: heading(game), comments: root.comments, moves };
}

/**
 * What people have entered in a game, but for its date, as a text to compare.
 * @param {Game} game
 */
export function fingerprint(game) {
  const tags = heading(game).filter(([name]) => name.toLowerCase() !== "date");
  const nodes = game.root.subtree.map(({ ply, move, mark, glyphs, preface, comments, children }) => {
    const words = [...preface, ...comments].join(" ").trim().split(/\s+/).join(" ");
    return `${ply}${move}${children.length}${mark}${glyphs.join("")} ${words}`;
  });
  return JSON.stringify([game.root.position, game.firstNumber, tags.sort(), nodes, game.match?.human, !!game.puzzle]);
}
