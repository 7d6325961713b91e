import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { atlasLsp, BIN, edit, openVsCode, ROOT, scratch, shot } from "./support.mjs";

const SYSTEM = "/usr/bin:/bin";
const [CASES, PROBLEMS] = ["hypothesis_cases.json", "problem_features.json"];
const RULES = "tag_rules.json";

function staleAtlas() {
  const folder = scratch("my atlas");
  fs.cpSync(join(ROOT, "fixtures/clean"), folder, { recursive: true });
  edit(join(folder, CASES), '"score": 10', '"score": 12');
  return folder;
}

/** The line and column of the first `text` in a file. */
function placeOf(path, text) {
  const lines = fs.readFileSync(path, "utf8").split("\n");
  const index = lines.findIndex((line) => line.includes(text));
  assert.notEqual(index, -1, `${path} lacks ${text}`);
  return [index + 1, lines[index].indexOf(text) + 1];
}

/** A server in the workspace's environment, which notes its process id each time it starts. */
function workspaceServer(folder) {
  const [program, ids] = [join(folder, ".venv/bin/atlas-lsp"), join(folder, ".venv/started")];
  fs.mkdirSync(dirname(program), { recursive: true });
  const script = `#!/bin/sh\necho $$ >> "${ids}"\nexec "${BIN}/atlas-lsp" "$@"\n`;
  fs.writeFileSync(program, script, { mode: 0o755 });
  return () => (fs.existsSync(ids) ? fs.readFileSync(ids, "utf8").trim().split("\n") : []);
}

function driver(page) {
  const editor = page.locator(".editor-instance .monaco-editor").first();
  const status = (text) => page.locator(".statusbar-item", { hasText: `Atlas: ${text}` }).waitFor();
  /** By keyboard: a click that meets a hover makes Playwright scroll the editor. */
  async function goTo(line, column) {
    await page.locator(".tab.active", { hasText: ".json" }).click();
    await page.locator(".editor-instance .monaco-editor.focused").waitFor();
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: `line ${line}` }).waitFor();
    await page.keyboard.press("Enter");
    await page.locator(".statusbar-item", { hasText: `Ln ${line}, Col ${column}` }).waitFor();
    await page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }
  async function open(name) {
    await page.getByRole("treeitem", { name }).first().dblclick();
    await page.locator(`.editor-instance .monaco-editor[data-uri$="${name}"]`).waitFor();
  }
  async function command(title) {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${title}`);
    await page.locator(".quick-input-list .monaco-list-row.focused", { hasText: title }).waitFor();
    await page.keyboard.press("Enter");
  }
  return { editor, status, goTo, open, command };
}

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

test("the board and a refresh say no more than was checked", async (t) => {
  const root = scratch("workspace");
  const [folder, settings] = [join(root, "atlas"), join(root, "atlas-lsp.toml")];
  fs.cpSync(join(ROOT, "fixtures/clean"), folder, { recursive: true });
  edit(join(folder, PROBLEMS), '"finite_sum"', '"finite_sum", "finite_sum"');
  workspaceServer(root);
  const { page } = await openVsCode(t, root, { path: SYSTEM });
  const { status, command } = driver(page);
  const board = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const says = (text) => board.getByText(text).waitFor();
  async function whileChanged(change, text, undo) {
    await change();
    await says(text);
    assert.equal(await board.getByText("passing").count(), 0);
    await page.screenshot(shot(`board ${text.replace(/\W+/g, " ").trim()}`));
    await undo();
    await says("passing");
  }
  const configure = (text) => () => fs.writeFileSync(settings, text);
  const move = (from, to) => () => fs.renameSync(from, to);

  await status("passing");
  await command("Atlas: Refresh Stale Declarations");
  await page.getByText("No tag or declaration is stale.").first().waitFor();
  await command("Atlas: Open Score Board");
  await says("passing");
  await whileChanged(configure("strict = true"), "1 warning (strict", configure(""));
  await whileChanged(configure("strict = 1"), "settings are broken", configure(""));
  await whileChanged(configure('exclude = ["atlas"]'), "excluded", configure(""));
  for (const [from, to] of [
    [folder, join(root, "renamed")],
    [folder, scratch("gone")],
    [root, scratch("gone")],
  ]) {
    await whileChanged(move(from, to), "moved, deleted", move(to, from));
  }
  const program = join(root, ".venv/bin/atlas-lsp");
  const restartAfter = (change) => () => change() ?? command("Atlas: Restart Server");
  await whileChanged(
    restartAfter(move(program, `${program}.off`)),
    "server is not running",
    restartAfter(move(`${program}.off`, program)),
  );

  await command("Notifications: Clear All Notifications");
  edit(join(folder, CASES), '"score": 10', '"score" 12');
  await status("1 error");
  await command("Atlas: Refresh Stale Declarations");
  await page.locator('[id="status.notifications"]').click();
  const told = page.locator(".notifications-center");
  await told.getByText("1 case could not be checked.").waitFor();
  assert.equal(await told.getByText("No tag or declaration").count(), 0);
});

test("editing a tag rule", async (t) => {
  const folder = scratch("lean atlas");
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  atlasLsp("declare", folder);
  const read = (name) => JSON.parse(fs.readFileSync(join(folder, name), "utf8"));
  const selections = () => read(CASES).cases.map((one) => one.selected_strategy_id);
  const declared = selections();
  const { page } = await openVsCode(t, folder, { path: `${BIN}:${SYSTEM}` });
  const { editor, status, goTo, open, command } = driver(page);
  const lens = (text) => editor.locator(".codelens-decoration", { hasText: text }).first();
  async function hover(name, text, expected, picture) {
    await open(name);
    await goTo(...placeOf(join(folder, name), text));
    // A pointer left on the tab would put its tooltip in the picture.
    await page.mouse.move(200, 500);
    await page.keyboard.press("Control+K");
    await page.keyboard.press("Control+I");
    for (const hasText of expected) {
      await page.locator(".monaco-hover:visible", { hasText }).waitFor();
    }
    await page.screenshot({ ...shot(picture), animations: "disabled" });
    await page.keyboard.press("Escape");
  }

  // Hovers lead from a case to its statement, from a tag to its rule, and from a rule to problems.
  await status("passing");
  await hover(CASES, "gauss_sum", [/Finset\.range\s\(n\s\+\s1\)/], "case-hover");
  await hover(PROBLEMS, "sum_to_n", ["finite_sum", "It holds here"], "tag-hover");
  await open(RULES);
  await lens("holds for 1 problem · all in step").waitFor();
  await hover(RULES, "iff_goal", ["holds for 1 problem", "zero_product"], "rule-hover");
  await page.getByRole("button", { name: "Open Score Board" }).waitFor();

  // The rule now holds for the three equations, and no longer for the equivalence.
  await goTo(...placeOf(join(folder, RULES), '↔"}'));
  await page.keyboard.press("Delete");
  await page.keyboard.type("=");
  await status("4 errors");
  const stale = lens(/holds for 3 problems · 4 out of step · [1-9] selections? would flip/);
  const flips = Number((await stale.textContent()).match(/(\d)\sselection/)[1]);
  await page.keyboard.press("Control+Shift+M");
  await page
    .locator(".markers-panel .monaco-list-row", { hasText: 'lists the tag "iff_goal"' })
    .waitFor();
  await page.screenshot(shot("rule-lens"));
  await page.keyboard.press("Control+J");

  // One refresh rewrites the tags and the declarations, and flips what the lens foretold.
  await command("Atlas: Refresh Stale Declarations");
  await status("passing");
  await lens("holds for 3 problems · all in step").waitFor();
  await command("File: Save All");
  await page.waitForFunction(() => !document.querySelector(".tab.dirty"));
  assert.match(String(atlasLsp("--check", folder)), /pass: 0 errors, 0 warnings/);
  const tagged = read(PROBLEMS).problems.filter((one) => one.feature_tags.includes("iff_goal"));
  assert.deepEqual(
    tagged.map((one) => one.problem_id),
    ["gauss_sum", "difference_of_squares", "sine_of_double"],
  );
  assert.equal(selections().filter((now, index) => now !== declared[index]).length, flips);
});

test("with no server, one click installs it", async (t) => {
  const python = execFileSync(join(BIN, "python"), [
    "-c",
    "import sys; print(sys._base_executable)",
  ]);
  const tools = scratch();
  const { page } = await openVsCode(t, staleAtlas(), { path: tools });
  const { status, command } = driver(page);
  const install = page.getByRole("button", { name: "Install", exact: true });
  await install.click();
  await page.getByText("needs Python 3.11 or later").first().waitFor();
  await status("server stopped");

  fs.symlinkSync(String(python).trim(), join(tools, "python3"));
  await command("Atlas: Restart Server");
  // VS Code holds back toasts that come in quick succession, but its list has them all.
  await page.locator('[id="status.notifications"]').click();
  await page
    .locator(".notifications-center")
    .getByRole("button", { name: "Install", exact: true })
    .click();
  await page.getByText("Installing atlas-lsp").filter({ visible: true }).first().waitFor();
  await page
    .locator(".statusbar-item", { hasText: "Atlas: 1 error" })
    .waitFor({ timeout: 300_000 });
});

test("an untrusted workspace does not choose what runs", async (t) => {
  const folder = staleAtlas();
  const started = workspaceServer(folder);
  fs.mkdirSync(join(folder, ".vscode"));
  const settings = { "atlasLsp.path": join(folder, ".venv/bin/atlas-lsp") };
  fs.writeFileSync(join(folder, ".vscode/settings.json"), JSON.stringify(settings));
  const { page } = await openVsCode(t, folder, { path: `${BIN}:${SYSTEM}`, trusted: false });
  await driver(page).status("1 error");
  assert.deepEqual(started(), []);
});
