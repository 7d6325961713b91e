import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { atlasLsp, BIN, becomes, edit, openVsCode, ROOT, scratch, shot } from "./support.mjs";

const SYSTEM = "/usr/bin:/bin";
const [CASES, PROBLEMS] = ["hypothesis_cases.json", "problem_features.json"];
const [CARDS, RULES] = ["strategy_atlas.json", "tag_rules.json"];

const readJson = (folder, name) => JSON.parse(fs.readFileSync(join(folder, name), "utf8"));

function staleAtlas() {
  const folder = scratch("my atlas");
  fs.cpSync(join(ROOT, "fixtures/clean"), folder, { recursive: true });
  edit(join(folder, CASES), '"score": 10', '"score": 12');
  return folder;
}

/** Cards and rules of the tests' own, so that they hold whatever becomes of the starter. */
function emptyLeanAtlas(folder) {
  const [card] = readJson(join(ROOT, "fixtures/clean"), CARDS).strategies;
  const cards = { a_last_resort: "hand_set", by_steps: "sum_to_n", both_ways: "iff_goal" };
  const lists = {
    [CARDS]: {
      strategies: Object.entries(cards).map(([strategy_id, tag]) => ({
        ...card,
        strategy_id,
        trigger_features: [tag],
        negative_triggers: ["hopeless"],
      })),
    },
    [RULES]: {
      tags: [
        { tag_id: "finite_sum", when: { contains: "∑" } },
        { tag_id: "sum_to_n", when: { all: [{ tag: "finite_sum" }, { contains: "range" }] } },
        { tag_id: "iff_goal", when: { goal_is: "↔" } },
        { tag_id: "hand_set" },
        { tag_id: "hopeless" },
      ],
    },
    [PROBLEMS]: { problems: [] },
    [CASES]: { cases: [] },
  };
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, list] of Object.entries(lists))
    fs.writeFileSync(join(folder, name), JSON.stringify(list, null, 2));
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

function driver(page, folder) {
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
  const pick = (hasText) => page.locator(".quick-input-list .monaco-list-row", { hasText }).click();
  async function answer(title, text) {
    await page.locator(".quick-input-title", { hasText: title }).waitFor();
    await page.locator(".quick-input-box input").fill(text);
    await page.keyboard.press("Enter");
  }
  const click = (within, name) => within.getByRole("button", { name, exact: true }).click();
  async function dialog(hasText, button) {
    await click(page.locator(".monaco-dialog-box", { hasText }), button);
    await page.locator(".monaco-dialog-box", { hasText }).waitFor({ state: "detached" });
  }
  /** From the bell's list, since toasts hide, and VS Code holds back those that come quickly. */
  async function notice(hasText, { button, picture } = {}) {
    const list = page.locator(".notifications-center");
    const found = list.locator(".notification-list-item", { hasText }).first();
    // The list closes whenever it becomes empty, as when a notice of progress ends.
    const closed = page.locator(".notifications-center:not(.visible)");
    while (!(await found.isVisible())) {
      await page.locator('[id="status.notifications"]').click();
      await found.or(closed).first().waitFor({ state: "attached" });
    }
    if (picture) await page.screenshot(shot(picture));
    const links = await found.locator(".notification-list-item-message a").count();
    assert.equal(links, 0, "A user's text became a link.");
    if (button) await click(found, button);
    await page.keyboard.press("Escape");
    await list.waitFor({ state: "hidden" });
  }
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
  return { editor, status, goTo, open, command, pick, answer, dialog, notice, hover };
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
  const folder = emptyLeanAtlas(scratch("lean atlas"));
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  atlasLsp("declare", folder);
  const read = (name) => readJson(folder, name);
  const selections = () => read(CASES).cases.map((one) => one.selected_strategy_id);
  const declared = selections();
  const { page } = await openVsCode(t, folder, { path: `${BIN}:${SYSTEM}` });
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
  await notice(told, { button: "Save 2 Files", picture: "refreshed" });
  await page.waitForFunction(() => document.querySelectorAll(".tab.dirty").length === 1);
  await page.locator(".tab.dirty", { hasText: RULES }).click();
  await page.keyboard.press("Control+S");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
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
  const { page } = await openVsCode(t, folder, { path: `${BIN}:${SYSTEM}` });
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

test("with no server, one click installs it", async (t) => {
  const python = execFileSync(join(BIN, "python"), [
    "-c",
    "import sys; print(sys._base_executable)",
  ]);
  const [tools, folder] = [scratch(), staleAtlas()];
  const { page } = await openVsCode(t, folder, { path: tools, variables: { SHELL: "/bin/bash" } });
  const { status, command, answer, dialog, notice } = driver(page);
  const item = page.locator(".statusbar-item", { hasText: "Atlas: no server" });

  // Once the notice is hidden, each command still says what is wrong, and the status item works.
  await item.waitFor();
  await notice("server is not installed");
  for (const title of ["New Atlas", "Open Score Board", "Refresh Stale", "Import Lean", "Seal"]) {
    await command(`Atlas: ${title}`);
    await page.locator(".monaco-dialog-box").waitFor();
    if (title === "New Atlas") await page.screenshot(shot("no-server"));
    await dialog("server is not installed", "Cancel");
  }
  await item.click();
  await notice("needs Python 3.11 or later");

  // Of the commands that were given before and during the install, only the last runs.
  fs.symlinkSync(String(python).trim(), join(tools, "python3"));
  await notice("server is not installed", { button: "Install" });
  await status("installing");
  await command("Atlas: Open Score Board");
  await command("Atlas: New Atlas");
  await page.locator(".quick-input-title", { hasText: "New Atlas" }).waitFor({ timeout: 300_000 });
  await status("1 error");
  await answer("New Atlas", "second");
  await status("passing");
  await becomes(() => page.locator(".tab .label-name").allTextContents(), [CASES]);

  await command("Terminal: Create New Terminal");
  const terminal = page.locator(".terminal-wrapper.active .xterm-rows");
  await terminal.getByText(/[$#]/).first().waitFor();
  await page.keyboard.type(
    'atlas-lsp --check second; IFS=:; for last in $PATH; do :; done; (cd "$last"; echo has *)\n',
  );
  await terminal.getByText("pass: 0 errors").waitFor();
  // The folder that was added to PATH brings no python or pip with it.
  await terminal.getByText(/^has\satlas-lsp\s*$/).waitFor();
  await page.screenshot(shot("terminal"));
  // The install brought the extra that searches claims.
  await page.keyboard.type(`atlas-lsp lemmas "${join(ROOT, "fixtures/ledger")}"\n`);
  await terminal.getByText(/held\sat\sall/).waitFor();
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
