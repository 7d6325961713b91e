// Scrolls either view, and takes its clicks and keys. Only what is in view is drawn.

import { board } from "./data.js";
import { byId, make } from "./dom.js";
import { heatMapLayout } from "./heatmap.js";
import { listLayout } from "./list.js";
import { bookmark, choose, chosenIn, goTo, indexIn, remember, state } from "./state.js";

/**
 * @typedef {import("./data.js").Case} Case
 *
 * @typedef {object} Layout How a view looks at one width. `left` is how far it is scrolled across.
 * @property {number} width
 * @property {number} headHeight
 * @property {(item: Case) => number} heightOf Enough for its ids in full.
 * @property {(item: Case, chosenCard: number | undefined, left: number) => HTMLElement[]} cellsOf
 * @property {(chosenCard: number, left: number) => HTMLElement[]} headOf
 * @property {(card: number, left: number) => number} scrollLeftFor The least move that shows a card.
 * @property {(item: Case) => number[]} cardsAcross Those that the left and right keys go through.
 */

const LEAST_ROOM_FOR_ROWS = 200;

export const grid = byId("grid");
const sheet = grid.appendChild(make("div", "sheet"));

let gridRows = /** @type {Case[]} */ ([]);
let layout = listLayout(0);
let layoutFor = "";
/** Where each row starts, and where the last one ends. */
let tops = [0];
let cursor = chosenIn(gridRows);
/** Where the grid was scrolled to when it was last drawn. */
let drawnAt = { top: 0, left: 0 };

const viewHeight = () => grid.clientHeight - layout.headHeight;

/** The row at a height, or the nearest. @param {number} y */
function rowAt(y) {
  let [low, high] = [0, gridRows.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (tops[middle] <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}

function drawRows() {
  const { scrollTop: top, scrollLeft: left } = grid;
  drawnAt = { top, left };
  const heads = layout.headOf(cursor.card, left);
  const head = Object.assign(make("div", "head", ...heads), { role: "row", hidden: !heads.length });
  head.style.height = `${layout.headHeight}px`;
  const first = rowAt(top - 200);
  const lines = gridRows.slice(first, rowAt(top + viewHeight() + 200) + 1).map((item, index) => {
    const row = first + index;
    const isChosen = row === cursor.row;
    const cells = layout.cellsOf(item, isChosen ? cursor.card : undefined, left);
    const line = make("div", isChosen ? "row current" : "row", ...cells);
    line.style.top = `${layout.headHeight + tops[row]}px`;
    line.style.height = `${tops[row + 1] - tops[row]}px`;
    line.dataset.row = String(row);
    return Object.assign(line, { role: "row", ariaRowIndex: String(row + 1 + +!head.hidden) });
  });
  const none = board.cases.length ? "No case passes the filters." : "There is no case to show.";
  sheet.replaceChildren(head, ...(lines.length ? lines : [make("p", "empty quiet", none)]));
  grid.ariaRowCount = String(gridRows.length + +!head.hidden);
  grid.setAttribute("aria-activedescendant", "chosen");
}

/** Notes the top row by its id, so that it stays there as cases come and go. */
function notePlace() {
  const row = rowAt(grid.scrollTop);
  if (!gridRows[row]) return;
  const offset = grid.scrollTop - tops[row];
  const place = {
    row: grid.scrollTop ? bookmark(gridRows[row]) : null,
    offset,
    left: grid.scrollLeft,
  };
  remember({ places: { ...state.places, [state.view]: place } });
}

/** How far down a place is. If its row has gone, the next stands in. @param {import("./state.js").Place} place */
function topOf({ row, offset }) {
  if (!row) return 0;
  const found = indexIn(gridRows, row);
  if (found >= 0) return tops[found] + offset;
  return tops.at(gridRows.findIndex((item) => item.number >= row.number)) ?? 0;
}

function scrollToChosen() {
  if (!cursor.item) return grid.scrollTo(0, 0);
  const [top, bottom] = [tops[cursor.row], tops[cursor.row + 1]];
  grid.scrollTop = Math.min(top, Math.max(grid.scrollTop, bottom - viewHeight()));
  grid.scrollLeft = layout.scrollLeftFor(cursor.card, grid.scrollLeft);
}

/** Draws these rows where the view was left, or else at the chosen cell. @param {Case[]} rows */
export function drawGrid(rows) {
  const shape = `${state.view} ${grid.clientWidth}`;
  if (rows !== gridRows || shape !== layoutFor) {
    [gridRows, layoutFor] = [rows, shape];
    layout = (state.view === "map" ? heatMapLayout : listLayout)(grid.clientWidth, rows);
    tops = [0];
    for (const item of rows) tops.push(tops[tops.length - 1] + layout.heightOf(item));
    grid.className = state.view;
    // In a window that is too small for some rows under the headings, the whole page scrolls.
    const least = layout.headHeight + LEAST_ROOM_FOR_ROWS;
    document.body.style.setProperty("--least-grid-height", `${least}px`);
    sheet.style.width = `${Math.floor(layout.width)}px`;
    sheet.style.height = `${layout.headHeight + tops[rows.length]}px`;
  }
  cursor = chosenIn(rows);
  const place = state.places[state.view];
  if (place) {
    grid.scrollTo(place.left, topOf(place));
  } else {
    scrollToChosen();
    notePlace();
  }
  drawRows();
}

/** Chooses a cell, and brings it into view. With no card, the row's winner. @param {number} row @param {number} [card] */
function chooseCell(row, card) {
  const item = gridRows[Math.max(0, Math.min(row, gridRows.length - 1))];
  if (!item) return;
  choose({ chosen: bookmark(item), card: board.strategies[card ?? -1]?.id ?? null, places: {} });
}

grid.addEventListener("scroll", () => {
  if (grid.scrollTop === drawnAt.top && grid.scrollLeft === drawnAt.left) return; // Our own move.
  notePlace();
  drawRows();
});

grid.addEventListener("click", ({ target }) => {
  const [row, card] = ["row", "card"].map((key) => {
    const found = /** @type {Element} */ (target).closest(`[data-${key}]`);
    return found ? Number(found.getAttribute(`data-${key}`)) : undefined;
  });
  if (row !== undefined) {
    chooseCell(row, card);
    goTo("case", gridRows[row].number);
  } else if (card !== undefined) {
    // The place is kept: the chosen row may be far away, and a heading is no reason to go there.
    const chosen = cursor.item ? bookmark(cursor.item) : null;
    choose({ chosen, card: board.strategies[card].id });
    goTo("strategy", card);
  }
});

grid.addEventListener("keydown", (event) => {
  const { row, item, card } = cursor;
  if (!item || event.altKey || event.metaKey) return;
  if (event.key === "Enter") return goTo("case", item.number);
  const across = layout.cardsAcross(item);
  const at = across.indexOf(card);
  const isMap = state.view === "map";
  const kept = isMap ? card : undefined; // The list has no columns to stay in.
  const toEnds = event.ctrlKey || !isMap;
  /** @type {Record<string, [number, number?]>} */
  const moves = {
    ArrowUp: [row - 1, kept],
    ArrowDown: [row + 1, kept],
    ArrowLeft: [row, across[Math.max(0, at - 1)]],
    ArrowRight: [row, across[Math.min(across.length - 1, at + 1)]],
    PageUp: [rowAt(tops[row] - viewHeight()), kept],
    PageDown: [rowAt(tops[row] + viewHeight()), kept],
    Home: toEnds ? [0, kept] : [row, across[0]],
    End: toEnds ? [Infinity, kept] : [row, across.at(-1)],
    " ": [row],
  };
  if (!Object.hasOwn(moves, event.key)) return;
  event.preventDefault();
  chooseCell(...moves[event.key]);
});
