// What the reader has chosen. It goes by ids, since an edit changes the places of cards and cases.

import { board } from "./data.js";

/**
 * @typedef {import("./data.js").Case} Case
 * @typedef {{id: string, number: number}} Bookmark
 * @typedef {{row: Bookmark | null, offset: number, left: number}} Place With no row, the very top.
 */

/** @type {{postMessage(message: unknown): void, getState(): object | undefined, setState(state: object): void} | undefined} */
export const editor = Reflect.get(globalThis, "acquireVsCodeApi")?.();

export const NO_FILTERS = {
  text: "",
  marks: /** @type {string[]} */ ([]),
  split: /** @type {string | null} */ (null),
  winner: /** @type {string | null} */ (null),
  tie: /** @type {string | null} */ (null),
};

export const state = {
  ...NO_FILTERS,
  view: /** @type {"list" | "map"} */ ("list"),
  tally: /** @type {"winner" | "tie"} */ ("winner"),
  isTallyWhole: false,
  showsBlockers: true,
  chosen: /** @type {Bookmark | null} */ (null),
  /** The card whose sum is shown. With none, it is the chosen case's winner. */
  card: /** @type {string | null} */ (null),
  /** Where each view was left. One with no place goes to the chosen cell. */
  places: /** @type {{list?: Place, map?: Place}} */ ({}),
  // VS Code unloads a hidden page, and loads it afresh when it is shown.
  ...editor?.getState(),
};

/** @typedef {Partial<typeof state>} Change */

/** Tells of each change: "filter" if other rows may pass, and otherwise "choice". */
export const changes = new EventTarget();

/** Keeps a change that needs no drawing. @param {Change} change */
export function remember(change) {
  Object.assign(state, change);
  editor?.setState(state);
}

/** @param {Change} change */
export function choose(change) {
  remember(change);
  changes.dispatchEvent(new Event("choice"));
}

/** Changes the filters, and brings the chosen cell into view. @param {Change} change */
export function filterBy(change) {
  remember({ ...change, places: {} });
  changes.dispatchEvent(new Event("filter"));
}

/** @param {Case} item */
export const bookmark = ({ id, number }) => ({ id, number });

/** The index of a case, or -1. Its number tells apart ids that look alike. @param {Case[]} cases @param {Bookmark | null} mark */
export function indexIn(cases, mark) {
  if (!mark) return -1;
  const exact = cases.findIndex((item) => item.id === mark.id && item.number === mark.number);
  return exact >= 0 ? exact : cases.findIndex((item) => item.id === mark.id);
}

/** The chosen cell, or else the first row's winner. @param {Case[]} rows */
export function chosenIn(rows) {
  const found = indexIn(rows, state.chosen);
  const row = Math.max(0, found);
  /** @type {Case | undefined} */
  const item = rows[row];
  const card = found < 0 ? -1 : board.strategies.findIndex(({ id }) => id === state.card);
  return { row, item, card: card < 0 ? (item?.winner ?? -1) : card };
}

/** @typedef {ReturnType<typeof chosenIn>} Chosen */

/**
 * Shows a case or a card in the editor, if there is one. It goes by id, since the files may have
 * changed since the board was drawn. `nth` tells apart ids that look alike.
 * @param {"case" | "strategy"} kind @param {number} number Its place on the board.
 */
export function goTo(kind, number) {
  const items = kind === "case" ? board.cases : board.strategies;
  const { id } = items[number];
  const nth = items.slice(0, number).filter((item) => item.id === id).length;
  editor?.postMessage({ kind, id, nth });
}
