// The score board, in a file and in VS Code: its header, and when each part is drawn.

import { board } from "./data.js";
import { drawDetails } from "./details.js";
import { button, byId, counted, figure, make, refill, tab } from "./dom.js";
import { drawFilters, sift } from "./filters.js";
import { drawGrid, grid } from "./grid.js";
import { changes, choose, chosenIn, editor, state } from "./state.js";
import { drawTallies } from "./tallies.js";

// An editor reloads the page with the data that it was opened with, and then sends today's.
let isCurrent = !editor;
let passing = board.cases;

/** What `--check` says of the atlas. */
function stateBadge() {
  if (!isCurrent) return make("span", "badge quiet", "checking…");
  if (!board.blocked) return make("span", "badge pass", "passing");
  const strictly = `${counted(board.warnings, "warning")} (strict: warnings fail)`;
  return make("span", "badge error", board.errors ? counted(board.errors, "error") : strictly);
}

function drawHeader() {
  byId("title").textContent = board.title;
  const untrusted = make("span", "badge error", "⚠ untrusted: the atlas leaks");
  refill("state", [stateBadge(), ...(board.trusted ? [] : [" ", untrusted])]);
  byId("notes").replaceChildren(...board.notes.map((note) => make("p", "", note)));
  const some = passing.length < board.cases.length ? `${figure(passing.length)} of ` : "";
  const cards = counted(board.strategies.length, "card");
  byId("size").textContent = `${some}${counted(board.cases.length, "case")} · ${cards}`;
}

function drawChoice() {
  /** @param {typeof state.view} view @param {string} label */
  function viewTab(view, label) {
    const show = () => choose({ view });
    return tab(state.view === view, button(view, "", show, label));
  }
  refill("views", [viewTab("list", "List"), viewTab("map", "Heat map")]);
  drawGrid(passing);
  drawDetails(chosenIn(passing));
}

function drawAll() {
  const sifted = sift();
  passing = sifted.rows;
  drawHeader();
  drawFilters(sifted);
  drawTallies(sifted);
  drawChoice();
}

changes.addEventListener("choice", drawChoice);
changes.addEventListener("filter", drawAll);
drawAll();
new ResizeObserver(() => drawGrid(passing)).observe(grid, { box: "border-box" });
if (editor) {
  addEventListener("message", (event) => {
    Object.assign(board, event.data);
    isCurrent = true;
    drawAll();
  });
  editor.postMessage({ kind: "ready" });
}
