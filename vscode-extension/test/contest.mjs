import * as fs from "node:fs";
import { join } from "node:path";
import { scratch } from "./support.mjs";

export const cardId = (number) => `open_by_the_method_${String(number).padStart(2, "0")}`;
export const caseId = (number) =>
  `open_mathd_numbertheory_${number % 7 ? "" : "2varlineareq_fp3zeq11_3tfm1m5zeqn68_feqn10_"}${number}`;

const card = (strategy_id, tag) => ({
  strategy_id,
  trigger_features: [tag],
  negative_triggers: ["never"],
  retrieval_expansion_terms: ["lemma"],
  proof_plan_template: "Begin.",
});

/**
 * An atlas of 40 cards and 200 cases. Card n % 40 wins case n, and the odd cases are in the split
 * "valid". Cards 0, 1 and 2 tie in five cases, and cards 10 and 11 in five. Case 5 is stale.
 */
export function contest() {
  const folder = scratch("contest");
  const numbers = (total) => [...Array(total).keys()];
  const rivals = { 0: [1, 2], 10: [11] };
  const strategies = numbers(40).map((n) => card(cardId(n), `topic_${n}`));
  const problems = numbers(200).map((n) => ({
    problem_id: `problem_${n}`,
    split: n % 2 ? "valid" : "train",
    statement_shape: `x + ${n} = y`,
    feature_tags: [n % 40, ...(rivals[n % 40] ?? [])].map((topic) => `topic_${topic}`),
    retrieval_query_terms: [],
  }));
  const cases = numbers(200).map((n) => ({ case_id: caseId(n), problem_id: `problem_${n}` }));
  cases[5].score = 99;
  const write = (name, content) =>
    fs.writeFileSync(join(folder, name), JSON.stringify(content, null, 2));
  fs.mkdirSync(folder);
  write("strategy_atlas.json", { strategies });
  write("problem_features.json", { problems });
  write("hypothesis_cases.json", { cases });
  /** Puts a card and a case before all the others, so that every index changes. */
  function insertFirst() {
    write("strategy_atlas.json", { strategies: [card("newcomer", "news"), ...strategies] });
    const newcomer = { case_id: "a_new_case", problem_id: "problem_1" };
    write("hypothesis_cases.json", { cases: [newcomer, ...cases] });
  }
  return { folder, insertFirst };
}

/** All that a reader has set on a board, as it shows. */
export const settingsOf = (board) =>
  board.locator("#grid").evaluate((grid) => {
    const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
    const edge = grid.querySelector(".head").offsetHeight + grid.getBoundingClientRect().top;
    const top = [...grid.querySelectorAll(".row")].find(
      (row) => row.getBoundingClientRect().bottom > edge + 1,
    );
    return {
      tabs: texts('[role="tab"][aria-selected="true"]'),
      filters: texts('nav [aria-pressed="true"], .chip').map((text) => text.replace(/ \d+$/, "")),
      text: document.querySelector("input").value,
      chosen: texts("#details h3, #details .picked .name"),
      top: [top.querySelector(".name").textContent, top.getBoundingClientRect().top - edge],
      left: grid.scrollLeft,
    };
  });

/** How many rows of a board can be seen and clicked, with no heading or panel over them. */
export const rowsInView = (board) =>
  board.locator(".row .title").evaluateAll(
    (titles) =>
      titles.filter((title) => {
        const { x, y, height } = title.getBoundingClientRect();
        return title.contains(document.elementFromPoint(x + 5, y + height / 2));
      }).length,
  );
