import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { driver } from "./driver.mjs";
import { atlasLsp, becomes, openVsCode, scratch, shot } from "./support.mjs";

const CARDS = "strategy_atlas.json";
const SOLVERS = { "+": "simplify", "++": "list_induction", "&&&": "bit_blast" };

/** An atlas with no triggers, and a table in which a goal's operator tells which card works. */
function untuned() {
  const [folder, operators] = [scratch(), Object.keys(SOLVERS)];
  const write = (name, text) => fs.writeFileSync(join(folder, name), text);
  const strategies = Object.values(SOLVERS).map((strategy_id) => ({
    strategy_id,
    trigger_features: [],
    negative_triggers: [],
    retrieval_expansion_terms: [],
    proof_plan_template: "Begin.",
  }));
  write(CARDS, JSON.stringify({ strategies }, null, 2));
  write("tag_rules.json", '{"tags": []}');
  const goals = Array.from({ length: 120 }, (_, number) => operators[number % 3]);
  write("All.lean", goals.map((op, n) => `theorem t${n} : a ${op} b = ${n} := sorry\n`).join(""));
  const rows = goals.flatMap((op, n) => operators.map((x) => `t${n},${SOLVERS[x]},${x === op}\n`));
  write("attempts.csv", `problem_id,strategy_id,solved\n${rows.join("")}`);
  write("atlas-lsp.toml", 'attempts = "attempts.csv"\n');
  atlasLsp("import", join(folder, "All.lean"), "--into", folder);
  atlasLsp("declare", folder);
  return folder;
}

test("the chosen suggestions are one edit, which one Undo takes back", async (t) => {
  const folder = untuned();
  const { page } = await openVsCode(t, folder);
  const { status, open, goTo, command, notice } = driver(page);
  const unsaved = () => page.locator(".tab.dirty").count();
  const rows = page.locator(".quick-input-list .monaco-list-row");
  const accept = () =>
    page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();

  await status("passing");
  await open(CARDS);
  await command("Atlas: Suggest Changes");
  await page.locator(".quick-input-title", { hasText: "close 100% of the gap" }).waitFor();
  await rows.filter({ hasText: "+40 −0" }).filter({ hasText: "has_append" }).waitFor();
  await page.screenshot(shot("suggest"));
  await accept();
  await becomes(unsaved, 4);
  await notice("Made 2 changes");
  await open(CARDS);
  await goTo(1, 1);
  await page.keyboard.press("Control+Z");
  await becomes(unsaved, 0);

  await command("Atlas: Open Score Board");
  const board = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await board.getByRole("button", { name: "Suggest Changes" }).click();
  await rows.filter({ hasText: "bit_blast" }).getByRole("checkbox").click();
  await page.screenshot(shot("suggest from the board"));
  await accept();
  await notice("Made 1 change,", { button: "Save 4 Files" });
  await becomes(unsaved, 0);
  const cards = JSON.parse(fs.readFileSync(join(folder, CARDS), "utf8")).strategies;
  assert.deepEqual(
    cards.flatMap((card) => card.trigger_features),
    ["has_append"],
  );
  assert.match(String(atlasLsp("--check", folder, "--strict")), /pass: 0 errors/);
});
