// Positions as the page draws them. The server decides what is legal and what every move leads to.

/** @typedef {"south" | "north"} Side */
/** @typedef {"seeds" | "cowries"} Kind */
/**
 * Places 0–11 are the pits a–f and A–F; in `seeds`, 12 and 13 are South's and North's stores.
 * @typedef {{seeds: number[], cowries: number[], mover: Side}} Position
 */
/**
 * One piece dropped in `pit`, and the seeds that then go from there to a store.
 * @typedef {{kind: Kind, pit: number, taken: number, store: number}} Drop
 */

export const LETTERS = "abcdefABCDEF";
export const START = "5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:1 0-0 s";
export const NAME = { south: "South", north: "North" };
export const STORE = { south: 12, north: 13 };

/** @type {(side: Side) => Side} */
export const opponent = (side) => (side === "south" ? "north" : "south");

/** @type {(place: number) => Side} */
export const owner = (place) => (place < 6 || place === STORE.south ? "south" : "north");

/** @param {number[]} counts */
export const sum = (counts) => counts.reduce((total, count) => total + count, 0);

/**
 * Reads a position as the server writes it.
 * @param {string} text
 * @returns {Position}
 */
export function parse(text) {
  const numbers = (text.match(/\d+/g) ?? []).map(Number);
  const pits = (/** @type {number} */ offset) => [...LETTERS].map((_, pit) => numbers[2 * pit + offset]);
  return { seeds: [...pits(0), ...numbers.slice(24)], cowries: pits(1), mover: text.endsWith("s") ? "south" : "north" };
}

/** @param {Position} position */
export function format({ seeds, cowries, mover }) {
  const pits = cowries.map((count, pit) => `${seeds[pit]}:${count}`);
  return `${pits.slice(0, 6)}/${pits.slice(6)} ${seeds[STORE.south]}-${seeds[STORE.north]} ${mover[0]}`;
}

/**
 * A move piece by piece, for the animation alone.
 * @param {Position} position
 * @param {number} from
 * @returns {Drop[]}
 */
export function drops(position, from) {
  const seeds = [...position.seeds];
  const cowries = [...position.cowries];
  /** @type {Kind[]} */
  const hand = [...Array(seeds[from]).fill("seeds"), ...Array(cowries[from]).fill("cowries")];
  seeds[from] = cowries[from] = 0;
  return hand.map((kind, index) => {
    const pit = (from + 1 + index) % 12;
    const isSeed = kind === "seeds";
    const takes = owner(pit) !== owner(from) && (isSeed ? cowries[pit] > 0 && seeds[pit] === 0 : cowries[pit] === 0);
    (isSeed ? seeds : cowries)[pit] += 1;
    const taken = takes ? seeds[pit] : 0;
    seeds[pit] -= taken;
    return { kind, pit, taken, store: STORE[owner(isSeed ? pit : from)] };
  });
}

/**
 * A capture as records write it: (+6), (−1) or (+1;−1).
 * @param {{won: number, given: number}} sowing
 */
export function captureNote({ won, given }) {
  const parts = [won && `+${won}`, given && `−${given}`].filter(Boolean);
  return parts.length ? `(${parts.join(";")})` : "";
}
