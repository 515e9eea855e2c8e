// Building and finding elements. Text only ever enters the page as text nodes, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {Attributes} attributes
 * @param {(event: MouseEvent) => unknown} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.onclick = action;
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} #${id}`);
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/** @type {WeakMap<HTMLElement, string>} What each element was last filled with. */
const drawn = new WeakMap();

/**
 * Replaces an element's children, unless the new ones read the same. Progress reports arrive several times a second,
 * and must not swallow a click, drop the keyboard's focus or be read out again.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function refill(parent, ...children) {
  const fresh = html("div", {}, ...children);
  if (fresh.innerHTML === drawn.get(parent)) return;
  drawn.set(parent, fresh.innerHTML);
  const old = [...parent.querySelectorAll("button")];
  const focused = old.findIndex((each) => each === document.activeElement);
  parent.replaceChildren(...fresh.childNodes);
  const buttons = [...parent.querySelectorAll("button")];
  const same = buttons.find((each) => each.dataset.key && each.dataset.key === old[focused]?.dataset.key);
  (same ?? buttons[Math.min(focused, buttons.length - 1)])?.focus({ preventScroll: true });
}

/** @param {Element} element */
const isShown = (element) =>
  element.getClientRects().length > 0 && !element.closest("details:not([open]) > :not(summary)");

/**
 * Redraws. If that hides or removes the control with the keyboard's focus, the nearest one that is left takes it.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
  const had = document.activeElement;
  const around = [];
  for (let part = had?.parentElement; part && had !== document.body; part = part.parentElement) around.push(part);
  redraw();
  const now = document.activeElement;
  if (now && now !== document.body && isShown(now)) return;
  const controls = around.flatMap((part) => [...part.querySelectorAll("button:not([tabindex='-1'])")]);
  /** @type {HTMLElement | undefined} */ (controls.find(isShown))?.focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event */
export const isTyping = ({ target }) =>
  target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");

/**
 * Offers a file to save.
 * @param {string} name
 * @param {Blob} content
 */
export function saveAs(name, content) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Shows an error in its place, or with none clears the place. A cancelled request is no error.
 * @param {string} id
 * @param {unknown} [error]
 */
export function report(id, error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  const text = error instanceof Error ? error.message : String(error ?? "");
  const place = byId(id);
  (place.querySelector("span") ?? place).textContent = text;
  place.hidden = !text;
  if (text) place.scrollIntoView({ block: "nearest" });
}

/**
 * Marks the `index`th of some elements as the current one.
 * @param {Iterable<Element>} elements
 * @param {number} index
 */
export function markCurrent(elements, index) {
  [...elements].forEach((element, i) => element.setAttribute("aria-current", String(i === index)));
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export const plural = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {number} number */
export const signed = (number) => (number > 0 ? `+${number}` : number < 0 ? `−${-number}` : "0");

/** @param {number} number */
export const compact = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @param {number} count
 * @param {number} digits
 */
export function bytes(count, digits = 3) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, count)) / 10));
  const amount = (count / 1024 ** power).toLocaleString("en", { maximumSignificantDigits: digits });
  return `${amount} ${["bytes", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
