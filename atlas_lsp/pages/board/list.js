// The list: each case with its marks, its statement and its top three cards.

import {
  badgesOf,
  badgesWidth,
  board,
  isMiss,
  leadersOf,
  scoreOf,
  solversOf,
  tagsOf,
  tiedIn,
} from "./data.js";
import { linesOf, make, named, quiet, signed, widestId } from "./dom.js";

/** @typedef {import("./data.js").Case} Case */

const TOP_CARDS = 3;
// As in style.css.
const STATEMENT_LINES = 2;
const MISSED_TAG_LINES = 3;
const MISS_INDENT = 20;
const LIST_LINE = 18;
const LIST_PADDING = { across: 56, down: 13, score: 52 };

/** @param {Case} item @param {number} card @param {boolean} isChosen */
export function rankLine(item, card, isChosen) {
  const score = scoreOf(item, card);
  const [won, tied] = [card === item.winner, tiedIn(item).includes(card)];
  const line = make(
    "span",
    `rank${won ? " winner" : ""}${tied ? " tied" : ""}${isChosen ? " picked" : ""}`,
    make("span", "sign", won ? "★" : tied ? "=" : ""),
    named(board.strategies[card].id),
    make("b", "", score === undefined ? "·" : signed(score)),
  );
  line.dataset.card = String(card);
  return line;
}

/** What stands under an id: the statement, or with none, the tags. @param {Case} item */
const gistOf = (item) => item.statement ?? tagsOf(item).join(" · ");

/** A miss has no cards to show, so its tags take their place, unless they are its gist. @param {Case} item */
function missedTags(item) {
  if (!isMiss(item)) return "";
  if (!item.tags?.length) return "no tags";
  return item.statement ? tagsOf(item).join(", ") : "";
}

/** The line that names the cards which solved a case, if any did. @param {Case} item */
const solvedBy = (item) => (item.solvers?.length ? `✓ ${solversOf(item).join(", ")}` : "");

/** @param {number} width @returns {import("./grid.js").Layout} */
export function listLayout(width) {
  const cardsWidth = Math.min(widestId(board.strategies) + LIST_PADDING.score, width * 0.45);
  const caseWidth = width - cardsWidth - LIST_PADDING.across;

  /** @param {Case} item */
  function heightOf(item) {
    const gist = gistOf(item);
    const statement = gist ? linesOf(gist, caseWidth) : 0;
    const left =
      linesOf(item.id, caseWidth - badgesWidth(item)) + Math.min(statement, STATEMENT_LINES);
    const right = leadersOf(item, TOP_CARDS).reduce(
      (sum, card) => sum + linesOf(board.strategies[card].id, cardsWidth - LIST_PADDING.score),
      0,
    );
    const tags = missedTags(item);
    const miss = tags ? 1 + Math.min(linesOf(tags, cardsWidth - MISS_INDENT), MISSED_TAG_LINES) : 0;
    return Math.max(left + (solvedBy(item) ? 1 : 0), right, miss) * LIST_LINE + LIST_PADDING.down;
  }

  /** @param {Case} item @param {number | undefined} chosenCard */
  function cellsOf(item, chosenCard) {
    const title = make("div", "title", named(item.id || "?"), ...badgesOf(item));
    const statement = make("div", "statement", gistOf(item));
    const ranks = leadersOf(item, TOP_CARDS).map((card) =>
      rankLine(item, card, card === chosenCard && card !== item.winner),
    );
    const none = quiet(item.reason ? "no score" : "no card above 0");
    const cards = make("div", "cards", ...(ranks.length ? ranks : [none]));
    if (missedTags(item)) cards.append(make("div", "name quiet missed-tags", missedTags(item)));
    cards.style.width = `${cardsWidth}px`;
    if (chosenCard !== undefined) title.id = "chosen";
    [title.role, statement.role, cards.role] = ["rowheader", "gridcell", "gridcell"];
    const about = make("div", "case", title, statement);
    if (solvedBy(item)) about.append(make("div", "solvers solved", solvedBy(item)));
    return [about, cards];
  }

  return {
    width,
    headHeight: 0,
    heightOf,
    cellsOf,
    headOf: () => [],
    scrollLeftFor: () => 0,
    cardsAcross: (item) => leadersOf(item, TOP_CARDS),
  };
}
