// The score board, in real VS Code.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CARDS,
  CASES,
  cleanAtlas,
  leanAtlas,
  PROBLEMS,
  placeOf,
  readJson,
  workspaceServer,
} from "./atlases.mjs";
import { cardId, caseId, contest, rowsInView, settingsOf } from "./contest.mjs";
import { driver } from "./driver.mjs";
import {
  atlasLsp,
  BIN,
  becomes,
  edit,
  openVsCode,
  ROOT,
  SYSTEM,
  scratch,
  shot,
} from "./support.mjs";

test("the board keeps its place through edits and while it is hidden", async (t) => {
  const { folder, insertFirst } = contest();
  const { page } = await openVsCode(t, folder);
  const board = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const size = (text) => board.locator("#size", { hasText: text }).waitFor();
  const isCurrent = () => board.locator("#state", { hasText: "1 error" }).waitFor();
  async function hideAndShow() {
    await board.locator("#grid").evaluate((grid) => grid.setAttribute("data-old", ""));
    await page.locator(".tab", { hasText: "Score Board" }).click();
    await page.getByRole("treeitem", { name: "problem_features.json" }).dblclick();
    await page.locator(".tab:not(.active)", { hasText: "Score Board" }).waitFor();
    await page.locator(".tab", { hasText: "Score Board" }).click();
    await board.locator("#grid:not([data-old])").waitFor(); // The page was loaded afresh.
    await isCurrent();
  }

  await page.getByRole("treeitem", { name: "hypothesis_cases.json" }).dblclick();
  await page.locator(".statusbar-item", { hasText: "Atlas: 1 error" }).waitFor();
  await page.getByRole("button", { name: "Open Score Board" }).click();
  await isCurrent();
  await page.screenshot(shot("vscode-board-list"));

  await board.getByRole("button", { name: "valid 100" }).click();
  await board.getByRole("searchbox").fill("mathd");
  await board.getByRole("tab", { name: "Heat map" }).click();
  await board.getByRole("tab", { name: "Tied groups" }).click();
  await board.locator("#grid").hover();
  await page.mouse.wheel(200, 1000);
  await board.locator('[data-row="0"]').waitFor({ state: "detached" });
  const { x, y, width, height } = await board.locator("#grid").boundingBox();
  await page.mouse.click(x + 0.6 * width, y + 0.7 * height);
  await board.locator(".cell#chosen").waitFor();
  const before = await settingsOf(board);
  assert.ok(before.left > 0 && before.top[0] !== caseId(1));
  await hideAndShow();
  await becomes(() => settingsOf(board), before);

  // A card and a case come before all the others, and the filter and the choice stay with theirs.
  await board.getByRole("tab", { name: "List" }).click();
  await board.getByRole("tab", { name: "Wins" }).click();
  await board.locator("#tally").getByText(cardId(3)).click();
  await board.getByRole("rowheader", { name: caseId(43) }).click();
  const filtered = await settingsOf(board);
  assert.deepEqual(filtered.chosen, [caseId(43), cardId(3)]);
  insertFirst();
  await size("5 of 201 cases · 41 cards");
  await becomes(() => settingsOf(board), filtered);
  await hideAndShow();
  await size("5 of 201 cases · 41 cards");
  await becomes(() => settingsOf(board), filtered);

  await board.getByRole("button", { name: "Go to card" }).click();
  await page.locator('.editor-instance .monaco-editor[data-uri$="strategy_atlas.json"]').waitFor();
  await page.locator(".view-line", { hasText: cardId(3) }).waitFor();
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

/** Opens the board of the atlas whose file is being edited. */
async function openBoard(page) {
  await page.getByRole("button", { name: "Open Score Board" }).click();
  const board = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await board.locator("#state", { hasText: /passing|error/ }).waitFor();
  return board;
}

test("while a card is half typed, the board is out of date and a click goes by id", async (t) => {
  const folder = cleanAtlas();
  const { page } = await openVsCode(t, folder);
  const { status, goTo, open, notice } = driver(page);
  await status("passing");
  await open(CARDS);
  const board = await openBoard(page);
  const tie = board.getByRole("button", { name: "tie 1" });
  await tie.waitFor();

  const [line] = placeOf(join(folder, CARDS), '"trigger_features"');
  await goTo(line, 1);
  await page.keyboard.type("half");
  const why = `out of date: card "induction" has an error in ${CARDS}. It shows the scores from`;
  await board.getByText(why).waitFor();
  assert.ok(await tie.isVisible());
  assert.match(await board.locator("#state").innerText(), /error/);
  await page.screenshot(shot("board half typed"));

  // The rows now stay as they are, however the cases move, as they do until any redraw.
  const { cases, ...rest } = readJson(folder, CASES);
  const [gone, clicked] = cases.map((one) => one.case_id);
  const moved = { ...rest, cases: cases.slice(1).reverse() };
  fs.writeFileSync(join(folder, CASES), JSON.stringify(moved, null, 2));
  await board.getByRole("rowheader", { name: clicked }).click();
  await page.locator(".tab", { hasText: CASES }).click();
  const [itsLine] = placeOf(join(folder, CASES), `"${clicked}"`);
  const selected = RegExp(`Ln ${itsLine}, Col \\d+ \\(${clicked.length + 2} selected`);
  await page.locator(".statusbar-item", { hasText: selected }).waitFor();
  await board.getByRole("rowheader", { name: gone }).click();
  await notice(`The case "${gone}" is no longer in the atlas.`);

  await page.locator(".tab", { hasText: CARDS }).click();
  await goTo(line, 1);
  for (const _ of "half") await page.keyboard.press("Delete");
  await board.locator("#size", { hasText: "11 cases" }).waitFor();
  assert.equal(await board.getByText("out of date").count(), 0);
});

test("in a window of 1440 × 800, the heat map has rows and the board scrolls", async (t) => {
  const folder = scratch("starter");
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  edit(join(folder, CASES), '"problem_id"', '"score": 99, "problem_id"');
  const { page } = await openVsCode(t, folder, { height: 800 });
  const { status, open } = driver(page);
  await status("1 error");
  await open(CASES);
  const board = await openBoard(page);
  await board.getByRole("tab", { name: "Heat map" }).click();
  await board.locator(".cell.winner").first().waitFor();
  await page.screenshot(shot("board 1440x800"));
  assert.ok((await rowsInView(board)) >= 3);

  // With the Problems panel open too, less than the headings fit, and the wheel brings the rest.
  await page.locator(".statusbar-item", { hasText: "Atlas: 1 error" }).click();
  await page.locator(".markers-panel").waitFor();
  await board.locator("#title").hover();
  await page.mouse.wheel(0, 300);
  await becomes(async () => (await rowsInView(board)) >= 3, true);
  await page.screenshot(shot("board 1440x800 scrolled"));
  await board.getByRole("tab", { name: "Tied groups" }).click();
});

test("each board is named for its folder", async (t) => {
  const root = scratch("workspace");
  const names = ["algebra", "one/atlas", "two/atlas"];
  for (const name of names) cleanAtlas(join(root, name));
  const { page } = await openVsCode(t, root);
  const { status, command, pick } = driver(page);
  const titles = async () => (await page.locator(".tab .label-name").allTextContents()).sort();
  const headings = async () => {
    const drawn = "header:has(.pass) h1";
    const found = page.frames().map((frame) => frame.locator(drawn).allTextContents());
    const settled = await Promise.allSettled(found); // A frame is replaced as its board loads.
    return settled.flatMap(({ value = [] }) => value).sort();
  };

  await status("passing");
  const expected = names.map((name) => `Score Board: ${name}`);
  for (const [index, name] of names.entries()) {
    await page.locator(".part.sidebar .title-label").click(); // A board would keep the key F1.
    await command("Atlas: Open Score Board");
    await pick(name);
    await becomes(titles, expected.slice(0, index + 1));
    // A board takes the focus as it loads, which would close the next list.
    await becomes(headings, ["algebra", "atlas", "atlas"].slice(0, index + 1));
  }
  await page.screenshot(shot("three boards"));
});

test("the board gives the tags of a miss, and every error under its one total", async (t) => {
  const folder = leanAtlas();
  const { cases } = readJson(folder, CASES);
  const { problems } = readJson(folder, PROBLEMS);
  const heldOut = "sine_of_double";
  problems.find((one) => one.problem_id === heldOut).split = "test";
  fs.writeFileSync(join(folder, PROBLEMS), JSON.stringify({ held_out_splits: ["test"], problems }));
  for (const one of cases) if ([heldOut, "zero_product"].includes(one.problem_id)) one.score = 99;
  fs.writeFileSync(join(folder, CASES), JSON.stringify({ cases }, null, 2));
  // No card reads the tags of this problem any more.
  edit(join(folder, CARDS), '"sum_to_n"', '"hand_set"');
  const { page } = await openVsCode(t, folder);
  const { open } = driver(page);
  await open(CASES);
  await page.locator(".statusbar-item", { hasText: /Atlas: \d+ errors/ }).waitFor();
  const board = await openBoard(page);

  const checked = spawnSync(join(BIN, "atlas-lsp"), ["--check", folder, "--format", "json"]);
  const errors = JSON.parse(checked.stdout).findings.filter((one) => one.severity === "error");
  assert.equal(await board.locator("#state").innerText(), `${errors.length} errors`);
  const listed = await board.locator("#blocker-list li").allInnerTexts();
  assert.deepEqual(
    listed.map((text) => text.split(" ").at(-1)),
    errors.map(({ code }) => code),
  );
  const overflow = await board.locator("header").evaluate((e) => e.scrollWidth - e.clientWidth);
  assert.equal(overflow, 0);
  assert.ok(!(await board.locator("body").innerText()).includes(heldOut));

  const row = board.locator(".row", { hasText: "gauss_sum" });
  assert.equal(await row.locator(".missed-tags").innerText(), "finite_sum, sum_to_n");
  await row.getByRole("rowheader").click();
  const tags = () => board.locator(".missed-tag").allInnerTexts();
  await becomes(tags, ["finite_sum in 1 miss", "sum_to_n in 1 miss"]);
  await page.screenshot(shot("board miss and errors"));
});
