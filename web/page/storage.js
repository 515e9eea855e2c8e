// What the browser remembers for the page. A browser may forbid it all.

/** @param {"localStorage" | "sessionStorage"} name */
export function storage(name) {
  try {
    return window[name];
  } catch {
    return undefined;
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} name
 * @param {string} key
 * @param {unknown} value
 */
export function remember(name, key, value) {
  try {
    storage(name)?.setItem(`kauri.${key}`, JSON.stringify(value));
  } catch {
    // The storage is full, and the page works without its settings.
  }
}

/** @type {(name: "localStorage" | "sessionStorage", key: string) => any} */
export const recall = (name, key) => JSON.parse(storage(name)?.getItem(`kauri.${key}`) ?? "null");

/**
 * Has a control keep its value from visit to visit.
 * @template {HTMLInputElement | HTMLSelectElement} T
 * @param {T} control
 */
export function setting(control) {
  const field = control.type === "checkbox" ? "checked" : "value";
  const kept = recall("localStorage", control.id);
  if (kept !== null) Reflect.set(control, field, kept);
  control.addEventListener("change", () => remember("localStorage", control.id, Reflect.get(control, field)));
  return control;
}
