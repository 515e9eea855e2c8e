// The game model: a tree of moves with comments and grades, and a cursor. It only grows, and knows nothing of the DOM.

import { LETTERS, START, owner, parse } from "./position.js";

/** @import { Outcome, GameRecord, GameTree, GradedLine, Step, Variation, Verdict } from "../types.js" */
/** @import { Side } from "./position.js" */
/**
 * A move's judgement, for the player who made it, and the seconds of search that went into it.
 * @typedef {{verdict: Verdict, before: Outcome, after: Outcome, better: string[], time: number}} Grade
 */
/**
 * A game against the engine. It goes on at `tip` only, wherever the cursor is.
 * @typedef {{human: Side, tip: Node, puzzle?: string}} Match
 */

/** @type {Record<Verdict, string>} How a verdict is shown. */
export const MARK = { optimal: "★", sound: "✓", inaccuracy: "?!", blunder: "??", unknown: "" };

let serial = 0;

/** A position, and the move that led to it. The first child is the main line. */
export class Node {
  id = (serial += 1);
  /** @type {Node[]} */
  children = [];
  mark = "";
  /** @type {string[]} */
  glyphs = [];
  /** @type {string[]} */
  comments = [];
  /** @type {Grade | undefined} */
  grade;

  /**
   * @param {Step} step
   * @param {Node} [parent]
   */
  constructor({ move, position, won, given, winner }, parent) {
    this.move = move;
    this.position = position;
    this.won = won;
    this.given = given;
    this.winner = winner;
    this.parent = parent;
    /** @type {number} */
    this.ply = parent ? parent.ply + 1 : 0;
    const isReply = !parent?.move || (parent.side === "south" && this.side === "north");
    /** @type {number} The move numbers before this move's. */
    this.offset = (parent?.offset ?? 0) + (isReply ? 0 : 1);
  }

  /** Who made the move. */
  get side() {
    return owner(LETTERS.indexOf(this.move));
  }

  /** Who is to move. */
  get mover() {
    return parse(this.position).mover;
  }

  /** The nodes from the root to this one. */
  get path() {
    /** @type {Node[]} */
    const path = [this];
    for (let node = this.parent; node; node = node.parent) path.push(node);
    return path.reverse();
  }

  /** The last node of the line that goes on from here. */
  get end() {
    /** @type {Node} */
    let node = this;
    while (node.children[0]) node = node.children[0];
    return node;
  }

  /** The moves from the root. */
  get letters() {
    return this.path.map((node) => node.move).join("");
  }

  get isMistake() {
    return this.grade?.verdict === "blunder" || this.grade?.verdict === "inaccuracy";
  }

  get isMain() {
    return this.path.every((node) => !node.parent || node.parent.children[0] === node);
  }

  /**
   * The node after these moves, as far as the tree has them.
   * @param {string} letters
   */
  find(letters) {
    /** @type {Node} */
    let node = this;
    for (const letter of letters) {
      const next = node.children.find((child) => child.move === letter);
      if (!next) break;
      node = next;
    }
    return node;
  }

  /**
   * Follows moves from here, adding those that are new: as a variation where another move has been made.
   * @param {Step[]} steps
   * @returns {Node} the last
   */
  add(steps) {
    /** @type {Node} */
    let node = this;
    for (const step of steps) {
      if (node.find(step.move) === node) node.children.push(new Node(step, node));
      node = node.find(step.move);
    }
    return node;
  }

  /** Makes the way to this node the main line. The old one becomes a variation. */
  promote() {
    for (const node of this.path) node.parent?.children.sort((a, b) => Number(b === node) - Number(a === node));
  }
}

/**
 * @param {Node} from
 * @param {Variation} line
 */
function addLine(from, { comments, moves }) {
  let node = from;
  for (const { mark, glyphs, variations, ...step } of moves) {
    const before = node;
    node = before.add([step]);
    node.mark ||= mark;
    node.glyphs.push(...glyphs);
    node.comments.push(...(before === from ? comments : []), ...step.comments);
    for (const variation of variations) addLine(before, variation);
  }
}

export class Game {
  id = `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;
  title = "";
  /** @type {[string, string][]} */
  tags = [];
  firstNumber = 1;
  /** Whether the turn was handed over on reading the first position. */
  passed = false;
  /** @type {string[]} What the reader of its record had to say. */
  remarks = [];
  /** The games of one file share this. */
  batch = "";
  /** @type {Match | undefined} */
  match;
  touched = Date.now();

  /**
   * @param {Pick<Step, "position" | "winner">} start
   * @param {boolean} reduced whether the game may have fewer pieces
   */
  constructor({ position, winner } = { position: START, winner: null }, reduced = false) {
    this.cursor = this.root = new Node({ move: "", position, won: 0, given: 0, winner });
    this.reduced = reduced;
  }

  /**
   * @param {GameRecord} read
   * @param {boolean} reduced
   */
  static fromRecord(read, reduced = false) {
    const game = new Game({ position: read.start, winner: read.start_winner }, reduced);
    game.title = read.title ?? "";
    game.tags = read.tags;
    game.firstNumber = read.first_number;
    game.root.comments = read.comments;
    addLine(game.root, { comments: [], moves: read.moves });
    game.remarks = [
      ...read.warnings.map(({ input_line, message }) => `Line ${input_line}: warning: ${message}`),
      ...read.notes.map(({ input_line, message }) => `Line ${input_line}: ${message}`),
      ...read.skipped.map(({ input_line, text }) => `Line ${input_line}: skipped “${text}”`),
    ];
    game.cursor = game.root.end;
    return game;
  }

  /** The root, and the node after each move of the main line. */
  get main() {
    return this.root.end.path;
  }

  /** Whether there is nothing to lose in it. */
  get isBlank() {
    return this.root.position === START && !this.root.children[0] && !this.root.comments[0] && !this.match;
  }

  /** @param {string} name */
  tag(name) {
    return this.tags.find(([own]) => own.toLowerCase() === name)?.[1];
  }

  /**
   * A move as a record names it: "11. c" or "11… A".
   * @param {Node} node
   */
  named(node) {
    return `${this.firstNumber + node.offset}${node.side === "south" ? "." : "…"} ${node.move}`;
  }

  /** Every node, each after its parent. */
  get nodes() {
    const nodes = [this.root];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  /** @returns {GameTree} what the server writes a record from */
  get tree() {
    const nodes = this.nodes.slice(1);
    /** @type {Map<Node | undefined, number>} */
    const index = new Map(nodes.map((node, at) => [node, at]));
    const moves = nodes.map(({ parent, move, mark, glyphs, comments, grade }) => {
      return { parent: index.get(parent) ?? null, move, mark, glyphs, comments, verdict: grade?.verdict ?? "unknown" };
    });
    const { root, title, tags, firstNumber } = this;
    return { start: root.position, first_number: firstNumber, title, tags, comments: root.comments, moves };
  }

  /** @returns {GradedLine} the main line with what is proved of it, for the server to grade further */
  get gradedLine() {
    const moves = this.main.slice(1).map(({ move, grade }) => {
      return {
        move,
        before: grade?.before ?? "unknown",
        after: grade?.after ?? "unknown",
        better: grade?.better ?? [],
      };
    });
    return { start: this.root.position, tags: Object.fromEntries(this.tags), moves };
  }

  /** A flat list of nodes, so that no game is too long to store. */
  toJSON() {
    const { nodes } = this;
    const index = new Map(nodes.map((node, at) => [node, at]));
    const flat = nodes.map(({ parent, move, position, won, given, winner, mark, glyphs, comments, grade }) => {
      return { parent: parent && index.get(parent), move, position, won, given, winner, mark, glyphs, comments, grade };
    });
    const match = this.match && { ...this.match, tip: index.get(this.match.tip) };
    return { ...this, root: undefined, cursor: index.get(this.cursor), match, nodes: flat };
  }

  /** @param {string} text what `JSON.stringify` made of a game */
  static parse(text) {
    const { nodes: flat, cursor, match, ...rest } = JSON.parse(text);
    const game = new Game(flat[0]);
    /** @type {Node[]} */
    const nodes = [];
    for (const { parent, mark, glyphs, comments, grade, ...step } of flat) {
      nodes.push(Object.assign(nodes[0] ? nodes[parent].add([step]) : game.root, { mark, glyphs, comments, grade }));
    }
    /** @type {Game} */
    const whole = Object.assign(game, rest, {
      cursor: nodes[cursor],
      match: match && { ...match, tip: nodes[match.tip] },
    });
    return whole;
  }
}
