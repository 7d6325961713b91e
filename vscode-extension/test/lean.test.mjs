// Lean files, in real VS Code.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  CASES,
  leanProject,
  linkedAtlas,
  PROBLEMS,
  placeOf,
  readJson,
  SCRIPT,
  SUMS,
  staleAtlas,
  workspaceServer,
} from "./atlases.mjs";
import { driver } from "./driver.mjs";
import { atlasLsp, becomes, edit, openVsCode, ROOT, SYSTEM, scratch, shot } from "./support.mjs";

const STAND_IN = fileURLToPath(new URL("lean-stand-in", import.meta.url));
const passes = (folder) => assert.match(String(atlasLsp("--check", folder, "--strict")), /pass: 0/);

/** `driver`, with the steps that Lean files need. */
function leanDriver(page) {
  const steps = driver(page);
  const showing = (name) => page.locator(`.editor-instance [data-uri$="${name}"]`).waitFor();
  const lens = (hasText) => steps.editor.locator(".codelens-decoration", { hasText }).first();
  /** By its path, since the explorer's folders start closed. */
  async function open(path) {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(path);
    const name = path.split("/").at(-1);
    await page.locator(".quick-input-list .focused .label-name", { hasText: name }).waitFor();
    await page.keyboard.press("Enter");
    await showing(name);
  }
  async function saveAll() {
    await steps.command("File: Save All Files");
    await becomes(() => page.locator(".tab.dirty").count(), 0);
  }
  async function showHover(path, text) {
    await steps.goTo(...placeOf(path, text));
    await page.mouse.move(200, 500);
    await page.keyboard.press("Control+K");
    await page.keyboard.press("Control+I");
    return page.locator(".monaco-hover:visible");
  }
  return { ...steps, open, showing, lens, saveAll, showHover };
}

test("an atlas follows its Lean files, which are plain text", async (t) => {
  const root = leanProject();
  const [folder, sums] = [join(root, "atlas"), join(root, "Lean/Sums.lean")];
  const { page } = await openVsCode(t, root);
  const steps = leanDriver(page);
  const { editor, status, goTo, open, showing, lens, saveAll, quickFix, command, notice } = steps;
  const problem = (id) => readJson(folder, PROBLEMS).problems.find((one) => one.problem_id === id);
  const type = async (at, text, after = 0) => {
    const [line, column] = placeOf(sums, at);
    await goTo(line, column + after);
    await page.keyboard.insertText(text);
  };
  const fix = async (at, title) => {
    await goTo(...at);
    await quickFix(title, `lean ${title}`);
    await status("passing");
    await saveAll();
    passes(folder);
  };

  // Import makes a project's first atlas, and stays in the Lean file.
  await page.getByRole("treeitem", { name: "Lean" }).waitFor();
  await open(sums);
  await command("Atlas: Import Lean Statements");
  await steps.pick("This file");
  await page.getByText("A folder for the new atlas").first().waitFor();
  await steps.answer("Import Lean Statements", "first");
  await notice("2 problems added");
  await showing("Sums.lean");
  await lens("selects induction").waitFor();
  await command("View: Close Other Editors in Group");
  fs.rmSync(join(root, "first"), { recursive: true });
  await lens("selects").waitFor({ state: "detached" });

  // With two atlases, the status item and the commands must go by the Lean file.
  fs.renameSync(staleAtlas(), join(root, "other"));
  await status("1 error");
  linkedAtlas(root);
  await status("passing");

  // A lens opens its case, and a problem leads back to its theorem.
  await lens("miss: no strategy scores").waitFor();
  await lens("selects by_steps · score 4").getByRole("button").click();
  await showing(CASES);
  const [line] = placeOf(join(folder, CASES), '"odd_sum"');
  await page.locator(".statusbar-item", { hasText: `Ln ${line},` }).waitFor();
  await open(join(folder, PROBLEMS));
  await goTo(...placeOf(join(folder, PROBLEMS), "square_pos"));
  await page.keyboard.press("F12");
  await showing("Sums.lean");
  await page.locator(".statusbar-item", { hasText: "Ln 7, Col 9" }).waitFor();

  // The action on `sorry` writes the card's script, which is no change to the atlas.
  await fix(placeOf(sums, "sorry"), "replace sorry with its script");
  assert.equal(fs.readFileSync(sums, "utf8"), SUMS.replace("sorry", SCRIPT.replace(/\n/g, "\n  ")));

  // A changed hypothesis and a new name are found before they are saved.
  await type("0 < x)", "1");
  await status("1 error");
  await editor.locator(".squiggly-error").waitFor();
  await lens("would be a miss · differs from the atlas").waitFor();
  await fix(placeOf(sums, "square_pos"), "Take the statement");
  assert.match(problem("square_pos").formal_statement, /10 < x/);
  await type("square_pos", "real_");
  await status("1 error");
  await fix(placeOf(sums, "square_pos"), "Mend the link");
  assert.equal(problem("square_pos").lean_source.name, "real_square_pos");

  // A new theorem is imported, and another is excluded.
  const added = async (text) => {
    await type("Mathlib", `\n${text}`, "Mathlib".length);
    await editor.locator(".squiggly-warning").waitFor();
    await lens("not imported").waitFor();
    await goTo(2, 10);
  };
  await added("theorem swap (p q : Prop) : p ∧ q ↔ q ∧ p := And.comm");
  await lens("would select both_ways · score 4 · not imported").waitFor();
  await quickFix('Import "swap"', "lean new theorem");
  await lens("selects both_ways · score 4").waitFor();
  await added("theorem scratch : 1 = 1 := rfl");
  await quickFix('Exclude "scratch"', "lean excluded");
  await editor.locator(".squiggly-warning").waitFor({ state: "detached" });
  await saveAll();
  assert.deepEqual(readJson(folder, PROBLEMS).imports, [{ path: "../Lean", exclude: ["scratch"] }]);
  assert.ok(problem("swap"));

  // One refresh takes in a statement, its tags and its declarations, and saves the Lean file too.
  await type("0 < x ^ 2", "x ≠ 0 ↔ ");
  await status("1 error");
  await command("Atlas: Refresh Stale Declarations");
  await status("passing");
  await becomes(() => page.locator(".tab.dirty").count(), 3);
  await notice(`in ${CASES}`, { button: "Save 3 Files" });
  await becomes(() => page.locator(".tab.dirty").count(), 0);
  passes(folder);
  const refreshed = readJson(folder, CASES).cases.find((one) => one.problem_id === "square_pos");
  assert.equal(refreshed.selected_strategy_id, "both_ways");

  // A file is rewritten and then moved, as by git, while its tab stays open.
  await open(sums);
  edit(sums, "import Mathlib", "import Mathlib.Tactic");
  await editor.getByText("Mathlib.Tactic").waitFor();
  const moved = join(root, "Lean/Moved.lean");
  fs.renameSync(sums, moved);
  await status("4 errors"); // The tab is now of no atlas, so the other's error counts too.
  await open(moved);
  await status("3 errors");
  await becomes(() => editor.locator(".squiggly-error").count(), 3);

  // Import repeats what the atlas recorded, and offers to delete what is gone.
  await open(join(root, "Lean/Logic.lean"));
  await lens("selects both_ways").waitFor();
  fs.rmSync(join(root, "Lean/Logic.lean"));
  await status("5 errors");
  await command("Atlas: Import Lean Statements");
  await steps.pick("The atlas's sources");
  await notice(/3 updated.* 1 gone/, { button: "Delete What Is Gone…", picture: "lean gone" });
  await steps.dialog('no longer has "same"', "Delete");
  await notice("1 deleted");
  assert.equal(problem("same"), undefined);
  passes(folder);

  await open(moved);
  await status("passing");
  await command("Atlas: Open Score Board");
  await page.locator(".tab", { hasText: "Score Board: atlas" }).waitFor();
});

test("with no atlas nothing runs, and beside Lean's extension only our own is added", async (t) => {
  const root = scratch("project");
  fs.cpSync(join(ROOT, "fixtures/lean"), join(root, "Lean"), { recursive: true });
  const [started, path] = [workspaceServer(root), join(root, "Lean/Algebra.lean")];
  // These belong to another project, so they are no reason to start.
  fs.mkdirSync(join(root, ".lake"));
  fs.renameSync(staleAtlas(), join(root, ".lake/package"));
  const settings = {
    "editor.hover.above": false,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "editor.scrollBeyondLastLine": false,
  };
  const options = { path: SYSTEM, height: 900, others: [STAND_IN], settings };
  const { page, home } = await openVsCode(t, root, options);
  const { editor, status, goTo, open, lens, notices, showHover } = leanDriver(page);

  await page.getByRole("treeitem", { name: "Lean" }).waitFor();
  await open(path);
  await page.locator(".statusbar-item", { hasText: "lean4" }).waitFor();
  // The extension makes its log as it wakes.
  const logs = () => fs.readdirSync(join(home, "data/logs"), { recursive: true });
  await becomes(() => logs().some((name) => name.endsWith("Strategy Atlas.log")), true);
  await (await showHover(path, "Finset")).getByText("Lean's own hover").waitFor();
  await page.keyboard.press("Escape");
  const ours = await page.locator(".statusbar-item", { hasText: "Atlas" }).count();
  assert.deepEqual([await notices(), ours, started()], [[], 0, []]);

  atlasLsp("import", join(root, "Lean"), "--into", join(root, "atlases/first"));
  await status("passing");
  await lens("selects induction · score 6").waitFor();

  // On a name the two hovers are joined, and elsewhere Lean's is alone.
  const hover = await showHover(path, "difference_of_squares");
  await hover.filter({ hasText: "Lean's own hover" }).filter({ hasText: "Atlas: Case" }).waitFor();
  await page.keyboard.press("Escape");
  await showHover(path, "Finset");
  await becomes(() => hover.allInnerTexts(), ["Lean's own hover"]);
  await page.keyboard.press("Escape");

  // VS Code lists a feature here only if the file has a provider for it.
  await page.keyboard.press("Shift+F10");
  await page.getByRole("menuitem", { name: "Change All Occurrences" }).waitFor();
  const menu = await page.getByRole("menuitem").allInnerTexts();
  assert.doesNotMatch(menu.join("\n"), /Definition|References|Rename|Format/);
  await page.keyboard.press("Escape");

  // A server that crashes is attached again, with the unsaved text.
  await goTo(...placeOf(path, "≤"));
  await page.keyboard.press("Delete");
  await page.keyboard.insertText("<");
  await status("1 error");
  process.kill(Number(started()[0]), "SIGKILL");
  await becomes(() => started().length, 2);
  await status("1 error");
  await lens("differs from the atlas").waitFor();
  await editor.locator(".squiggly-error").waitFor();

  // The README's picture.
  await page.keyboard.press("Alt+F8");
  await editor.locator(".marker-widget", { hasText: "This differs from problem" }).waitFor();
  await showHover(path, "sine_of_double");
  await hover.filter({ hasText: /trigonometry: the statement has Real\.sin/ }).waitFor();
  const clip = { x: 348, y: 90, width: 958, height: 680 };
  await page.screenshot({ ...shot("lean"), clip, animations: "disabled" });
});
