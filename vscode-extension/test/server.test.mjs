// Finding, installing and restarting the server, in real VS Code.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CASES, staleAtlas, workspaceServer } from "./atlases.mjs";
import { driver } from "./driver.mjs";
import { BIN, becomes, openVsCode, ROOT, SYSTEM, scratch, shot } from "./support.mjs";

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

/** The lines of the extension's log that tell of an error. */
function loggedErrors(home) {
  const logs = join(home, "data/logs");
  const names = fs.readdirSync(logs, { recursive: true });
  const own = names.filter((name) => name.endsWith("Strategy Atlas.log"));
  assert.notEqual(own.length, 0);
  const lines = own.flatMap((name) => fs.readFileSync(join(logs, name), "utf8").split("\n"));
  return lines.filter((line) => /\[(error|warning)\]/.test(line));
}

function setPath(folder, program) {
  fs.mkdirSync(join(folder, ".vscode"), { recursive: true });
  const settings = JSON.stringify({ "atlasLsp.path": program });
  fs.writeFileSync(join(folder, ".vscode/settings.json"), settings);
}

test("a new atlasLsp.path restarts the server quietly", async (t) => {
  const folder = staleAtlas();
  setPath(folder, "");
  const { page, home } = await openVsCode(t, folder);
  const { status, notices } = driver(page);

  await status("1 error");
  for (const elsewhere of [scratch(), scratch()]) {
    const started = workspaceServer(elsewhere);
    setPath(folder, join(elsewhere, ".venv/bin/atlas-lsp"));
    await becomes(() => started().length, 1);
    await status("1 error");
  }
  assert.deepEqual([await notices(), loggedErrors(home)], [[], []]);
});

test("an atlasLsp.path that is not the server draws one notice", async (t) => {
  const folder = staleAtlas();
  // One ends at once, one fails, one echoes what it is sent, and one refuses the arguments.
  const programs = ["/bin/true", "/bin/false", "/bin/cat", join(BIN, "python")];
  setPath(folder, programs[0]);
  const { page, home } = await openVsCode(t, folder);
  const { status, command, notices } = driver(page);

  for (const [index, program] of programs.entries()) {
    setPath(folder, program);
    await page.locator(".notification-toast", { hasText: program }).waitFor();
    await status("server stopped");
    const [only, ...others] = await notices();
    assert.match(only, /atlasLsp\.path.*is not the atlas-lsp server/);
    assert.deepEqual(others, []);
    await becomes(() => loggedErrors(home).length, index + 1);
    await command("Notifications: Clear All Notifications");
  }
  await command("Atlas: Open Score Board");
  // Not by way of `notice`, whose Escape would close the settings.
  await page.locator(".notification-toast").getByRole("button", { name: "Open Setting" }).click();
  await page.locator(".settings-editor .setting-item", { hasText: "Atlas Lsp: Path" }).waitFor();
  setPath(folder, join(BIN, "atlas-lsp"));
  await status("1 error");
});
