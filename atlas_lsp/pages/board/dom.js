// Builds elements. Text is only ever added as text, and never as markup.

/** @typedef {Node | string} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} classes @param {Child[]} children */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

/** @param {string} text */
export const named = (text) => make("span", "name", text);
/** @param {string} text */
export const quiet = (text) => make("span", "quiet", text);
/** @param {number} number */
export const figure = (number) => number.toLocaleString("en");
/** @param {number} number @param {string} one */
export const counted = (number, one) => `${figure(number)} ${one}${number === 1 ? "" : "s"}`;
/** @param {number} score */
export const signed = (score) => String(score).replace("-", "−");

/**
 * A button. `key` tells it from the others, so that it keeps the focus when it is drawn anew.
 * @param {string} key @param {string} classes @param {() => void} act @param {Child[]} children
 */
export function button(key, classes, act, ...children) {
  const element = make("button", classes, ...children);
  element.dataset.key = key;
  element.onclick = act;
  return element;
}

/** @param {boolean} isPressed @param {HTMLElement} element */
export const pressed = (isPressed, element) =>
  Object.assign(element, { ariaPressed: String(isPressed) });

/** @param {boolean} isSelected @param {HTMLElement} element */
export const tab = (isSelected, element) =>
  Object.assign(element, { role: "tab", ariaSelected: String(isSelected) });

/** Replaces what an element holds, and keeps the focus. @param {string} id @param {Child[]} children */
export function refill(id, children) {
  const [parent, active] = [byId(id), /** @type {HTMLElement} */ (document.activeElement)];
  const key = parent.contains(active) ? active.dataset.key : undefined;
  parent.replaceChildren(...children);
  if (key === undefined) return;
  const twin = [...parent.querySelectorAll("button")].find((one) => one.dataset.key === key);
  (twin ?? byId("grid")).focus({ preventScroll: true });
}

/** The width in pixels of a letter of a name. */
export const LETTER = (() => {
  const probe = document.body.appendChild(named("0".repeat(20)));
  Object.assign(probe.style, { position: "absolute", whiteSpace: "nowrap" });
  const width = probe.getBoundingClientRect().width / 20;
  probe.remove();
  return width || 7.3; // A hidden frame measures nothing.
})();

/** How many letters wide a name is, at most: other scripts may take two. @param {string} text */
export const lettersIn = (text) => text.length + (text.match(/[^ -~]/g)?.length ?? 0);

/** How many lines a name takes in so many pixels. @param {string} text @param {number} width */
export const linesOf = (text, width) =>
  Math.ceil(lettersIn(text) / Math.max(1, Math.floor(width / LETTER))) || 1;

/** The width in pixels of the longest id. @param {{id: string}[]} items */
export const widestId = (items) =>
  Math.ceil(LETTER * items.reduce((most, one) => Math.max(most, lettersIn(one.id)), 8)) + 1;
