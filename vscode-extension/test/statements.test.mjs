// Statements and their tags, in real VS Code.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CARDS,
  emptyLeanAtlas,
  leanAtlas,
  PROBLEMS,
  placeOf,
  RULES,
  readJson,
} from "./atlases.mjs";
import { driver } from "./driver.mjs";
import { atlasLsp, becomes, edit, openVsCode, ROOT, scratch } from "./support.mjs";

test("a pasted theorem with its proof is one error, whose fix leaves the statement", async (t) => {
  const folder = leanAtlas();
  const statementOf = () => readJson(folder, PROBLEMS).problems[0].formal_statement;
  const statement = statementOf();
  edit(join(folder, PROBLEMS), JSON.stringify(statement), '""');
  const { page } = await openVsCode(t, folder);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const { editor, status, goTo, open, quickFix, save } = driver(page);
  const proof = "induction n with\n  | zero => simp\n  | succ n ih => nlinarith";
  const theorem = `theorem gauss_sum ${statement} := by\n  ${proof}`;

  await open(PROBLEMS);
  const [line, column] = placeOf(join(folder, PROBLEMS), '""');
  await goTo(line, column + 1);
  await page.evaluate((text) => navigator.clipboard.writeText(text), theorem);
  await page.keyboard.press("Control+V");
  await editor.locator(".view-line", { hasText: "nlinarith" }).waitFor();
  // VS Code's own JSON server has much to say too, so the list is narrowed to ours.
  await page.keyboard.press("Control+Shift+M");
  await page.getByPlaceholder(/Filter \(e\.g\./).fill("ATLAS_ANSWER_LEAK");
  await page.locator(".markers-panel .monaco-list-row", { hasText: "ATLAS_ANSWER_LEAK" }).waitFor();
  await status("1 error");
  await page.keyboard.press("Control+J");

  await goTo(line + 1, 5);
  await quickFix("Reduce it to the statement", "pasted proof");
  await status("passing");
  await save();
  assert.equal(statementOf(), statement);
});

test("a fix adds a tag that the vocabulary lacks, as hand-set", async (t) => {
  const folder = leanAtlas();
  edit(join(folder, CARDS), '"hopeless"', '"from_a_contest"');
  const { page } = await openVsCode(t, folder);
  const { status, goTo, open, command, quickFix } = driver(page);

  await status("1 error");
  await open(CARDS);
  await goTo(...placeOf(join(folder, CARDS), "from_a_contest"));
  await quickFix(`Add "from_a_contest" to ${RULES} as hand-set`, "hand-set fix");
  await status("passing");
  await page.locator(".tab.dirty", { hasText: RULES }).waitFor();
  await command("File: Save All Files");
  await becomes(() => page.locator(".tab.dirty").count(), 0);
  const { tag_id, when } = readJson(folder, RULES).tags.at(-1);
  assert.deepEqual([tag_id, when], ["from_a_contest", undefined]);
});

test("the hover of a tag gives the `not` that decides it", async (t) => {
  const folder = emptyLeanAtlas(scratch("lean atlas"));
  const { tags } = readJson(folder, RULES);
  const when = { all: [{ tag: "finite_sum" }, { not: { contains: "ℝ" } }] };
  tags.push({ tag_id: "discrete_sum", when });
  fs.writeFileSync(join(folder, RULES), JSON.stringify({ tags }, null, 2));
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  const { page } = await openVsCode(t, folder);
  const { status, hover } = driver(page, folder);

  await status("passing");
  await hover(
    PROBLEMS,
    "discrete_sum",
    [/It holds here: .*∑.*the statement has no ℝ/],
    "not-hover",
  );
});
