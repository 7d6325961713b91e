// The score board, in a file and in VS Code. Scores come from the data, and text is never markup.

/**
 * @typedef {{id: string, title: string, wins: number, triggers: number[], negatives: number[]}} Strategy
 * @typedef {{number: number, id: string, problem: string, marks: string[], reason?: string, winner?: number,
 *   score?: number, lead?: number, listed?: boolean, cells?: number[], tags?: number[],
 *   terms?: number[]}} Case
 * @typedef {{title: string, trusted: boolean, blocked: boolean, errors: number, warnings: number,
 *   weights: number[], tags: string[], strategies: Strategy[], cases: Case[],
 *   terms: {text: string, hits: number[]}[], notes: string[]}} Board
 */

const MARKS = {
  stale: "stale",
  error: "error",
  tie: "tie",
  narrow: "narrow",
  miss: "miss",
  unscored: "no score",
  sealed: "sealed",
};
const ROW = 30;
const MOST_WINS_SHOWN = 25;

/** @type {{postMessage(message: unknown): void} | undefined} */
const editor = Reflect.get(globalThis, "acquireVsCodeApi")?.();

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const grid = byId("grid");
const filter = /** @type {HTMLInputElement} */ (byId("filter"));

/** @type {Board} */
let board = JSON.parse(byId("data").textContent ?? "");
// An editor reloads the page with the data that it was opened with, and then sends today's.
let isCurrent = !editor;
/** The places in `board.cases` that pass the filters. @type {number[]} */
let rows = [];
const wanted = new Set();
let wantedWinner = -1;
let chosen = { row: 0, column: Math.max(0, board.cases[0]?.winner ?? 0) };
let size = { label: 0, head: 0, cell: 0, top: 1 };

/** @param {string} tag @param {string} classes @param {(Node | string)[]} children */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

/** @param {string} text */
function named(text) {
  return Object.assign(make("span", "name", text), { title: text });
}

/** With this many columns the winner is mostly out of view, so each row names it. */
const isWide = () => board.strategies.length > 16;
/** @param {string} mark */
const badge = (mark) => make("span", `badge ${mark}`, Reflect.get(MARKS, mark));
/** @param {number} number @param {string} one */
const counted = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
/** @param {number} score */
const signed = (score) => String(score).replace("-", "−");

/** A card's score in a case, or undefined if it has none. @param {Case} item */
function scoresOf(item) {
  const scores = new Map();
  const cells = item.cells ?? [];
  for (let at = 0; at < cells.length; at += 2) scores.set(cells[at], cells[at + 1]);
  return (/** @type {number} */ column) =>
    scores.get(column) ?? (item.listed === false ? 0 : undefined);
}

/** @param {string} classes @param {boolean} pressed @param {() => void} toggle @param {(Node | string)[]} children */
function toggleButton(classes, pressed, toggle, ...children) {
  const button = /** @type {HTMLButtonElement} */ (make("button", classes, ...children));
  button.ariaPressed = String(pressed);
  button.onclick = () => {
    const siblings = button.parentElement?.children ?? [];
    const place = [...siblings].indexOf(button);
    toggle();
    drawAll();
    /** @type {HTMLElement} */ (siblings[place])?.focus();
  };
  return button;
}

/** What `--check` says of the atlas. */
function stateBadge() {
  if (!isCurrent) return make("span", "badge quiet", "checking…");
  if (!board.blocked) return make("span", "badge pass", "passing");
  const strictly = `${counted(board.warnings, "warning")} (strict: warnings fail)`;
  return make("span", "badge error", board.errors ? counted(board.errors, "error") : strictly);
}

function drawSummary() {
  byId("title").textContent = board.title;
  byId("state").replaceChildren(
    stateBadge(),
    ...(board.trusted ? [] : [" ", make("span", "badge error", "⚠ untrusted: the atlas leaks")]),
  );
  byId("notes").replaceChildren(...board.notes.map((note) => make("p", "", note)));
  const part = rows.length < board.cases.length ? `${rows.length.toLocaleString("en")} of ` : "";
  const strategies = counted(board.strategies.length, "strategy", "strategies");
  byId("size").textContent = `${part}${counted(board.cases.length, "case")} · ${strategies}`;

  const buttons = Object.entries(MARKS).flatMap(([mark, label]) => {
    const total = board.cases.filter((item) => item.marks.includes(mark)).length;
    const toggle = () => wanted.delete(mark) || wanted.add(mark);
    const text = `${label} ${total.toLocaleString("en")}`;
    return total || wanted.has(mark) ? [toggleButton(mark, wanted.has(mark), toggle, text)] : [];
  });
  byId("marks").replaceChildren(...buttons);

  const ranked = [...board.strategies.entries()].sort((a, b) => b[1].wins - a[1].wins);
  const wins = ranked.map(([column, strategy]) => {
    const bar = make("span", "bar");
    bar.style.width = `${(100 * strategy.wins) / (ranked[0][1].wins || 1)}%`;
    const toggle = () => {
      wantedWinner = wantedWinner === column ? -1 : column;
    };
    const total = strategy.wins.toLocaleString("en");
    return toggleButton("win", wantedWinner === column, toggle, named(strategy.id), bar, total);
  });
  const rest = wins.splice(MOST_WINS_SHOWN);
  const more = make("details", "", make("summary", "quiet", `${rest.length} more`), ...rest);
  more.toggleAttribute(
    "open",
    rest.some((button) => button.ariaPressed === "true"),
  );
  byId("wins").replaceChildren(...wins, ...(rest.length ? [more] : []));
}

/** @param {HTMLElement} element @param {number} column */
function inColumn(element, column) {
  element.style.left = `${size.label + column * size.cell}px`;
  element.style.width = `${size.cell - 3}px`;
  element.ariaColIndex = String(column + 2);
  element.dataset.column = String(column);
  return element;
}

/** @param {string} role @param {(Node | string)[]} children */
function labelCell(role, ...children) {
  const label = Object.assign(make("div", "label", ...children), { role });
  label.style.width = `${size.label}px`;
  return label;
}

/** @param {number} row @param {number[]} columns */
function drawRow(row, columns) {
  const item = board.cases[rows[row]];
  const scoreOf = scoresOf(item);
  const cells = columns.map((column) => {
    const score = scoreOf(column);
    const kind = score === undefined ? "absent" : score < 0 ? "below" : score ? "" : "zero";
    const won = column === item.winner;
    const cell = make(
      "div",
      `cell ${kind}${won ? " winner" : ""}`,
      score === undefined ? "·" : signed(score),
    );
    cell.style.setProperty(
      "--strength",
      `${score ? Math.min(100, 12 + (88 * Math.abs(score)) / size.top) : 0}%`,
    );
    cell.role = "gridcell";
    cell.ariaLabel = `${board.strategies[column].id}: ${score ?? "no score"}${won ? ", the winner" : ""}`;
    if (row === chosen.row && column === chosen.column) {
      Object.assign(cell, { id: "chosen", ariaSelected: "true" });
    }
    return inColumn(cell, column);
  });
  const winner = board.strategies[item.winner ?? -1];
  const reminder = winner && isWide() ? [make("span", "name won", `★ ${winner.id}`)] : [];
  const label = labelCell(
    "rowheader",
    named(item.id || "?"),
    ...item.marks.map(badge),
    ...reminder,
  );
  const line = make("div", row === chosen.row ? "row current" : "row", label, ...cells);
  line.style.top = `${size.head + 4 + row * ROW}px`;
  line.dataset.row = String(row);
  return Object.assign(line, { role: "row", ariaRowIndex: String(row + 2) });
}

/** The numbers below `total` that are in view, and a few beyond. @param {number[]} view */
function inView([scrolled, extent, step, total]) {
  const first = Math.max(0, Math.floor(scrolled / step) - 4);
  const last = Math.min(total, Math.ceil((scrolled + extent) / step) + 2);
  return Array.from({ length: Math.max(0, last - first) }, (_, index) => first + index);
}

/** Only what is in view is drawn, so the size of the atlas does not matter. */
function drawGrid() {
  const columns = inView([grid.scrollLeft, grid.clientWidth, size.cell, board.strategies.length]);
  const heads = columns.map((column) => {
    const head = make(
      "div",
      column === chosen.column ? "column current" : "column",
      named(board.strategies[column].id),
    );
    return inColumn(Object.assign(head, { role: "columnheader" }), column);
  });
  const head = make(
    "div",
    "head",
    labelCell("columnheader", make("span", "quiet", "Case")),
    ...heads,
  );
  head.role = "row";
  head.style.height = `${size.head}px`;
  const lines = inView([grid.scrollTop, grid.clientHeight, ROW, rows.length]).map((row) =>
    drawRow(row, columns),
  );
  const empty = Object.assign(make("p", "quiet", "No case matches."), { id: "empty" });
  const sheet = make("div", "sheet", head, ...lines, ...(rows.length ? [] : [empty]));
  sheet.style.width = `${size.label + board.strategies.length * size.cell + 100}px`;
  sheet.style.height = `${size.head + rows.length * ROW + 16}px`;
  grid.replaceChildren(sheet);
  grid.setAttribute("aria-activedescendant", "chosen");
}

/** @param {string} amount @param {(Node | string)[]} words */
const term = (amount, ...words) =>
  make("div", "term", make("b", "", amount), make("span", "", ...words));

/** @param {Case} item @param {number} column @param {number} score */
function sumOf(item, column, score) {
  const strategy = board.strategies[column];
  const [gain, loss, cap] = board.weights;
  const among = (/** @type {number[]} */ tags) =>
    (item.tags ?? []).filter((tag) => tags.includes(tag)).map((tag) => named(board.tags[tag]));
  const [triggers, negatives] = [among(strategy.triggers), among(strategy.negatives)];
  const hits = (item.terms ?? [])
    .map((at) => board.terms[at])
    .filter((one) => one.hits.includes(column));
  const note = (/** @type {string} */ text) => make("span", "quiet", ` ${text}`);
  const formula = `${gain} × ${triggers.length} − ${loss} × ${negatives.length} + min(${hits.length}, ${cap})`;
  const total = term(signed(score), `= ${formula}`);
  total.classList.add("total");
  return [
    ...triggers.map((tag) => term(`+${gain}`, tag, note("trigger"))),
    ...negatives.map((tag) => term(`−${loss}`, tag, note("negative trigger"))),
    ...hits.map((hit, at) =>
      term(at < cap ? "+1" : "0", named(hit.text), note(at < cap ? "term" : "term, over the cap")),
    ),
    total,
  ];
}

/** @param {Case} item */
function verdict(item) {
  const winner = board.strategies[item.winner ?? -1];
  if (!winner) return ["A miss: no candidate scores above 0."];
  const how = item.marks.includes("tie")
    ? "a tie, because its card comes earlier"
    : `with ${item.score}, a lead of ${item.lead}`;
  return [named(winner.id), ` wins ${how}.`];
}

function drawSum() {
  const item = board.cases[rows[chosen.row]];
  const strategy = board.strategies[chosen.column];
  if (!item) return byId("sum").replaceChildren(make("p", "quiet", "Choose a cell."));
  const heading = make(
    "p",
    "",
    make("b", "", named(item.id)),
    ...(strategy ? [" × ", make("b", "", named(strategy.id))] : []),
  );
  const score = scoresOf(item)(chosen.column);
  if (item.reason)
    return byId("sum").replaceChildren(heading, make("p", "", `No score: ${item.reason}.`));
  const sum =
    strategy && score !== undefined
      ? sumOf(item, chosen.column, score)
      : [make("p", "quiet", "Not a candidate in this case.")];
  const stale = item.marks.includes("stale")
    ? [make("p", "stale", "What the case declares is stale.")]
    : [];
  byId("sum").replaceChildren(heading, ...sum, make("p", "", ...verdict(item)), ...stale);
}

function drawAll() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const passes = (/** @type {Case} */ item) => {
    if (wanted.size && !item.marks.some((mark) => wanted.has(mark))) return false;
    if (wantedWinner >= 0 && item.winner !== wantedWinner) return false;
    if (!words.length) return true;
    const tags = (item.tags ?? []).map((tag) => board.tags[tag]);
    const text = [item.id, item.problem, board.strategies[item.winner ?? -1]?.id, ...tags]
      .join(" ")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const before = rows[chosen.row];
  rows = [...board.cases.keys()].filter((at) => passes(board.cases[at]));
  const row = rows.indexOf(before);
  chosen =
    row >= 0
      ? { ...chosen, row }
      : { row: 0, column: Math.max(0, board.cases[rows[0]]?.winner ?? 0) };

  const longest = (/** @type {{id: string}[]} */ items) =>
    items.reduce((most, one) => Math.max(most, one.id.length), 8);
  const label = Math.min(
    longest(board.cases) * 7.3 + (isWide() ? 300 : 110),
    440,
    grid.clientWidth * 0.5,
  );
  size = {
    label,
    head: Math.min(longest(board.strategies) * 5.7, 140) + 26,
    cell: Math.max(44, Math.min(76, (grid.clientWidth - label - 100) / board.strategies.length)),
    top: board.cases.reduce((most, item) => Math.max(most, item.score ?? 0), 8),
  };
  grid.ariaRowCount = String(rows.length + 1);
  grid.ariaColCount = String(board.strategies.length + 1);
  drawSummary();
  drawGrid();
  drawSum();
}

/** @param {number} row @param {number} column */
function choose(row, column) {
  const within = (/** @type {number[]} */ [value, low, high]) =>
    Math.max(low, Math.min(value, high));
  chosen = {
    row: within([row, 0, rows.length - 1]),
    column: within([column, 0, board.strategies.length - 1]),
  };
  const [top, left] = [chosen.row * ROW, chosen.column * size.cell];
  grid.scrollTop = Math.min(
    top,
    Math.max(grid.scrollTop, top + ROW + 8 + size.head - grid.clientHeight),
  );
  grid.scrollLeft = Math.min(
    left,
    Math.max(grid.scrollLeft, left + size.cell + size.label + 100 - grid.clientWidth),
  );
  drawGrid();
  drawSum();
}

const winnerOf = (/** @type {number} */ row) =>
  Math.max(0, board.cases[rows[row]]?.winner ?? chosen.column);

grid.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const row = /** @type {HTMLElement | null} */ (target.closest("[data-row]"))?.dataset.row;
  const column = /** @type {HTMLElement | null} */ (target.closest("[data-column]"))?.dataset
    .column;
  if (row !== undefined) {
    choose(Number(row), column === undefined ? winnerOf(Number(row)) : Number(column));
    editor?.postMessage({ kind: "case", number: board.cases[rows[Number(row)]].number });
  } else if (column !== undefined) {
    choose(chosen.row, Number(column));
    editor?.postMessage({ kind: "strategy", number: Number(column) });
  }
});

grid.addEventListener("keydown", (event) => {
  const { row, column } = chosen;
  const page = Math.floor((grid.clientHeight - size.head) / ROW);
  const move = new Map([
    ["ArrowUp", [row - 1, column]],
    ["ArrowDown", [row + 1, column]],
    ["ArrowLeft", [row, column - 1]],
    ["ArrowRight", [row, column + 1]],
    ["PageUp", [row - page, column]],
    ["PageDown", [row + page, column]],
    ["Home", event.ctrlKey ? [0, column] : [row, 0]],
    ["End", event.ctrlKey ? [Infinity, column] : [row, Infinity]],
    [" ", [row, winnerOf(row)]],
  ]).get(event.key);
  if (move) {
    event.preventDefault();
    choose(move[0], move[1]);
  } else if (event.key === "Enter" && rows.length) {
    editor?.postMessage({ kind: "case", number: board.cases[rows[row]].number });
  }
});

grid.addEventListener("scroll", drawGrid);
filter.addEventListener("input", drawAll);
addEventListener("resize", drawAll);
if (editor) {
  addEventListener("message", (event) => {
    board = event.data;
    isCurrent = true;
    drawAll();
  });
  editor.postMessage({ kind: "ready" });
}
drawAll();
choose(chosen.row, chosen.column);
