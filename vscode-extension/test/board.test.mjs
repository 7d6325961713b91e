import assert from "node:assert/strict";
import { test } from "node:test";
import { cardId, caseId, contest, settingsOf } from "./contest.mjs";
import { BIN, becomes, openVsCode, shot } from "./support.mjs";

test("the board keeps its place through edits and while it is hidden", async (t) => {
  const { folder, insertFirst } = contest();
  const { page } = await openVsCode(t, folder, { path: `${BIN}:/usr/bin:/bin` });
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
