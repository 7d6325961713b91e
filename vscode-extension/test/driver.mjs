// What a user does in VS Code, each step waiting until it has taken effect.

import assert from "node:assert/strict";
import { join } from "node:path";
import { placeOf } from "./atlases.mjs";
import { shot } from "./support.mjs";

export function driver(page, folder) {
  const editor = page.locator(".editor-instance .monaco-editor").first();
  const status = (text) => page.locator(".statusbar-item", { hasText: `Atlas: ${text}` }).waitFor();
  /** By keyboard: a click that meets a hover makes Playwright scroll the editor. */
  async function goTo(line, column) {
    await page.locator(".tab.active", { hasText: /\.(json|lean)/ }).click();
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
  /** The text of every notice in the bell's list. */
  async function notices() {
    const list = page.locator(".notifications-center.visible");
    await page.locator('[id="status.notifications"]').click();
    await list.waitFor();
    const texts = await list
      .locator(".monaco-list-row .notification-list-item-message")
      .allInnerTexts();
    await page.locator('[id="status.notifications"]').click();
    await list.waitFor({ state: "detached" });
    return texts;
  }
  /** Takes a quick fix at the cursor. */
  async function quickFix(hasText, picture) {
    await editor.locator(".lightBulbWidget, [class*=codicon-gutter-lightbulb]").first().waitFor();
    await page.keyboard.press("Control+.");
    const rows = page.locator(".action-widget .monaco-list-row.action");
    await rows.filter({ hasText }).waitFor();
    while (!(await page.locator(".action-widget .focused", { hasText }).count()))
      await page.keyboard.press("ArrowDown");
    await page.screenshot(shot(picture));
    await page.keyboard.press("Enter");
  }
  async function save() {
    await page.keyboard.press("Control+S");
    await page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  }
  return {
    notices,
    quickFix,
    save,
    editor,
    status,
    goTo,
    open,
    command,
    pick,
    answer,
    dialog,
    notice,
    hover,
  };
}
