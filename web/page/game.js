// The game model: a heading, a tree of moves and a cursor, and the form in which they are stored. It knows no DOM.

import { NOTES, Node } from "./node.js";
import { START } from "./position.js";

/** @import { Step } from "../types.js" */
/** @import { Tag } from "./node.js" */
/** @import { Side } from "./position.js" */
/**
 * A game against the engine. It goes on at `tip` only, wherever the cursor is.
 * @typedef {{human: Side, tip: Node}} Match
 */
/** @typedef {Match & {level: string, shown: number}} Puzzle `shown` counts the moves that the player was given */

/** The tags that belong to the end of a line, and not to the game. */
const ENDING = ["result", "termination"];
/** Its fields that are stored as they are. */
export const DETAILS = /** @type {const} */ (["title", "firstNumber", "passed", "remarks", "batch", "origin", "date"]);

export class Game {
  id = `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;
  title = "";
  /** @type {Tag[]} */
  tags = [];
  firstNumber = 1;
  /** Whether the turn was handed over on reading the first position. */
  passed = false;
  /** @type {string[]} What the reader of its record had to say. */
  remarks = [];
  /** The games of one file share this. */
  batch = "";
  /** What it was when it was opened, so that it is known again. */
  origin = "";
  /** The day on which it was begun in the page, as records write it. */
  date = "";
  /** @type {Match | undefined} */
  match;
  /** @type {Puzzle | undefined} */
  puzzle;
  touched = Date.now();

  /**
   * @param {Pick<Step, "position" | "winner">} start
   * @param {boolean} reduced whether the game may have fewer pieces
   */
  constructor({ position, winner } = { position: START, winner: null }, reduced = false) {
    this.root = new Node({ move: "", position, won: 0, given: 0, winner });
    this.cursor = this.root;
    this.reduced = reduced;
  }

  /**
   * A game that begins today.
   * @param {Pick<Step, "position" | "winner">} [start]
   * @param {boolean} [reduced]
   */
  static begin(start, reduced) {
    const game = new Game(start, reduced);
    const now = new Date();
    const parts = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
    game.date = parts.map((part) => String(part).padStart(2, "0")).join(".");
    return game;
  }

  /** The root, and the node after each move of the main line. */
  get main() {
    return this.root.end.path;
  }

  /** Whether there is nothing to lose in it. */
  get isBlank() {
    const { root } = this;
    const hasWords = root.comments[0] || root.ending[0] || this.tags[0] || this.title;
    return root.position === START && !root.children[0] && !hasWords && !this.match;
  }

  /** @param {string} name in any case */
  tag(name) {
    return [...this.tags, ...this.root.end.ending].find(([own]) => own.toLowerCase() === name.toLowerCase())?.[1];
  }

  /**
   * @param {string} name
   * @param {string} value none takes the tag away
   */
  setTag(name, value) {
    const at = this.tags.findIndex(([own]) => own.toLowerCase() === name.toLowerCase());
    /** @type {Tag[]} */
    const fresh = value ? [[this.tags[at]?.[0] ?? name, value]] : [];
    if (at < 0) this.tags.push(...fresh);
    else this.tags.splice(at, 1, ...fresh);
  }

  /**
   * Takes the tags of a record, once its moves are in the tree. A result goes to the end of the main line.
   * @param {Tag[]} tags
   */
  takeTags(tags) {
    const isEnding = (/** @type {Tag} */ [name]) => ENDING.includes(name.toLowerCase());
    const { end } = this.root;
    this.tags = tags.filter((tag) => !isEnding(tag));
    end.ending.push(...tags.filter((tag) => isEnding(tag) && tag[1] !== "*"));
    end.endsLine ||= end.ending.length > 0 && end !== this.root;
  }

  /**
   * A move as a record names it: "11. c" or "11… A".
   * @param {Node} node
   */
  named(node) {
    return `${this.firstNumber + node.offset}${node.side === "south" ? "." : "…"} ${node.move}`;
  }

  /** After moves were taken out, moves the cursor and the tips up to what is left. */
  reattach() {
    this.cursor = this.root.find(this.cursor.letters);
    for (const match of [this.match, this.puzzle]) if (match) match.tip = this.root.find(match.tip.letters);
  }

  /** A flat list of nodes, so that no game is too long to store. */
  toJSON() {
    const nodes = this.root.subtree;
    const index = new Map(nodes.map((node, at) => [node, at]));
    const flat = nodes.map((node) => {
      const { parent, move, position, won, given, winner } = node;
      const notes = Object.fromEntries(NOTES.map((name) => [name, node[name]]));
      return { parent: parent && index.get(parent), move, position, won, given, winner, ...notes };
    });
    const stored = (/** @type {Match | undefined} */ match) => match && { ...match, tip: index.get(match.tip) };
    const places = { cursor: index.get(this.cursor), match: stored(this.match), puzzle: stored(this.puzzle) };
    return { ...this, version: 2, root: undefined, ...places, nodes: flat };
  }

  /** @param {string} text what `JSON.stringify` made of a game, in this version or the first */
  static parse(text) {
    const { version = 1, nodes: flat, cursor, match, puzzle, ...rest } = JSON.parse(text);
    if (version > 2) throw new Error("a later version of the page has stored this game");
    /** @type {Game} */
    const game = Object.assign(new Game(flat[0]), rest);
    /** @type {Node[]} */
    const nodes = [];
    for (const { parent, ...fields } of flat) {
      nodes.push(Object.assign(nodes[0] ? nodes[parent].add([fields]) : game.root, fields));
    }
    game.cursor = nodes[cursor];
    game.match = match && { human: match.human, tip: nodes[match.tip] };
    game.puzzle = puzzle && { ...puzzle, tip: nodes[puzzle.tip] };
    if (version === 1) game.#upgrade(match?.puzzle);
    return game;
  }

  /** @param {string} [level] the first version kept a puzzle as a match with a level, and a result as a tag */
  #upgrade(level) {
    this.takeTags(this.tags);
    if (!level || !this.match) return;
    this.puzzle = { ...this.match, level, shown: 0 };
    this.match = undefined;
  }
}
