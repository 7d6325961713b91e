// The wins of each card and the cases of each tied group. Each line is a filter.

import { board, tieKey } from "./data.js";
import { button, figure, make, named, pressed, refill, tab } from "./dom.js";
import { countBy } from "./filters.js";
import { filterBy, remember, state } from "./state.js";

/** @typedef {{key: string, cards: number[], total: number}} Line */

const MOST_LINES = 50;

/** In the order of their wins in the whole atlas, so that no filter moves them. @param {import("./data.js").Case[]} cases */
function winLines(cases) {
  const counts = countBy(cases, (item) => [item.winner]);
  return [...board.strategies.entries()]
    .sort(([, a], [, b]) => b.wins - a.wins)
    .map(([card, { id }]) => ({ key: id, cards: [card], total: counts.get(card) ?? 0 }));
}

/** @param {import("./data.js").Case[]} cases */
function tieLines(cases) {
  return [...countBy(cases, (item) => (item.tie === undefined ? [] : [item.tie]))]
    .sort(([, a], [, b]) => b - a)
    .map(([tie, total]) => ({ key: tieKey(board.ties[tie]), cards: board.ties[tie], total }));
}

/** @param {Line} line @param {number} most */
function tallyButton({ key, cards, total }, most) {
  const isOn = state[state.tally] === key;
  const names = cards.flatMap((card) => [" = ", named(board.strategies[card].id)]).slice(1);
  const bar = make("span", "bar");
  bar.style.width = `${(100 * total) / most}%`;
  const act = () => filterBy({ [state.tally]: isOn ? null : key });
  const classes = `tally by-${state.tally}${total ? "" : " quiet"}`;
  return pressed(isOn, button(key, classes, act, make("span", "", ...names), bar, figure(total)));
}

/** @param {import("./filters.js").Sifted} sifted */
export function drawTallies(sifted) {
  /** @param {import("./state.js").Change} change */
  const redrawWith = (change) => () => {
    remember(change);
    drawTallies(sifted);
  };
  /** @param {typeof state.tally} tally @param {string} label */
  const tallyTab = (tally, label) =>
    tab(
      state.tally === tally,
      button(tally, "", redrawWith({ tally, isTallyWhole: false }), label),
    );
  refill("tally-tabs", [tallyTab("winner", "Wins"), tallyTab("tie", "Tied groups")]);

  const lines = (state.tally === "tie" ? tieLines : winLines)(sifted.without[state.tally]);
  const most = lines.reduce((top, line) => Math.max(top, line.total), 1);
  const shown = state.isTallyWhole ? lines : lines.slice(0, MOST_LINES);
  const rest = `${figure(lines.length - shown.length)} more`;
  refill("tally", [
    ...shown.map((line) => tallyButton(line, most)),
    ...(lines[shown.length] ? [button("", "link", redrawWith({ isTallyWhole: true }), rest)] : []),
    ...(lines.length ? [] : [make("p", "quiet", "None.")]),
  ]);
}
