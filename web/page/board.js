// The drawn board, and the animation of a move on it.

import { html, plural } from "./dom.js";
import { PIT, TROUGH, heap, piece } from "./pieces.js";
import { LETTERS, NAME, STORE, drops, owner } from "./position.js";

/** @import { Drop, Kind, Position } from "./position.js" */
/** What a pit says of its move: a short `text` in the look of `kind`, and the same `spoken` in full. */
/** @typedef {{kind: string, text: string, spoken: string}} Tag */

const FLIGHT_MS = 340;
/** The gap between two drops; a large handful is sown faster. */
const gapMs = (/** @type {number} */ pieces) => Math.min(110, 1100 / pieces);

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A pit or a store. */
class Place {
  seeds = 0;
  cowries = 0;
  /** @type {Tag | undefined} */
  tag;

  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.isPit = index < 12;
    this.bowl = html("span", { class: "bowl" });
    this.counts = { seeds: html("b", { "aria-hidden": "true" }), cowries: html("b") };
    this.label = html("span", { class: "tag", "aria-hidden": "true" });
    this.words = html("span", { class: "unseen" });
    const count = (/** @type {Kind} */ kind) => html("span", {}, piece(kind), this.counts[kind]);
    const name = html(
      "span",
      { class: "name", "aria-hidden": "true" },
      this.isPit ? LETTERS[index] : NAME[owner(index)],
    );
    this.element = this.isPit
      ? html("button", { class: `pit ${owner(index)}`, "data-pit": LETTERS[index] }, name, this.bowl)
      : html("button", { class: `store ${owner(index)}` }, name, this.bowl, this.counts.seeds);
    if (this.isPit)
      this.element.append(
        html("span", { class: "counts", "aria-hidden": "true" }, count("seeds"), count("cowries")),
        this.label,
      );
    this.element.append(this.words);
    this.element.style.setProperty("--column", String(index % 6));
  }

  draw() {
    heap(this.bowl, this.isPit ? PIT : TROUGH, this.index, this);
    for (const kind of /** @type {Kind[]} */ (["seeds", "cowries"])) {
      this.counts[kind].textContent = String(this[kind]);
      this.counts[kind].classList.toggle("none", this[kind] === 0);
    }
    this.describe();
  }

  describe() {
    const seeds = plural(this.seeds, "seed");
    const text = this.isPit
      ? `Pit ${LETTERS[this.index]}: ${seeds}, ${plural(this.cowries, "cowrie")}${this.tag ? `. ${this.tag.spoken}` : ""}`
      : `${NAME[owner(this.index)]}'s store: ${seeds}`;
    this.words.textContent = text;
  }
}

export class Board {
  places = Array.from({ length: 14 }, (_, index) => new Place(index));
  /** Holds the pieces in the air. Each new picture gets a new one, which tells an animation that it is over. */
  air = html("div");
  /** @type {(place: number) => void} */
  onPick = () => {};

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    element.append(...this.places.map((place) => place.element), this.air);
    for (const { element, index } of this.places) {
      element.onclick = () => element.getAttribute("aria-disabled") === "false" && this.onPick(index);
    }
    this.allow(() => false);
  }

  /**
   * Says which places take a click. The others keep the focus if they have it, but Tab passes them by.
   * @param {(place: number) => boolean} allowed
   */
  allow(allowed) {
    for (const { element, index } of this.places) {
      element.setAttribute("aria-disabled", String(!allowed(index)));
      element.tabIndex = allowed(index) ? 0 : -1;
    }
  }

  /** @param {Map<string, Tag>} tags by pit letter */
  label(tags) {
    for (const place of this.places) {
      place.tag = tags.get(LETTERS[place.index]);
      place.label.className = `tag ${place.tag?.kind ?? ""}`;
      place.label.textContent = place.tag?.text ?? "";
      place.describe();
    }
  }

  /** @param {string} letter the pit that is pointed out until the next picture */
  pointAt(letter) {
    this.places[LETTERS.indexOf(letter)].element.classList.add("hinted");
  }

  /**
   * Draws a position at once, ending any animation.
   * @param {Position} position
   * @param {number} [sown] the pit that the last move emptied
   */
  show(position, sown) {
    const air = html("div", { class: "air" });
    this.air.replaceWith(air);
    this.air = air;
    this.element.classList.remove("sowing");
    for (const place of this.places) {
      place.seeds = position.seeds[place.index];
      place.cowries = position.cowries[place.index] ?? 0;
      place.element.classList.remove("hinted");
      place.element.classList.toggle("sown", place.index === sown);
      place.element.classList.toggle("to-move", place.index === STORE[position.mover]);
      place.draw();
    }
  }

  /**
   * Shows the move from pit `from` piece by piece.
   * @param {Position} before
   * @param {number} from
   * @param {Position} after
   */
  async sow(before, from, after) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches || document.hidden) return this.show(after, from);
    this.show(before, from);
    this.element.classList.add("sowing");
    const air = this.air;
    const hand = drops(before, from);
    await Promise.all(hand.map((drop, index) => this.#drop(air, from, drop, index * gapMs(hand.length))));
    if (air === this.air) this.show(after, from);
  }

  /**
   * @param {HTMLElement} air
   * @param {number} from
   * @param {Drop} drop
   * @param {number} delay
   */
  async #drop(air, from, { kind, pit, taken, store }, delay) {
    await this.#carry(air, kind, from, pit, delay);
    if (taken === 0 || air !== this.air) return;
    const note = html("b", { class: "capture" }, kind === "seeds" ? "−1" : `+${taken}`);
    Object.assign(air.appendChild(note).style, this.#centre(pit));
    const flights = Array.from({ length: taken }, (_, index) => 260 + (index * gapMs(taken)) / 2);
    await Promise.all(flights.map((wait) => this.#carry(air, "seeds", pit, store, wait)));
  }

  /**
   * Flies one piece from place to place, unless a new picture has replaced `air`.
   * @param {HTMLElement} air
   * @param {Kind} kind
   * @param {number} from
   * @param {number} to
   * @param {number} delay
   */
  async #carry(air, kind, from, to, delay) {
    const add = (/** @type {number} */ index, /** @type {number} */ count) => {
      this.places[index][kind] += count;
      this.places[index].draw();
    };
    await pause(delay);
    if (air !== this.air) return;
    add(from, -1);
    const flying = air.appendChild(piece(kind));
    const path = [this.#centre(from), { scale: 1.5 }, this.#centre(to)];
    flying.animate(path, { duration: FLIGHT_MS, easing: "ease-in-out", fill: "forwards" });
    await pause(FLIGHT_MS);
    flying.remove();
    if (air === this.air) add(to, 1);
  }

  /** @param {number} index */
  #centre(index) {
    const [board, bowl] = [this.element.getBoundingClientRect(), this.places[index].bowl.getBoundingClientRect()];
    return { left: `${bowl.x + bowl.width / 2 - board.x}px`, top: `${bowl.y + bowl.height / 2 - board.y}px` };
  }
}
