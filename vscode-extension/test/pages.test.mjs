import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { atlasLsp, BIN, edit, launchBrowser, openFile, ROOT, scratch, shot } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());
const REAL = join(ROOT, "../shared/real");
const needsReal = { skip: !fs.existsSync(REAL) && "the real files are not beside this checkout" };

function board(folder, scheme) {
  const path = scratch("board.html");
  atlasLsp("board", folder, "--output", path);
  return openFile(browser, path, scheme);
}

function example() {
  const folder = scratch("example");
  fs.cpSync(join(ROOT, "fixtures/clean"), folder, { recursive: true });
  return folder;
}

for (const scheme of ["light", "dark"]) {
  test(`the board works by keyboard, in the ${scheme} theme`, async () => {
    const folder = example();
    edit(
      join(folder, "problem_features.json"),
      '"negated_goal", "irrationality"',
      '"negated_goal", "fixed_modulus"',
    );
    const { page, faults } = await board(folder, scheme);
    await page.locator("#grid").focus();
    for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
    assert.match(
      await page.locator("#sum").innerText(),
      /open_sum_of_odds × residues.*parity.*4 × 1 − 3 × 0 \+ min\(1, 2\)/s,
    );
    await page.keyboard.press("Space");
    await page.locator("#grid").blur();
    await page.screenshot(shot(`board-${scheme}`));
    assert.equal(await page.locator(".winner").count(), 11);
    await page.getByRole("button", { name: "tie 1" }).press("Enter");
    assert.deepEqual(await page.locator(".row .name").allInnerTexts(), [
      "open_consecutive_product",
    ]);
    assert.deepEqual(faults, []);
  });
}

test("under strict settings, a warning keeps the board from passing", async () => {
  const folder = example();
  edit(join(folder, "problem_features.json"), '"finite_sum"', '"finite_sum", "finite_sum"');
  const state = async () => (await board(folder)).page.locator("#state").innerText();
  assert.equal(await state(), "passing");
  fs.writeFileSync(join(folder, "atlas-lsp.toml"), "strict = true");
  assert.equal(await state(), "1 warning (strict: warnings fail)");
});

test("the board of the real atlas", needsReal, async () => {
  const { page, faults } = await board(join(REAL, "atlas-v2"));
  await page.screenshot(shot("board-real"));
  assert.deepEqual(await page.locator(".winner").allInnerTexts(), ["14", "14", "14", "14"]);
  assert.deepEqual(faults, []);
});

test("hostile ids are text, and leaks are absent", async () => {
  const [folder, hostile] = [example(), "</script><img src=x><!--"];
  const token = ["SYNTHETIC", "RAW_SEED_BODY", "SENTINEL"].join("_");
  for (const name of fs.readdirSync(folder)) {
    edit(join(folder, name), /induction|open_gauss_sum/g, hostile);
    edit(join(folder, name), /finite_sum/g, token);
  }
  edit(join(folder, "hypothesis_cases.json"), '"pre_oracle": true', '"proof_body": "HUSH"');
  const { page, faults } = await board(folder);
  await page.screenshot(shot("board-hostile"));
  assert.equal(await page.locator(".row .name").first().innerText(), hostile);
  assert.match(await page.locator("#state").innerText(), /untrusted/);
  assert.doesNotMatch(await page.content(), /HUSH|SYNTHETIC/);
  assert.deepEqual([await page.locator("img").count(), faults], [0, []]);
});

test("of ten thousand cases, only those in view are drawn", async () => {
  const folder = scratch("generated");
  const script =
    "import sys, pathlib; from benchmarks.generate import *; write(pathlib.Path(sys.argv[1]), generate(10000))";
  execFileSync(join(BIN, "python"), ["-c", script, folder], { cwd: ROOT });
  const { page, faults } = await board(folder, "dark");
  await page.locator("#grid").press("Control+End");
  await page.keyboard.press("Space");
  await page.getByRole("rowheader", { name: "case_9999" }).waitFor();
  await page.screenshot(shot("board-large"));
  assert.ok((await page.locator(".cell").count()) < 1500);
  await page.getByRole("searchbox").fill("case_777");
  assert.match(await page.locator("#size").innerText(), /^11 of 10,000 cases/);
  assert.deepEqual(faults, []);
});

function report(scheme, ...words) {
  const path = scratch("report.html");
  atlasLsp("metrics", ...words, "--format", "html", "--output", path);
  return openFile(browser, path, scheme);
}

test("the metrics report of the example run", async () => {
  const [run, atlas] = ["search-run", "clean"].map((name) => join(ROOT, "fixtures", name));
  const { page, faults } = await report("light", run, "--atlas", atlas);
  const theorem = page.locator("section", { hasText: "Graph edit distance" });
  await theorem.screenshot(shot("report"));
  await page.screenshot({ ...shot("report-whole"), fullPage: true });
  assert.deepEqual(
    [await theorem.locator("svg").count(), await page.locator(".diverges").count()],
    [5, 2],
  );
  assert.deepEqual(faults, []);
});

test("the metrics report of the real run", needsReal, async () => {
  const { page, faults } = await report("dark", join(REAL, "search-run"));
  await page.screenshot({ ...shot("report-real"), fullPage: true });
  assert.deepEqual([await page.locator(".goal").count(), faults], [29, []]);
});
