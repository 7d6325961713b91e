// The board's data, as ide/board.py gives it, and look-ups in it. No score is computed here.

import { byId, make } from "./dom.js";

/**
 * @typedef {{id: string, title: string, wins: number, triggers: number[], negatives: number[]}} Card
 * @typedef {{number: number, id: string, problem: string, marks: string[], split?: string,
 *   statement?: string, findings?: number[], reason?: string, winner?: number, tie?: number,
 *   score?: number, lead?: number, listed?: boolean, cells?: number[], tags?: number[],
 *   terms?: number[], solvers?: number[], first?: number}} Case
 * @typedef {{trusted: boolean, blocked: boolean, errors: number, warnings: number, outdated: string,
 *   blockers: {place: string, code: string, message: string}[]}} Status
 * @typedef {Status & {title: string,
 *   notes: string[], weights: number[], strategies: Card[], cases: Case[], tags: string[],
 *   terms: {text: string, hits: number[]}[], ties: number[][],
 *   findings: {severity: string, code: string, message: string}[]}} Board
 */

/** @type {Board} */
export const board = JSON.parse(byId("data").textContent ?? "");

/** Each mark's label and meaning. @type {Record<string, string[]>} */
export const MARKS = {
  error: ["error", "The case or its problem has an error"],
  stale: ["stale", "A declared value or a derived tag is out of date"],
  warning: ["warning", "The case or its problem has a warning"],
  miss: ["miss", "No candidate scores above 0"],
  tie: ["tie", "The order of the cards decides"],
  narrow: ["narrow", "Query terms alone could undo the lead"],
  sealed: ["sealed", "The seal fixes this selection"],
  unscored: ["no score", "The case cannot be scored"],
  solved: ["first works", "In the attempts, the first try solves it"],
  lost: ["another works", "In the attempts, the first try fails and another card works"],
  unsolved: ["unsolved", "In the attempts, no card solves it"],
};

/** @param {Case} item @param {string} mark */
function markLabel(item, mark) {
  const size = mark === "tie" ? tiedIn(item).length : 0;
  return size > 2 ? `tie of ${size}` : (MARKS[mark]?.[0] ?? mark);
}

/** @param {Case} item */
export const badgesOf = (item) =>
  item.marks.map((mark) =>
    Object.assign(make("span", `badge ${mark}`, markLabel(item, mark)), {
      title: MARKS[mark]?.[1] ?? "",
    }),
  );

/** The pixels that a case's badges take, at most. @param {Case} item */
export const badgesWidth = (item) =>
  item.marks.reduce((sum, mark) => sum + 22 + 7.5 * markLabel(item, mark).length, 0);

/** @param {Case} item @returns {Card | undefined} */
export const winnerOf = (item) => board.strategies[item.winner ?? -1];

/** A case's tags that some card reads, or for a miss, all its tags. @param {Case} item */
export const tagsOf = (item) => (item.tags ?? []).map((tag) => board.tags[tag]);

/** The ids of the cards that solved a case in the attempts. @param {Case} item */
export const solversOf = (item) => (item.solvers ?? []).map((card) => board.strategies[card].id);

/** @param {Case} item */
export const isMiss = (item) => item.marks.includes("miss");

/** The cards that share a case's winning score, if several do. @param {Case} item */
export const tiedIn = (item) => board.ties[item.tie ?? -1] ?? [];

/** Names a tied group in a way that outlasts a change in the order of the cards. @param {number[]} cards */
export const tieKey = (cards) =>
  cards
    .map((card) => board.strategies[card].id)
    .sort()
    .join("\n");

/** The cards that score above 0, best first. @param {Case} item */
export function leadersOf({ cells = [] }, most = Infinity) {
  const leaders = [];
  for (let at = 0; cells[at + 1] > 0 && leaders.length < most; at += 2) {
    leaders.push(cells[at]);
  }
  return leaders;
}

/** A card's score in a case, or undefined if it has none. @param {Case} item @param {number} card */
export function scoreOf({ cells = [], listed }, card) {
  for (let at = 0; at < cells.length; at += 2) if (cells[at] === card) return cells[at + 1];
  return listed === false ? 0 : undefined;
}
