// The snippets that start a record, in real VS Code.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { CARDS, CASES, leanAtlas, PROBLEMS, placeOf, RULES, readJson } from "./atlases.mjs";
import { driver } from "./driver.mjs";
import { edit, openVsCode } from "./support.mjs";

test("in a new record, Tab keeps what was typed and goes to the next field", async (t) => {
  const folder = leanAtlas();
  // The server itself offers this tag as an id, since it is in use and has no rule.
  edit(join(folder, CARDS), '"hopeless"', '"sum_of_squares"');
  edit(join(folder, RULES), '"finite_sum",', '"finite_sum", "description": "Adds things up",');
  const { page } = await openVsCode(t, folder);
  const { status, goTo, open, save } = driver(page);
  const suggestion = (hasText) =>
    page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText }).waitFor();
  /** Chooses a snippet at the start of a file's list. */
  async function begin(file, snippet, opening = "[") {
    await open(file);
    const [line, column] = placeOf(join(folder, file), opening);
    await goTo(line, column + opening.length);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Control+Space");
    await suggestion(snippet);
    await page.keyboard.press("Enter");
    await page.locator(".snippet-placeholder").first().waitFor({ state: "attached" });
  }
  /** Types, waits until the editor suggests something longer, and presses Tab. */
  async function fill(text, suggested) {
    await page.keyboard.type(text);
    await suggestion(suggested);
    await page.keyboard.press("Tab");
  }
  await status("1 error");

  await begin(RULES, "new tag");
  await fill("sum", /sum_/);
  await fill("Adds", "Adds things up");
  await page.keyboard.type('"contains": "+"');
  await save();
  const tag = { tag_id: "sum", description: "Adds", when: { contains: "+" } };
  assert.deepEqual(readJson(folder, RULES).tags[0], tag);

  // In an atlas with rules, a problem starts with its statement.
  await begin(PROBLEMS, "new problem", '"problems": [');
  await fill("gauss", "gauss_sum");
  await page.keyboard.type("1 = 1");
  await save();
  const problem = { problem_id: "gauss", formal_statement: "1 = 1", feature_tags: [] };
  assert.deepEqual(readJson(folder, PROBLEMS).problems[0], problem);

  // Where the field refers to something, Tab still takes the suggestion.
  await begin(CASES, "new case");
  await fill("gauss", "gauss_sum");
  await fill("zero_p", "zero_product");
  await save();
  const expected = { case_id: "gauss", problem_id: "zero_product" };
  assert.deepEqual(readJson(folder, CASES).cases[0], expected);

  await begin(CARDS, "new card");
  await fill("both", "both_ways");
  await save();
  assert.equal(readJson(folder, CARDS).strategies[0].strategy_id, "both");
});
