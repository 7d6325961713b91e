// The score board, in a file and in VS Code: when each part is drawn.

import { board } from "./data.js";
import { drawDetails } from "./details.js";
import { button, byId, refill, tab } from "./dom.js";
import { drawFilters, sift } from "./filters.js";
import { drawGrid, grid } from "./grid.js";
import { drawHeader } from "./header.js";
import { changes, choose, chosenIn, editor, state } from "./state.js";
import { drawTallies } from "./tallies.js";

// An editor reloads the page with the data that it was opened with, and then sends today's.
/** @type {Parameters<typeof drawHeader>[1]} */
let scores = editor ? "awaited" : "current";
let passing = board.cases;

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
  byId("suggest").hidden = !(editor && board.cases.some((row) => row.solvers));
  drawHeader(passing.length, scores);
  drawFilters(sifted);
  drawTallies(sifted);
  drawChoice();
}

changes.addEventListener("choice", drawChoice);
changes.addEventListener("filter", drawAll);
drawAll();
new ResizeObserver(() => drawGrid(passing)).observe(grid, { box: "border-box" });
if (editor) {
  // With an outdated board, the editor sends the last whole one too, if it has had one.
  addEventListener("message", ({ data: { earlier, ...now } }) => {
    const { trusted, blocked, errors, warnings, blockers, outdated } = now;
    const status = { trusted, blocked, errors, warnings, blockers, outdated };
    Object.assign(board, earlier ?? now, status);
    scores = earlier ? "earlier" : "current";
    drawAll();
  });
  byId("suggest").addEventListener("click", () => editor?.postMessage({ kind: "suggest" }));
  editor.postMessage({ kind: "ready" });
}
