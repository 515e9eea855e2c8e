// Where the pieces lie in a bowl. Lengths are in hundredths of a pit's width, from the bowl's centre.

import { html } from "./dom.js";

/** @import { Kind } from "./position.js" */
/** @typedef {{x: number, y: number, radius: number}} Disc */
/** A rounded trough: all within `radius` of a vertical line that runs `reach` up and down. */
/** @typedef {{radius: number, reach: number}} Shape */

/** @type {Shape} */
export const PIT = { radius: 44, reach: 14 };
/** @type {Shape} */
export const TROUGH = { radius: 33, reach: 118 };

const RADIUS = { seeds: 10.5, cowries: 17 };
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** The share of a bowl that pieces may cover before they are drawn smaller. */
const MOST_COVER = 0.72;

/** @param {Kind} kind */
export const piece = (kind) => html("i", { class: kind === "seeds" ? "seed" : "cowrie" });

/**
 * Pushes overlapping discs apart, and back inside the bowl.
 * @param {Disc[]} discs
 * @param {Shape} shape
 */
function jostle(discs, shape) {
  for (const [index, a] of discs.entries()) {
    for (const b of discs.slice(index + 1)) {
      const apart = Math.hypot(a.x - b.x, a.y - b.y) || 1;
      const push = Math.max(0, a.radius + b.radius - apart) / apart / 2;
      const [dx, dy] = [(a.x - b.x) * push, (a.y - b.y) * push];
      [a.x, a.y, b.x, b.y] = [a.x + dx, a.y + dy, b.x - dx, b.y - dy];
    }
    const axis = Math.max(-shape.reach, Math.min(shape.reach, a.y));
    const inside = Math.min(1, (shape.radius - a.radius) / Math.hypot(a.x, a.y - axis));
    [a.x, a.y] = [a.x * inside, axis + (a.y - axis) * inside];
  }
}

/**
 * Fills a bowl. Pieces already in it stay, and slide aside for the new ones.
 * @param {HTMLElement} bowl
 * @param {Shape} shape
 * @param {number} salt makes equal contents lie differently in different bowls
 * @param {Record<Kind, number>} counts
 */
export function heap(bowl, shape, salt, counts) {
  const kinds = /** @type {Kind[]} */ (["cowries", "seeds"]);
  const room = shape.radius ** 2 + (4 * shape.radius * shape.reach) / Math.PI;
  const needed = counts.seeds * RADIUS.seeds ** 2 + counts.cowries * RADIUS.cowries ** 2;
  const scale = Math.min(1, Math.sqrt((MOST_COVER * room) / needed));
  const stretch = Math.sqrt(1 + shape.reach / shape.radius);
  const pieces = kinds.flatMap((kind) => {
    const present = [...bowl.getElementsByClassName(piece(kind).className)];
    present.slice(counts[kind]).forEach((extra) => extra.remove());
    return Array.from({ length: counts[kind] }, (_, index) => ({
      element: /** @type {HTMLElement} */ (present[index] ?? bowl.appendChild(piece(kind))),
      radius: RADIUS[kind] * scale,
    }));
  });
  const discs = pieces.map(({ radius }, index) => {
    const [angle, out] = [salt * 2.1 + index * GOLDEN_ANGLE, 11 * scale * Math.sqrt(index + 0.15)];
    return { x: (out * Math.cos(angle)) / stretch, y: out * Math.sin(angle) * stretch, radius };
  });
  for (let round = 0; round < 24; round += 1) jostle(discs, shape);
  pieces.forEach(({ element }, index) => {
    const look = { x: discs[index].x, y: discs[index].y, size: scale, turn: ((salt * 67 + index * 113) % 150) - 75 };
    for (const [name, value] of Object.entries(look)) element.style.setProperty(`--${name}`, value.toFixed(2));
  });
}
