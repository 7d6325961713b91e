// The extension's commands, in real VS Code.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CARDS,
  CASES,
  emptyLeanAtlas,
  leanAtlas,
  PROBLEMS,
  placeOf,
  readJson,
  staleAtlas,
} from "./atlases.mjs";
import { driver } from "./driver.mjs";
import { atlasLsp, BIN, becomes, openVsCode, ROOT, SYSTEM, scratch, shot } from "./support.mjs";

test("from a workspace with no folder to a seal", async (t) => {
  const home = scratch();
  const workspace = join(home, "empty.code-workspace");
  fs.writeFileSync(workspace, '{"folders": []}');
  // VS Code would show this name as a link that runs a command.
  const name = "[x](command:y)";
  const [folder, lean] = [emptyLeanAtlas(join(home, name)), join(home, "Lean")];
  fs.cpSync(join(ROOT, "fixtures/lean"), lean, { recursive: true });
  fs.writeFileSync(join(lean, "Torn.lean"), "theorem torn (n : ℕ : n = n := by sorry\n");
  const options = { path: `${BIN}:${SYSTEM}`, variables: { HOME: home } };
  const { page } = await openVsCode(t, workspace, options);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const { editor, status, goTo, command, pick, answer, dialog, notice } = driver(page);
  const showing = (end) => page.locator(`.editor-instance [data-uri$="${end}"]`).waitFor();
  const line = (hasText) => editor.locator(".view-line", { hasText }).first().waitFor();
  // A built-in extension adds this button, so by now the commands of all are known.
  await page.getByText("Clone Repository").waitFor();

  // New Atlas starts from home, and says why it cannot.
  await command("Atlas: Open Score Board");
  await notice("No atlas is open");
  await command("Atlas: New Atlas");
  await answer("New Atlas", "~/first ");
  await showing(`first/${CASES}`);
  await status("passing");
  assert.ok(fs.existsSync(join(home, "first", CASES)));
  await command("Atlas: New Atlas");
  await answer("New Atlas", name);
  await notice(/Creating the atlas failed: .*command:y/);

  // Import brings in a folder, and says what it skipped.
  await command("Atlas: Import Lean Statements");
  await pick("A folder of Lean files");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "first" }).waitFor();
  await pick("Lean");
  await page.waitForFunction(() => document.activeElement.value?.endsWith("/Lean/"));
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await pick("A new atlas");
  await page.getByText("A folder for the new atlas").first().waitFor();
  await answer("Import Lean Statements", name);
  await showing(PROBLEMS);
  await notice(/9 problems added.* 1 skipped.*Torn\.lean/, { picture: "imported" });
  assert.equal(readJson(folder, CASES).cases.length, 9);

  // Our completions come first, and Enter takes the winner.
  // VS Code's JSON server offers what the same key holds in other records.
  const cases = [
    { case_id: "other", problem_id: "zero_product", expected_strategy_id: "both_ways" },
    { case_id: "mine", problem_id: "gauss_sum", expected_strategy_id: "?" },
  ];
  fs.writeFileSync(join(folder, CASES), JSON.stringify({ cases }, null, 2));
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(join(folder, CASES));
  await pick(RegExp(`${CASES}.*command:y`));
  await line('"mine"');
  await goTo(...placeOf(join(folder, CASES), '"?"'));
  const rows = page.locator(".suggest-widget.visible .monaco-list-row");
  // With nothing typed, inside quotes, and after a letter that both servers' items begin with.
  for (const typed of ["", '"', '"b']) {
    await page.keyboard.press("Shift+End");
    await page.keyboard.press("Delete");
    await page.keyboard.type(typed);
    await page.keyboard.press("Control+Space");
    await rows.filter({ hasText: '"both_ways"' }).waitFor();
    await rows.filter({ hasText: "by_steps" }).waitFor();
    const labels = await rows.locator(".label-name").allTextContents();
    const theirs = labels.findIndex((label) => label.startsWith('"'));
    assert.equal(labels[0], "by_steps");
    assert.deepEqual(labels.slice(theirs), ['"both_ways"']);
    if (typed === '"') await page.screenshot(shot("completion"));
    await page.keyboard.press("Enter");
    await line(/"expected_strategy_id":\s"by_steps"$/);
    await goTo(...placeOf(join(folder, CASES), '"?"'));
  }

  // Seal saves first, gives its digest, and asks before it seals again.
  const seal = () => readJson(folder, "atlas_seal.json");
  // A long list draws only the notices that are in view.
  await command("Notifications: Clear All Notifications");
  await command("Atlas: Seal");
  await dialog(`Save your changes to ${CASES}`, "Save and Seal");
  await notice("Sealed 2 cases", { button: "Copy Digest", picture: "sealed" });
  const { digest } = seal();
  await page.waitForFunction(() => document.hasFocus());
  await becomes(() => page.evaluate(() => navigator.clipboard.readText()), digest);
  await command("Atlas: Seal");
  await dialog("has a seal already", "Cancel");
  await command("Atlas: Seal");
  await dialog("has a seal already", "Seal Again");
  await notice("This is seal 2");
  assert.deepEqual(seal().earlier_digests, [digest]);

  // A rename drops a trailing space, and a blocked atlas is not sealed.
  await command("Notifications: Clear All Notifications");
  fs.rmSync(join(folder, "atlas_seal.json"));
  await goTo(...placeOf(join(folder, CASES), "other"));
  await page.keyboard.press("F2");
  await page.locator("input.rename-input").fill("renamed ");
  await page.keyboard.press("Enter");
  await line('"renamed"');
  await goTo(...placeOf(join(folder, CASES), "gauss_sum"));
  await page.keyboard.type("no_");
  await status("1 error");
  await command("Atlas: Seal");
  await dialog("Save your changes", "Save and Seal");
  await notice(/Sealing failed: .*no_gauss_sum/, { button: "Show Problems", picture: "blocked" });
  await page.locator(".markers-panel").waitFor();
  assert.ok(!fs.existsSync(join(folder, "atlas_seal.json")));
});

test("the Save button of a refresh leaves an atlas that passes on disk", async (t) => {
  const folder = leanAtlas();
  fs.writeFileSync(join(folder, "notes.json"), "[]");
  const { page } = await openVsCode(t, folder);
  const { status, goTo, open, command, notice } = driver(page);
  const unsaved = () => page.locator(".tab.dirty .label-name").allTextContents();

  await status("passing");
  await open("notes.json");
  await goTo(1, 2);
  await page.keyboard.type("1");
  // An unsaved edit to a card makes cases stale. Saved alone, their new values would be wrong.
  await open(CARDS);
  await goTo(...placeOf(join(folder, CARDS), 'iff_goal"'));
  await page.keyboard.press("Shift+End");
  await page.keyboard.type('finite_sum"');
  await page.locator(".statusbar-item", { hasText: /Atlas: \d+ errors/ }).waitFor();
  await command("Atlas: Refresh Stale Declarations");
  await status("passing");
  await page.locator(".tab.dirty", { hasText: CASES }).waitFor();
  await notice(`values in ${CASES}`, { button: "Save 2 Files", picture: "refreshed card" });
  await becomes(unsaved, ["notes.json"]);
  assert.match(String(atlasLsp("--check", folder)), /pass: 0 errors/);
});

test("an edit that the editor refuses is reported", async (t) => {
  const folder = staleAtlas();
  // This server's edits are for a version that the file never had, as if it was typed in meanwhile.
  const program = join(folder, ".venv/bin/atlas-lsp");
  const misdate = `
    const server = require("child_process").spawn("${BIN}/atlas-lsp", process.argv.slice(2), {
      stdio: ["inherit", "pipe", "inherit"],
    });
    server.stdout.on("data", (chunk) => {
      const text = chunk.toString("latin1").replace(/(?<="version": )\\d(?=, "uri"|})/g, "9");
      process.stdout.write(text, "latin1");
    });`;
  fs.mkdirSync(join(folder, ".venv/bin"), { recursive: true });
  fs.writeFileSync(program, `#!${process.execPath}\n${misdate}`, { mode: 0o755 });
  const { page } = await openVsCode(t, folder, {
    keys: [{ key: "f7", command: "atlas-lsp.refreshStale", args: `file://${join(folder, CASES)}` }],
  });
  const { status, goTo, open, command, notice } = driver(page);

  await status("1 error");
  await open(CASES);
  await goTo(1, 1);
  await page.keyboard.press("F7");
  await notice("did not make the edit, so nothing was changed", { picture: "edit refused" });
  await command("Atlas: Refresh Stale Declarations");
  await notice("so nothing was refreshed");
  await status("1 error");
  assert.equal(await page.locator(".tab.dirty").count(), 0);
});
