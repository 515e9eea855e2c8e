// A position in a game's tree, with the move that led to it and all that is said of that.

import { LETTERS, owner, parse } from "./position.js";

/** @import { Costing, Outcome, Step, Verdict } from "../types.js" */
/** @typedef {[name: string, value: string]} Tag */
/**
 * A move's judgement, for the player who made it.
 * @typedef {object} Grade
 * @property {Verdict} verdict
 * @property {Outcome} before
 * @property {Outcome} after
 * @property {string[]} better
 * @property {Costing} [cost]
 * @property {number} time the seconds of search that went into it
 * @property {boolean} [isCopied] it came with a record, and has not been proved here
 */

/** @type {Record<Verdict, string>} How a verdict is shown. */
export const MARK = { optimal: "★", sound: "✓", inaccuracy: "?!", blunder: "??", unknown: "" };

/** What people and reviews add to a move. */
export const NOTES = /** @type {const} */ (["mark", "glyphs", "preface", "comments", "grade", "ending", "endsLine"]);

let serial = 0;

export class Node {
  id = (serial += 1);
  /** @type {Node[]} The first goes on with this node's line, unless that ends here. The others are variations. */
  children = [];
  mark = "";
  /** @type {string[]} */
  glyphs = [];
  /** @type {string[]} The comments before the move. */
  preface = [];
  /** @type {string[]} */
  comments = [];
  /** @type {Grade | undefined} */
  grade;
  /** @type {Tag[]} The result of a game that stopped here. */
  ending = [];
  endsLine = false;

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

  /** @returns {Node | undefined} the next node of its line */
  get next() {
    return this.endsLine ? undefined : this.children[0];
  }

  /** The last node of its line. */
  get end() {
    /** @type {Node} */
    let node = this;
    while (node.next) node = node.next;
    return node;
  }

  /** This node and all below it, each after its parent. */
  get subtree() {
    /** @type {Node[]} */
    const nodes = [this];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  /** The moves from the root. */
  get letters() {
    return this.path.map((node) => node.move).join("");
  }

  get isMistake() {
    return this.grade?.verdict === "blunder" || this.grade?.verdict === "inaccuracy";
  }

  /** The first move of the variation that it is in; none on the main line. */
  get branch() {
    return this.path.findLast((node) => node.parent && node.parent.next !== node);
  }

  get isMain() {
    return !this.branch;
  }

  /** @param {string} move */
  child(move) {
    return this.children.find((child) => child.move === move);
  }

  /**
   * The node after these moves, as far as the tree has them.
   * @param {string} letters
   */
  find(letters) {
    /** @type {Node} */
    let node = this;
    for (const letter of letters) {
      const next = node.child(letter);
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
      if (!node.child(step.move)) node.children.push(new Node(step, node));
      node = node.find(step.move);
    }
    return node;
  }

  /**
   * Makes the way to this node the main line. The old one becomes a variation, and keeps its result.
   * @param {Node} [from] only below this node
   */
  promote(from) {
    for (const node of this.path.slice((from?.ply ?? 0) + 1)) {
      if (!node.parent) continue;
      node.parent.endsLine = false;
      node.parent.children.sort((a, b) => Number(b === node) - Number(a === node));
    }
  }

  /** Takes it out of the tree, with all below it. */
  remove() {
    if (this.parent) this.parent.children = this.parent.children.filter((child) => child !== this);
  }
}
