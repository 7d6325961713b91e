// The top of the board: its name, the verdict of the check with its errors, and notes.

import { board } from "./data.js";
import { byId, counted, figure, make, refill } from "./dom.js";
import { remember, state } from "./state.js";

const blockers = /** @type {HTMLDetailsElement} */ (byId("blockers"));
blockers.open = state.showsBlockers;
blockers.addEventListener("toggle", () => remember({ showsBlockers: blockers.open }));

/** What `--check` says of the atlas. */
function stateBadge() {
  if (!board.blocked) return make("span", "badge pass", "passing");
  const strictly = `${counted(board.warnings, "warning")} (strict: warnings fail)`;
  return make("span", "badge error", board.errors ? counted(board.errors, "error") : strictly);
}

/** One line, which unfolds while it has the focus. @param {import("./data.js").Status["blockers"][0]} blocker */
function blockerLine({ place, code, message }) {
  const parts = [make("span", "code", place), ` ${message} `, make("span", "code", code)];
  return Object.assign(make("li", "", ...parts), { tabIndex: 0, title: message });
}

function drawBlockers() {
  const rest = (board.errors || board.warnings) - board.blockers.length;
  byId("blocker-total").textContent = `${board.errors ? "Errors" : "Warnings"} in the whole atlas`;
  refill("blocker-list", [
    ...board.blockers.map(blockerLine),
    ...(rest > 0 ? [make("li", "quiet", `${figure(rest)} more. --check lists them all.`)] : []),
  ]);
}

/**
 * @param {number} rows How many cases pass the filters.
 * @param {"awaited" | "current" | "earlier"} scores Whether the rows are those of the files as
 *   they are now, or were kept from before a file became unreadable.
 */
export function drawHeader(rows, scores) {
  const isAwaited = scores === "awaited";
  byId("title").textContent = board.title;
  const badge = isAwaited ? make("span", "badge quiet", "checking…") : stateBadge();
  const untrusted = make("span", "badge error", "⚠ untrusted: the atlas leaks");
  refill("state", [badge, ...(board.trusted ? [] : [" ", untrusted])]);

  const effect =
    scores === "earlier"
      ? "It shows the scores from before that."
      : "Scores and ties that depend on it are missing.";
  byId("outdated").textContent = board.outdated && `${board.outdated} ${effect}`;
  document.body.classList.toggle("is-outdated", Boolean(board.outdated));
  byId("notes").replaceChildren(...board.notes.map((note) => make("p", "", note)));
  blockers.hidden = isAwaited || !board.blocked;
  drawBlockers();

  const some = rows < board.cases.length ? `${figure(rows)} of ` : "";
  const cards = counted(board.strategies.length, "card");
  byId("size").textContent = `${some}${counted(board.cases.length, "case")} · ${cards}`;
}
