// Which cases pass the filters, and the bar that sets them.

import { board, MARKS, tagsOf, tieKey, winnerOf } from "./data.js";
import { button, byId, figure, named, pressed, quiet, refill } from "./dom.js";
import { filterBy, NO_FILTERS, state } from "./state.js";

/**
 * @typedef {import("./data.js").Case} Case
 * @typedef {keyof typeof NO_FILTERS} Filter
 * @typedef {{rows: Case[], without: Record<Filter, Case[]>}} Sifted
 */

const search = /** @type {HTMLInputElement} */ (byId("search"));
search.addEventListener("input", () => filterBy({ text: search.value }));

/** @type {WeakMap<Case, string>} */
const searchTexts = new WeakMap();

/** @param {Case} item */
function searchText(item) {
  let text = searchTexts.get(item);
  if (text === undefined) {
    text = [item.id, item.problem, item.statement, winnerOf(item)?.id, ...tagsOf(item)].join(" ");
    text = text.toLowerCase();
    searchTexts.set(item, text);
  }
  return text;
}

/**
 * The cases that pass every filter, and for each filter those that pass the others. A button counts
 * the latter, so that its number is that of the rows that it would leave.
 * @returns {Sifted}
 */
export function sift() {
  const { marks, split, winner, tie } = state;
  const words = state.text.toLowerCase().split(/\s+/).filter(Boolean);
  const isWanted = board.ties.map((cards) => tie !== null && tieKey(cards) === tie);
  /** @type {[Filter, (item: Case) => boolean][]} */
  const tests = [
    ["text", (item) => words.every((word) => searchText(item).includes(word))],
    ["marks", (item) => !marks.length || item.marks.some((mark) => marks.includes(mark))],
    ["split", (item) => split === null || (item.split ?? "") === split],
    ["winner", (item) => winner === null || winnerOf(item)?.id === winner],
    ["tie", (item) => tie === null || isWanted[item.tie ?? -1]],
  ];
  /** @type {Sifted} */
  const sifted = { rows: [], without: { text: [], marks: [], split: [], winner: [], tie: [] } };
  for (const item of board.cases) {
    const failed = tests.filter(([, passes]) => !passes(item));
    if (!failed.length) sifted.rows.push(item);
    if (failed.length > 1) continue;
    for (const [filter] of failed.length ? failed : tests) sifted.without[filter].push(item);
  }
  return sifted;
}

/** How many cases have each key. @template K @param {Case[]} cases @param {(item: Case) => K[]} keysOf */
export function countBy(cases, keysOf) {
  /** @type {Map<K, number>} */
  const counts = new Map();
  for (const item of cases) {
    for (const key of keysOf(item)) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** @param {Case[]} cases */
function markButtons(cases) {
  const [present, counts] = [board.cases, cases].map((some) => countBy(some, (item) => item.marks));
  return Object.entries(MARKS).flatMap(([mark, [label, title]]) => {
    const isOn = state.marks.includes(mark);
    if (!(isOn || present.has(mark))) return [];
    const marks = isOn ? state.marks.filter((one) => one !== mark) : [...state.marks, mark];
    const words = `${label} ${figure(counts.get(mark) ?? 0)}`;
    const toggle = button(`mark ${mark}`, mark, () => filterBy({ marks }), words);
    return [pressed(isOn, Object.assign(toggle, { title }))];
  });
}

/** @param {Case[]} cases */
function splitButtons(cases) {
  const [present, counts] = [board.cases, cases].map((some) =>
    countBy(some, (item) => [item.split ?? ""]),
  );
  if (state.split !== null) present.set(state.split, 0);
  else if (present.size < 2) return [];
  const buttons = [...present.keys()].sort().map((split) => {
    const isOn = state.split === split;
    const act = () => filterBy({ split: isOn ? null : split });
    const words = `${split || "none"} ${figure(counts.get(split) ?? 0)}`;
    return pressed(isOn, button(`split ${split}`, "", act, words));
  });
  return [Object.assign(quiet("Split"), { id: "split-label" }), ...buttons];
}

/** A filter that is set elsewhere, shown so that it can be lifted. @param {"winner" | "tie"} filter @param {string} label */
function chip(filter, label) {
  const ids = state[filter]?.replaceAll("\n", " = ");
  if (ids === undefined) return [];
  const lift = () => filterBy({ [filter]: null });
  return [button(filter, "chip", lift, `${label} `, named(ids), " ✕")];
}

/** @param {Sifted} sifted */
export function drawFilters({ rows, without }) {
  if (search.value !== state.text) search.value = state.text;
  const clear = button("clear", "link", () => filterBy(NO_FILTERS), "Clear filters");
  refill("filters", [
    ...markButtons(without.marks),
    ...splitButtons(without.split),
    ...chip("winner", "Won by"),
    ...chip("tie", "Tied"),
    ...(rows.length < board.cases.length ? [clear] : []),
  ]);
}
