import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { atlasLsp, launchBrowser, openFile, ROOT, scratch, shot } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

/** An atlas with a table, in which a case's first, second or no card works, by turns. */
function attempted() {
  const folder = scratch("my-atlas");
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  const scored = JSON.parse(atlasLsp("score", folder, "--format", "json")).scored_cases;
  const rows = scored.flatMap(({ problem_id, candidate_scores }, number) =>
    candidate_scores.map(
      ({ strategy_id }, place) =>
        `${problem_id},${strategy_id},${place < 2 && place === number % 3}\n`,
    ),
  );
  const table = join(folder, "attempts.csv");
  fs.writeFileSync(table, `problem_id,strategy_id,solved\n${rows.join("")}`);
  fs.writeFileSync(join(folder, "atlas-lsp.toml"), 'attempts = "attempts.csv"\n');
  const lost = scored.filter((_, number) => number % 3 === 1);
  return { folder, table, lost };
}

const { folder, table, lost } = attempted();
const lostIds = lost.map((one) => one.case_id).sort();

test("the board lists the cases where the first try fails and another works", async () => {
  const path = scratch("board.html");
  atlasLsp("board", folder, "--output", path);
  const { page, faults } = await openFile(browser, path);
  await page.getByRole("button", { name: `another works ${lost.length}` }).click();
  assert.deepEqual((await page.locator(".row .title .name").allTextContents()).sort(), lostIds);
  const [first, second] = lost[0].candidate_scores.map((one) => one.strategy_id);
  const row = page.locator(".row", { hasText: lost[0].case_id });
  assert.equal(await row.locator(".solvers").innerText(), `✓ ${second}`);
  const [line, whole] = await Promise.all(
    [row.locator(".solvers"), row].map((one) => one.boundingBox()),
  );
  assert.ok(line.y + line.height <= whole.y + whole.height, "the line fits in its row");
  await row.getByRole("rowheader").click();
  const details = await page.locator("#details").innerText();
  assert.ok(details.includes(`Solved by ${second}.`) && details.includes(`${first}, fails.`));
  await page.screenshot(shot("board with attempts"));
  assert.deepEqual(faults, []);
});

test("the page of attempts draws its plot in both schemes, and lists those cases", async () => {
  const path = scratch("attempts.html");
  atlasLsp("evaluate", folder, "--attempts", table, "--output", path);
  const strokes = new Set();
  for (const scheme of ["light", "dark"]) {
    const { page, faults } = await openFile(browser, path, scheme);
    for (const line of ["atlas", "fixed", "best"]) {
      const curve = page.locator(`.plot .${line} polyline`).last();
      strokes.add(await curve.evaluate((one) => getComputedStyle(one).stroke));
    }
    assert.deepEqual(await page.locator(".lost td:first-child").allTextContents(), lostIds);
    await page.screenshot(shot(`attempts ${scheme}`));
    assert.deepEqual(faults, []);
  }
  assert.equal(strokes.size, 6);
});
