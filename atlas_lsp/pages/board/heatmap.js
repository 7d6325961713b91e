// The heat map: a row for each case, and a column for each card.

import { badgesOf, badgesWidth, board, leadersOf, scoreOf, tiedIn, winnerOf } from "./data.js";
import { linesOf, make, named, signed, widestId } from "./dom.js";
import { countBy } from "./filters.js";

/** @typedef {import("./data.js").Case} Case */

// As in style.css.
const MAP_LINE = 15;
const LABEL_PADDING = 30;
const SLANT = (50 * Math.PI) / 180;
const LONGEST_HEADING = 320;

const HEAT_KEY = ["Cards that win most come first.", "Solid: winner. Blank: 0. Dot: no candidate."];

/** @param {Case} item @param {number} card @param {number} hottest */
function heatCell(item, card, hottest) {
  const [score, won] = [scoreOf(item, card), card === item.winner];
  const kind = score === undefined ? "absent" : score < 0 ? "below" : "";
  const role = won ? "winner" : tiedIn(item).includes(card) ? "tied" : "";
  const words = score === undefined ? "·" : score ? signed(score) : "";
  const cell = make("div", `cell ${kind} ${role}`, words);
  const strength = score ? Math.min(75, 10 + (65 * Math.abs(score)) / hottest) : 0;
  cell.style.setProperty("--strength", `${strength}%`);
  cell.title = `${board.strategies[card].id}: ${score ?? "no score"}${won ? ", the winner" : ""}`;
  return Object.assign(cell, { role: "gridcell", ariaLabel: cell.title });
}

/** The cards by their wins in these rows, and then by how often they compete. @param {Case[]} rows */
function busiestFirst(rows) {
  const [wins, bids] = [countBy(rows, (item) => [item.winner]), countBy(rows, leadersOf)];
  const weight = (/** @type {number} */ card) =>
    (wins.get(card) ?? 0) * rows.length + (bids.get(card) ?? 0);
  return [...board.strategies.keys()].sort((a, b) => weight(b) - weight(a));
}

/** @param {number} width @param {Case[]} rows @returns {import("./grid.js").Layout} */
export function heatMapLayout(width, rows) {
  const cards = busiestFirst(rows);
  const columnOf = new Map(cards.map((card, column) => [card, column]));
  const heading = Math.min(widestId(board.strategies), LONGEST_HEADING);
  const overhang = heading * Math.cos(SLANT);
  const label = Math.min(widestId(board.cases) + 110, width * 0.45, 280);
  const pitch = Math.max(26, Math.min(64, (width - label - overhang) / cards.length));
  const hottest = board.cases.reduce((most, item) => Math.max(most, item.score ?? 0), 8);
  // Where a winner can be out of view, each row names it.
  const namesWinners = label + cards.length * pitch > width;

  /** @param {number} left */
  const cardsInView = (left) =>
    cards.slice(Math.max(0, Math.floor((left - overhang) / pitch)), (left + width) / pitch + 1);

  /** @param {HTMLElement} element @param {number} card */
  function inColumn(element, card) {
    const column = columnOf.get(card) ?? 0;
    Object.assign(element.style, { left: `${label + column * pitch}px`, width: `${pitch - 2}px` });
    element.ariaColIndex = String(column + 2);
    element.dataset.card = String(card);
    return element;
  }

  /** @param {string} role @param {HTMLElement[]} children */
  function labelCell(role, ...children) {
    const cell = Object.assign(make("div", "label", ...children), { role });
    cell.style.width = `${label}px`;
    return cell;
  }

  /** @param {Case} item */
  function reminderOf(item) {
    const winner = namesWinners && winnerOf(item);
    return winner ? `★ ${winner.id}` : "";
  }

  /** @param {Case} item */
  function heightOf(item) {
    const [room, reminder] = [label - LABEL_PADDING, reminderOf(item)];
    const lines = linesOf(item.id, room - badgesWidth(item));
    return Math.max(28, (lines + (reminder ? linesOf(reminder, room) : 0)) * MAP_LINE + 6);
  }

  /** @param {Case} item @param {number | undefined} chosenCard @param {number} left */
  function cellsOf(item, chosenCard, left) {
    const title = make("div", "title", named(item.id || "?"), ...badgesOf(item));
    const cells = cardsInView(left).map((card) => {
      const cell = inColumn(heatCell(item, card, hottest), card);
      if (card === chosenCard) Object.assign(cell, { id: "chosen", ariaSelected: "true" });
      return cell;
    });
    if (chosenCard === -1) title.id = "chosen";
    return [labelCell("rowheader", title, make("div", "name quiet", reminderOf(item))), ...cells];
  }

  /** @param {number} chosenCard @param {number} left */
  function headOf(chosenCard, left) {
    const columns = cardsInView(left).map((card) => {
      const { id, title } = board.strategies[card];
      const column = make("div", card === chosenCard ? "column current" : "column", named(id));
      const tooltip = title ? `${id}: ${title}` : id;
      return inColumn(Object.assign(column, { role: "columnheader", title: tooltip }), card);
    });
    const key = HEAT_KEY.map((line) => make("span", "quiet", line));
    return [labelCell("columnheader", ...key), ...columns];
  }

  /** @param {number} card @param {number} left */
  function scrollLeftFor(card, left) {
    const column = columnOf.get(card);
    if (column === undefined) return left;
    const least = label + (column + 1) * pitch + Math.min(overhang, (width - label) / 2) - width;
    return Math.min(column * pitch, Math.max(left, least));
  }

  return {
    width: label + cards.length * pitch + overhang,
    headHeight: Math.ceil(heading * Math.sin(SLANT)) + 20,
    heightOf,
    cellsOf,
    headOf,
    scrollLeftFor,
    cardsAcross: () => cards,
  };
}
