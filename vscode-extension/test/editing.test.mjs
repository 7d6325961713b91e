// Diagnostics, hovers, fixes and lenses, in real VS Code.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CASES,
  leanAtlas,
  PROBLEMS,
  placeOf,
  RULES,
  readJson,
  staleAtlas,
  workspaceServer,
} from "./atlases.mjs";
import { driver } from "./driver.mjs";
import { atlasLsp, becomes, openVsCode, ROOT, SYSTEM, scratch, shot } from "./support.mjs";

test("editing an atlas", async (t) => {
  const folder = staleAtlas();
  const started = workspaceServer(folder);
  const { page } = await openVsCode(t, folder, { path: SYSTEM });
  const { editor, status, goTo, open, command } = driver(page);
  const problems = page.locator(".markers-panel .monaco-list-row");
  const board = page.frameLocator("iframe.webview").frameLocator("#active-frame");

  // A stale value has a squiggle, a row in Problems, and a hover with the sum.
  await status("1 error");
  await open(CASES);
  await editor.locator(".squiggly-error").waitFor();
  await page.keyboard.press("Control+Shift+M");
  await problems.filter({ hasText: "score is 12, but recomputes to 10" }).waitFor();
  await page.keyboard.press("Control+J");
  await editor.getByText("→ induction 10").first().waitFor();
  await goTo(8, 17);
  await page.keyboard.press("Control+K");
  await page.keyboard.press("Control+I");
  await page.locator(".monaco-hover:visible", { hasText: "Runner-up" }).waitFor();
  await page.screenshot({ ...shot("hover"), clip: { x: 348, y: 130, width: 980, height: 375 } });
  await page.keyboard.press("Escape");

  // A quick fix clears it.
  await goTo(8, 17);
  await editor
    .locator(".codicon-lightbulb-autofix, .codicon-gutter-lightbulb-auto-fix")
    .first()
    .waitFor();
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget .focused", { hasText: "Update score to 10" }).waitFor();
  await page.keyboard.press("Enter");
  await status("passing");

  // A tag edited in one file raises a problem in another, and the board follows.
  await command("Atlas: Open Score Board");
  await board.getByText("passing").waitFor();
  await goTo(1, 1);
  await open(PROBLEMS);
  await goTo(7, 27);
  await page.keyboard.type("9");
  await status("1 error");
  await board.getByRole("rowheader", { name: "open_gauss_sum stale" }).waitFor();
  await board.getByRole("rowheader", { name: "open_fibonacci_bound" }).click();
  await page.locator(`.editor-instance .monaco-editor[data-uri$="${CASES}"]`).waitFor();
  await page.locator(".tab", { hasText: CASES }).click();
  await page.locator(".statusbar-item", { hasText: "Ln 29, Col 40 (22 selected)" }).waitFor();
  await page.screenshot(shot("vscode-board"));
  await command("Atlas: Refresh Stale Declarations");
  await status("passing");

  // Hints are turned off without a restart, and a server that crashes is started again.
  fs.mkdirSync(join(folder, ".vscode"));
  await editor.getByText("→ induction").first().waitFor();
  fs.writeFileSync(join(folder, ".vscode/settings.json"), '{"atlasLsp.inlayHints": false}');
  await editor.getByText("→ induction").first().waitFor({ state: "detached" });
  assert.equal(started().length, 1);
  process.kill(Number(started()[0]), "SIGKILL");
  await goTo(30, 25);
  await page.keyboard.type("9");
  await status("1 error");
  assert.equal(started().length, 2);

  await command("Atlas: New Atlas");
  await page.locator(".quick-input-title", { hasText: "New Atlas" }).waitFor();
  await page.keyboard.press("Enter");
  await editor.getByText('"anti_claim"').waitFor();
  await status("passing");
});

test("editing a tag rule", async (t) => {
  const folder = leanAtlas();
  const read = (name) => readJson(folder, name);
  const selections = () => read(CASES).cases.map((one) => one.selected_strategy_id);
  const declared = selections();
  const { page } = await openVsCode(t, folder);
  const { editor, status, goTo, open, command, notice, hover } = driver(page, folder);
  const lens = (text) => editor.locator(".codelens-decoration", { hasText: text }).first();

  // Hovers lead from a case to its statement, from a tag to its rule, and from a rule to problems.
  await status("passing");
  await hover(CASES, "gauss_sum", [/Finset\.range\s\(n\s\+\s1\)/], "case-hover");
  await hover(PROBLEMS, "sum_to_n", ["finite_sum", "It holds here"], "tag-hover");
  await open(RULES);
  await lens("holds for 1 problem · all in step").waitFor();
  await hover(RULES, "iff_goal", ["holds for 1 problem", "zero_product"], "rule-hover");
  await page.getByRole("button", { name: "Open Score Board" }).waitFor();

  // The rule now holds for the three equations, and no longer for the equivalence.
  await goTo(...placeOf(join(folder, RULES), '↔"'));
  await page.keyboard.press("Delete");
  await page.keyboard.type("=");
  await status("4 errors");
  const stale = lens(/holds for 3 problems · 4 out of step · [1-9] selections? would flip/);
  const flips = Number((await stale.textContent()).match(/(\d)\sselection/)[1]);
  await page.keyboard.press("Control+Shift+M");
  await page.locator(".markers-panel .monaco-list-row", { hasText: "iff_goal" }).first().waitFor();
  await page.screenshot(shot("rule-lens"));
  await page.keyboard.press("Control+J");

  // One refresh rewrites the tags and the declarations, and flips what the lens foretold.
  await command("Atlas: Refresh Stale Declarations");
  await status("passing");
  await lens("holds for 3 problems · all in step").waitFor();
  const told = RegExp(`Refreshed 4 values in ${PROBLEMS} and \\d+ values in ${CASES}`);
  await becomes(() => page.locator(".tab.dirty").count(), 3);
  await notice(told, { button: "Save 3 Files", picture: "refreshed" });
  await becomes(() => page.locator(".tab.dirty").count(), 0);
  assert.match(String(atlasLsp("--check", folder)), /pass: 0 errors/);
  const tagged = read(PROBLEMS).problems.filter((one) => one.feature_tags.includes("iff_goal"));
  assert.deepEqual(
    tagged.map((one) => one.problem_id),
    ["gauss_sum", "difference_of_squares", "sine_of_double"],
  );
  assert.equal(selections().filter((now, index) => now !== declared[index]).length, flips);
});

test("widening a lemma's domain", async (t) => {
  const [folder, ledger] = [scratch("ledger"), "lemma_claims.json"];
  fs.cpSync(join(ROOT, "fixtures/ledger"), folder, { recursive: true });
  const { page } = await openVsCode(t, folder);
  const { status, goTo, hover } = driver(page, folder);

  await status("passing");
  await hover(ledger, "euler_prime_below_40", ["at all of its 40 points"], "claim-held");
  const [line, column] = placeOf(join(folder, ledger), "n < 40");
  await goTo(line, column + "n < 4".length);
  await page.keyboard.press("Delete");
  await page.keyboard.type("1");
  await status("1 error");
  await hover(ledger, "euler_prime_below_40", ["at n = 40"], "claim-refuted");
});
