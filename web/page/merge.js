// Three-way merging of games. It joins the edits of two tabs, and undoes an edit without undoing later ones.

import { DETAILS } from "./game.js";
import { NOTES } from "./node.js";

/** @import { Game, Match } from "./game.js" */
/** @import { Node } from "./node.js" */

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {unknown} value */
const isEmpty = (value) => !value || same(value, []);

/**
 * Whether the other side has changed a value, and this one has not. With no `base`, only what is empty counts as unchanged.
 * @type {(own: unknown, base: unknown, other: unknown, hasBase: boolean) => boolean}
 */
const onlyOtherChanged = (own, base, other, hasBase) => !same(own, other) && (hasBase ? same(own, base) : isEmpty(own));

/**
 * The lines that both have kept, and those that either has added.
 * @param {string[]} own
 * @param {string[]} base
 * @param {string[]} other
 */
function mergeLines(own, base, other) {
  const kept = own.filter((line) => !base.includes(line) || other.includes(line));
  return [...other.filter((line) => !base.includes(line) && !own.includes(line)), ...kept];
}

/**
 * @param {Node} own
 * @param {Node | undefined} base
 * @param {Node} other
 */
function mergeNotes(own, base, other) {
  for (const name of NOTES) {
    if (onlyOtherChanged(own[name], base?.[name], other[name], !!base)) {
      Reflect.set(own, name, structuredClone(other[name]));
    } else if (name === "comments" || name === "preface") {
      own[name] = mergeLines(own[name], base?.[name] ?? [], other[name]);
    } else if (name === "grade" && other.grade && other.grade.time > (own.grade?.time ?? 0)) {
      if (!same(base?.grade, other.grade)) own.grade = other.grade;
    }
  }
}

/**
 * Whether a person has added to a subtree, or changed it. A review's grades do not count.
 * @param {Node} node
 * @param {Node} base
 */
function isEdited(node, base) {
  const entered = (/** @type {Node} */ each) => [each.ply, each.move, each.mark, each.preface, each.comments];
  return !same(node.subtree.map(entered), base.subtree.map(entered));
}

/** @param {Node} node */
const order = (node) => node.children.map((child) => child.move).join("");

/**
 * A move that one side has deleted goes, unless the other has worked on it meanwhile.
 * @param {Node} own
 * @param {Node | undefined} base
 * @param {Node} other
 * @returns {{own: Node, base: Node | undefined, other: Node}[]} the children that are still to be merged
 */
function mergeChildren(own, base, other) {
  const takesOrder = order(own) === (base ? order(base) : "");
  const waiting = [];
  for (const child of own.children) {
    const old = base?.child(child.move);
    if (old && !other.child(child.move) && !isEdited(child, old)) child.remove();
  }
  for (const theirs of other.children) {
    const old = base?.child(theirs.move);
    const child = own.child(theirs.move);
    if (child) waiting.push({ own: child, base: old, other: theirs });
    else if (!old || isEdited(theirs, old)) waiting.push({ own: own.add([theirs]), base: undefined, other: theirs });
  }
  const place = (/** @type {Node} */ child) => `${order(other)}${order(own)}`.indexOf(child.move);
  if (takesOrder) own.children = [...own.children].sort((a, b) => place(a) - place(b));
  return waiting;
}

/**
 * @param {Game} own
 * @param {Game | undefined} base
 * @param {Game} other
 */
function mergeHeading(own, base, other) {
  for (const name of DETAILS) {
    if (onlyOtherChanged(own[name], base?.[name], other[name], !!base)) Reflect.set(own, name, other[name]);
  }
  for (const [name] of [...other.tags, ...(base?.tags ?? [])]) {
    if (onlyOtherChanged(own.tag(name), base?.tag(name), other.tag(name), !!base))
      own.setTag(name, other.tag(name) ?? "");
  }
  const plain = (/** @type {Match | undefined} */ match) => match && { ...match, tip: match.tip.letters };
  for (const name of /** @type {const} */ (["match", "puzzle"])) {
    const theirs = other[name];
    if (onlyOtherChanged(plain(own[name]), plain(base?.[name]), plain(theirs), !!base)) {
      Reflect.set(own, name, theirs && { ...theirs, tip: own.root.find(theirs.tip.letters) });
    }
  }
  own.touched = Math.max(own.touched, other.touched);
}

/**
 * Makes in `own` the changes that lead from `base` to `other`. Where both have changed a comment, both texts stay.
 * @param {Game} own
 * @param {Game | undefined} base none if they have no common past, so that nothing counts as deleted
 * @param {Game} other
 */
export function merge(own, base, other) {
  const waiting = [{ own: own.root, base: base?.root, other: other.root }];
  for (const nodes of waiting) {
    mergeNotes(nodes.own, nodes.base, nodes.other);
    waiting.push(...mergeChildren(nodes.own, nodes.base, nodes.other));
  }
  own.reattach();
  mergeHeading(own, base, other);
}
