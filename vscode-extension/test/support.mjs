import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, ".venv/bin");
export const SYSTEM = "/usr/bin:/bin";
export const EDITORS = process.env.EDITORS ?? join(ROOT, ".tools/editors");
export const shot = (name) => ({ path: join(ROOT, ".tools/screenshots", `${name}.png`) });
export const atlasLsp = (...words) => execFileSync(join(BIN, "atlas-lsp"), words);

const PATIENCE_MS = 60_000;
const SCRATCH = fs.mkdtempSync(join(tmpdir(), "atlas test "));
process.once("exit", () => fs.rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 5 }));

/** A new folder, or a name in one. Its path has a space, as users' paths do. */
export const scratch = (name = "") => join(fs.mkdtempSync(join(SCRATCH, "t")), name);

export function edit(path, old, replacement) {
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace(old, replacement));
}

/**
 * Asserts that `read` comes to give `expected`. A click returns before its effect, which goes by
 * way of the extension's process, so one read can come too soon.
 */
export async function becomes(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  let found = await read();
  while (!isDeepStrictEqual(found, expected) && Date.now() < deadline) {
    await sleep(50);
    found = await read();
  }
  assert.deepEqual(found, expected);
}

export function launchBrowser() {
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? places.find((path) => fs.existsSync(path)),
    args: [
      "--disable-background-networking",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** A page that records each console error, and each request for anything but itself. */
export async function openFile(browser, path, colorScheme = "light") {
  const page = await browser.newPage({ viewport: { width: 1280, height: 680 }, colorScheme });
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(`file://${path}`);
  return { page, faults };
}

/** Real VS Code on a folder or a workspace file, with the packaged extension and any `others`. */
export async function openVsCode(test, place, options = {}) {
  const { path = `${BIN}:${SYSTEM}`, trusted = true, variables = {} } = options;
  const { height = 820, keys = [], others = [], settings: more } = options;
  const home = scratch();
  const settings = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": true,
    "json.schemaDownload.enable": false,
    "extensions.autoCheckUpdates": false,
    "remote.autoForwardPorts": false,
    "security.workspace.trust.startupPrompt": "never",
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
    "editor.unicodeHighlight.ambiguousCharacters": false,
    "files.autoSave": "off",
    "terminal.integrated.gpuAcceleration": "off",
    ...more,
  };
  fs.mkdirSync(join(home, "data/User"), { recursive: true });
  fs.writeFileSync(join(home, "data/User/settings.json"), JSON.stringify(settings));
  fs.writeFileSync(join(home, "data/User/keybindings.json"), JSON.stringify(keys));
  const { PORT, VSCODE_IPC_HOOK_CLI, ...inherited } = process.env;
  const password = randomUUID();
  const own = { XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, EXTENSIONS_GALLERY: "{}" };
  // VSCODE_CLI keeps it from taking PATH from a login shell.
  const env = {
    ...inherited,
    ...own,
    ...variables,
    PASSWORD: password,
    PATH: path,
    VSCODE_CLI: "1",
  };
  const node = join(EDITORS, "bin/node");
  const words = [
    join(EDITORS, "share/code-server/out/node/entry.js"),
    `--user-data-dir=${join(home, "data")}`,
    `--extensions-dir=${join(home, "extensions")}`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  for (const other of others)
    fs.cpSync(other, join(home, "extensions", basename(other)), { recursive: true });
  execFileSync(node, [...words, "--install-extension", join(ROOT, "dist/atlas-lsp.vsix")], { env });
  words.push("--bind-addr=127.0.0.1:0", "--disable-proxy", "--disable-getting-started-override");
  if (trusted) words.push("--disable-workspace-trust");
  const server = spawn(node, words, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const listening = new Promise((resolve, reject) => {
    let log = "";
    server.stdout.on("data", (chunk) => {
      log += chunk;
      const found = log.match(/listening on (http:\S+)\s/);
      if (found) resolve(found[1]);
    });
    server.on("exit", () => reject(new Error(`code-server ended: ${log}`)));
  });
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1440, height } });
  test.after(async () => {
    await page.screenshot(shot(`last ${test.name}`));
    await browser.close();
    process.kill(-server.pid, "SIGKILL");
  });
  const address = await listening;
  page.setDefaultTimeout(PATIENCE_MS);
  await page.request.post(`${address}login`, { form: { password } });
  const kind = place.endsWith(".code-workspace") ? "workspace" : "folder";
  await page.goto(`${address}?${kind}=${encodeURIComponent(place)}`);
  return { page, home };
}
