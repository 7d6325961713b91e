// The side panel: why the chosen case selects what it does, and what the check says of it.

import {
  board,
  isMiss,
  leadersOf,
  scoreOf,
  solversOf,
  tagsOf,
  tiedIn,
  tieKey,
  winnerOf,
} from "./data.js";
import { button, byId, figure, make, named, quiet, refill, signed } from "./dom.js";
import { countBy } from "./filters.js";
import { rankLine } from "./list.js";
import { bookmark, choose, editor, filterBy, goTo, NO_FILTERS } from "./state.js";

/**
 * @typedef {import("./data.js").Case} Case
 * @typedef {import("./dom.js").Child} Child
 */

const MOST_RANKS = 5;
let detailed = "";

/** @param {Case} item @returns {Child[]} */
function verdictOf(item) {
  const winner = winnerOf(item);
  if (item.reason) return [`No score: ${item.reason}.`];
  if (!winner) return ["A miss: no candidate scores above 0."];
  const rivals = tiedIn(item).slice(1);
  if (!rivals.length)
    return [named(winner.id), ` wins with ${item.score}, a lead of ${item.lead}.`];
  const names = rivals.flatMap((card, at) => [
    at === 0 ? "" : at === rivals.length - 1 ? " and " : ", ",
    named(board.strategies[card].id),
  ]);
  const only = { ...NO_FILTERS, tie: tieKey(tiedIn(item)), chosen: bookmark(item) };
  return [
    named(winner.id),
    ` ties at ${item.score} with `,
    ...names,
    ", and wins because its card comes first. ",
    button("tie", "link", () => filterBy(only), "Show this tie's cases"),
  ];
}

/** @param {string} amount @param {Child[]} words */
const sumLine = (amount, ...words) =>
  make("div", "term", make("b", "", amount), make("span", "", ...words));

/** @param {Case} item @param {number} card */
function sumOf(item, card) {
  const [strategy, score] = [board.strategies[card], scoreOf(item, card)];
  if (score === undefined) return [make("p", "quiet", "Not a candidate in this case.")];
  const [gain, loss, cap] = board.weights;
  const among = (/** @type {number[]} */ tags) =>
    (item.tags ?? []).filter((tag) => tags.includes(tag)).map((tag) => named(board.tags[tag]));
  const [triggers, negatives] = [among(strategy.triggers), among(strategy.negatives)];
  const terms = (item.terms ?? [])
    .map((at) => board.terms[at])
    .filter((one) => one.hits.includes(card));
  const formula = `${gain} × ${triggers.length} − ${loss} × ${negatives.length} + min(${terms.length}, ${cap})`;
  const total = sumLine(signed(score), `= ${formula}`);
  total.classList.add("total");
  return [
    ...triggers.map((tag) => sumLine(`+${gain}`, tag, quiet(" trigger"))),
    ...negatives.map((tag) => sumLine(`−${loss}`, tag, quiet(" negative trigger"))),
    ...terms.map(({ text }, at) =>
      sumLine(
        at < cap ? "+1" : "0",
        named(text),
        quiet(at < cap ? " term" : " term, over the cap"),
      ),
    ),
    total,
  ];
}

/** The best cards and the chosen one, whose sum is unfolded. @param {Case} item @param {number} chosenCard */
function rankingOf(item, chosenCard) {
  const cards = leadersOf(item, Math.max(MOST_RANKS, tiedIn(item).length));
  if (chosenCard >= 0 && !cards.includes(chosenCard)) cards.push(chosenCard);
  return cards.flatMap((card) => {
    const { id, title } = board.strategies[card];
    const isChosen = card === chosenCard;
    const unfold = () => choose({ chosen: bookmark(item), card: id, places: {} });
    const line = button(`card ${id}`, "plain", unfold, rankLine(item, card, isChosen));
    line.ariaExpanded = String(isChosen);
    if (!isChosen) return [line];
    const link = editor ? [button("go", "link", () => goTo("strategy", card), "Go to card")] : [];
    const caption = make("p", "quiet", title ? `${title} ` : "", ...link);
    return [line, Object.assign(make("div", "", caption, ...sumOf(item, card)), { id: "sum" })];
  });
}

/** @param {Case} item */
const findingsOf = (item) =>
  (item.findings ?? []).map((at) => {
    const { severity, code, message } = board.findings[at];
    const heading = make("div", "", make("b", severity, severity), " ", make("span", "code", code));
    return make("div", "finding", heading, message);
  });

/** All the tags of a miss, first those that most misses have, as `stats` counts them. @param {Case} item */
function tagsOfMiss({ tags = [] }) {
  if (!tags.length) return [make("p", "quiet", "It has no tags.")];
  const counts = countBy(board.cases.filter(isMiss), (miss) => miss.tags ?? []);
  const misses = (/** @type {number} */ tag) => counts.get(tag) ?? 0;
  const line = (/** @type {number} */ tag) => {
    const total = misses(tag) === 1 ? "1 miss" : `${figure(misses(tag))} misses`;
    return make("div", "missed-tag", named(board.tags[tag]), quiet(` in ${total}`));
  };
  return [...tags].sort((a, b) => misses(b) - misses(a)).map(line);
}

/** What a table of attempts says of a case, if anything. @param {Case} item */
function attemptsOf(item) {
  if (!item.solvers) return [];
  const soFar = item.marks.includes("unsolved") ? "" : " so far";
  if (!item.solvers.length) return [make("p", "", `No card solves it${soFar}.`)];
  const names = solversOf(item).flatMap((id) => [", ", named(id)]);
  const lines = [make("p", "", "Solved by ", ...names.slice(1), ".")];
  if (item.first === undefined) return lines;
  const result = item.solvers.includes(item.first) ? "works" : "fails";
  const first = named(board.strategies[item.first].id);
  return [...lines, make("p", "", "The first try, ", first, `, ${result}.`)];
}

/** @param {string} heading @param {HTMLElement[]} children */
const part = (heading, children) => (children.length ? [make("h2", "", heading), ...children] : []);

/** @param {import("./state.js").Chosen} chosen */
export function drawDetails({ item, card }) {
  if (!item) return refill("details", []);
  const tags = isMiss(item) ? "" : tagsOf(item).join(", ");
  const origin = [item.problem === item.id ? "" : item.problem, item.split].filter(Boolean);
  refill("details", [
    make("h3", "", named(item.id || "?")),
    make("p", "quiet", origin.join(" · ")),
    Object.assign(make("p", "", ...verdictOf(item)), { id: "verdict" }),
    ...(item.reason ? [] : rankingOf(item, card)),
    ...part("Attempts", attemptsOf(item)),
    ...part("Its tags", isMiss(item) ? tagsOfMiss(item) : []),
    ...part("Findings", findingsOf(item)),
    ...part("Statement", item.statement ? [make("div", "statement", item.statement)] : []),
    ...part("Tags that cards read", tags ? [make("div", "statement", tags)] : []),
    make("p", "caveat quiet", "A selection follows from public features. It proves nothing."),
  ]);
  if (detailed !== item.id) byId("details").scrollTop = 0;
  detailed = item.id;
}
