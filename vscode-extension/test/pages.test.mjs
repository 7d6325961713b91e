import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { cleanAtlas } from "./atlases.mjs";
import { cardId, caseId, contest, rowsInView, settingsOf } from "./contest.mjs";
import {
  atlasLsp,
  BIN,
  becomes,
  edit,
  launchBrowser,
  openFile,
  ROOT,
  scratch,
  shot,
} from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());
const REAL = join(ROOT, "../shared/real");
const needsReal = { skip: !fs.existsSync(REAL) && "the real files are not beside this checkout" };

function board(folder, scheme) {
  const path = scratch("board.html");
  atlasLsp("board", folder, "--output", path);
  return openFile(browser, path, scheme);
}

const HALF_WIDTH = { width: 640, height: 760 };
const click = (page, role, name) => page.getByRole(role, { name }).click();
const idsOn = (page) => page.locator(".row .title .name").allTextContents();
const sizeOf = (page) => page.locator("#size").innerText();
const chosenOn = async (page) => (await settingsOf(page)).chosen;

/** Whether a click at the middle of the chosen cell would land on it. */
const isChosenInView = (page) =>
  page.locator("#chosen").evaluate((cell) => {
    const { x, y, width, height } = cell.getBoundingClientRect();
    return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

/** The names that are cut short, or that spill out of their row. */
const cutNames = (page) =>
  page.locator(".row .name, .tally .name, .column .name").evaluateAll((names) =>
    names
      .filter((name) => {
        const [box, row] = [name, name.closest(".row, .tally, .head")].map((one) =>
          one.getBoundingClientRect(),
        );
        const spills = box.bottom > row.bottom + 1 || box.top < row.top - 1;
        return name.textContent && (spills || name.scrollWidth > name.clientWidth + 1);
      })
      .map((name) => name.textContent),
  );

/** Looks at both views at both widths. */
async function survey(page, name) {
  for (const size of [{ width: 1280, height: 760 }, HALF_WIDTH]) {
    await page.setViewportSize(size);
    for (const view of ["Heat map", "List"]) {
      await click(page, "tab", view);
      await page.screenshot(shot(`${name} ${view} ${size.width}`));
      assert.deepEqual(await cutNames(page), []);
      assert.ok((await page.locator("#grid *").count()) < 2500, "only what is in view is drawn");
    }
  }
}

test("the board opens on a list, with statements and top cards", async () => {
  const folder = scratch("my-atlas");
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  const { page, faults } = await board(folder);
  await page.setViewportSize({ width: 1180, height: 640 });
  const row = page.locator(".row", { hasText: "gauss_sum" });
  await row.getByRole("rowheader").click();
  await page.mouse.move(0, 0);
  await page.screenshot(shot("board-light"));
  assert.match(await row.locator(".statement").innerText(), /Finset\.range \(n \+ 1\)/);
  const scored = JSON.parse(atlasLsp("score", folder, "--format", "json")).scored_cases;
  assert.deepEqual(
    (await page.locator(".row .winner").allTextContents()).sort(),
    scored
      .filter((one) => one.score)
      .map((one) => `★${one.selected_strategy_id}${one.score}`)
      .sort(),
  );
  assert.deepEqual(faults, []);
});

test("both views work by keyboard", async () => {
  const { page, faults } = await board(cleanAtlas());
  await page.locator("#grid").press("End");
  assert.equal((await chosenOn(page))[0], (await idsOn(page)).at(-1));
  for (const key of ["Home", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  assert.deepEqual(await chosenOn(page), ["open_sum_of_odds", "residues"]);
  assert.match(await page.locator("#sum").innerText(), /parity.*4 × 1 − 3 × 0 \+ min\(1, 2\)/s);
  await page.getByRole("tab", { name: "Heat map" }).press("Enter");
  await page.locator("#grid").press("ArrowUp");
  assert.deepEqual(await chosenOn(page), ["open_gauss_sum", "residues"]);
  await page.keyboard.press("Space");
  assert.deepEqual(await chosenOn(page), ["open_gauss_sum", "induction"]);
  await page.getByRole("button", { name: "tie 1" }).press("Enter");
  assert.deepEqual(await idsOn(page), ["open_consecutive_product"]);
  await page.keyboard.press("Enter"); // The button was drawn anew, and still has the focus.
  assert.deepEqual([(await idsOn(page)).length, faults], [12, []]);
});

test("the filters by split, winner and tied group combine", async () => {
  const { page, faults } = await board(contest().folder);
  await click(page, "button", "train 100");
  assert.deepEqual((await idsOn(page)).slice(0, 3), [0, 2, 4].map(caseId));
  await click(page, "tab", "Tied groups");
  await click(page, "button", `${cardId(10)} = ${cardId(11)} 5`);
  assert.deepEqual(await idsOn(page), [10, 50, 90, 130, 170].map(caseId));
  await click(page, "button", "valid 0");
  await page.getByText("No case passes the filters.").waitFor();
  await click(page, "button", /^Tied /);
  await click(page, "tab", "Wins");
  await click(page, "button", `${cardId(3)} 5`);
  await page.getByRole("searchbox").fill("+ 83");
  assert.deepEqual(await idsOn(page), [caseId(83)]);
  await click(page, "button", "Clear filters");
  assert.deepEqual([await sizeOf(page), faults], ["200 cases · 40 cards", []]);
});

test("the side panel names the rivals in a tie, and gives the findings", async () => {
  const { folder } = contest();
  const { page } = await board(folder);
  await click(page, "rowheader", `${caseId(5)} stale`);
  const { findings } = JSON.parse(
    spawnSync(join(BIN, "atlas-lsp"), ["--check", folder, "--format", "json"]).stdout,
  );
  const { code, message } = findings.find((one) => one.severity === "error");
  assert.equal(
    await page.locator(".finding").first().innerText(),
    `error ${code}
${message}`,
  );
  await click(page, "rowheader", `${caseId(0)} tie of 3`);
  assert.deepEqual(await page.locator("#verdict .name").allInnerTexts(), [0, 1, 2].map(cardId));
  await page.locator("#details .rank", { hasText: cardId(2) }).click();
  assert.match(await page.locator("#sum").innerText(), /topic_2 trigger/);
  await click(page, "button", "Show this tie's cases");
  assert.deepEqual(await idsOn(page), [0, 40, 80, 120, 160].map(caseId));
});

test("a click on any part of a slanted name chooses that card", async () => {
  const { page } = await board(contest().folder);
  await click(page, "tab", "Heat map");
  for (const id of [3, 4, 12].map(cardId)) {
    for (const along of [0.1, 0.5, 0.9]) {
      await click(page, "rowheader", caseId(6));
      const { x, y, width, height } = await page.locator(".head").getByText(id).boundingBox();
      await page.mouse.click(x + along * width, y + (1 - along) * height);
      assert.deepEqual(await chosenOn(page), [caseId(6), id]);
    }
  }
});

for (const view of ["List", "Heat map"]) {
  test(`each filter brings the chosen cell into view: ${view}`, async () => {
    const { page } = await board(contest().folder);
    await click(page, "tab", view);
    await page.getByRole("searchbox").fill("_199");
    await click(page, "rowheader", caseId(199));
    for (const filter of [
      () => page.getByRole("searchbox").clear(),
      () => click(page, "button", "valid 100"),
      () => click(page, "button", `${cardId(39)} 5`),
      () => click(page, "button", "Clear filters"),
    ]) {
      await page.locator("#grid").evaluate((grid) => grid.scrollTo(0, 0));
      await filter();
      assert.deepEqual(await chosenOn(page), [caseId(199), cardId(39)]);
      assert.ok(await isChosenInView(page));
    }
    await click(page, "button", "tie 10"); // It leaves the chosen case out.
    assert.deepEqual(await chosenOn(page), [caseId(0), cardId(0)]);
    assert.ok(await isChosenInView(page));
  });
}

test("no id is cut", async () => survey((await board(contest().folder)).page, "board-long-ids"));

test("in any window, rows of the heat map and the side panel can be scrolled to", async () => {
  const { page } = await board(contest().folder);
  await click(page, "tab", "Heat map");
  for (const [width, height] of [
    [540, 700],
    [360, 400],
    [1280, 350],
  ]) {
    await page.setViewportSize({ width, height });
    await page.locator("#grid").evaluate((grid) => grid.scrollIntoView({ block: "end" }));
    await becomes(async () => (await rowsInView(page)) > 0, true);
    await page.screenshot(shot(`board ${width}x${height}`));
    await click(page, "tab", "Tied groups");
  }
});

test("a board that is written while a card is unfinished says so", async () => {
  const folder = cleanAtlas();
  edit(join(folder, "strategy_atlas.json"), '"trigger_features"', '"trigger_feat"');
  const { page } = await board(folder);
  const told = await page.locator("#outdated").innerText();
  assert.match(told, /out of date: card "induction" has an error.*ties .* are missing/);
});

test("switching views resets nothing", async () => {
  const { page } = await board(contest().folder);
  async function scrollBy(across, down) {
    await page.locator("#grid").hover();
    const first = (await idsOn(page))[0];
    await page.mouse.wheel(across, down);
    await page
      .getByText(first, { exact: true })
      .and(page.locator(".row *"))
      .waitFor({ state: "detached" });
    return settingsOf(page);
  }
  await click(page, "button", "valid 100");
  await page.getByRole("searchbox").fill("mathd");
  await click(page, "rowheader", caseId(9));
  const list = await scrollBy(0, 1500);
  await click(page, "tab", "Heat map");
  assert.ok(await isChosenInView(page));
  const map = await scrollBy(300, 900);
  assert.deepEqual([map.filters, map.text, map.chosen], [["valid"], "mathd", list.chosen]);
  await click(page, "tab", "List");
  assert.deepEqual(await settingsOf(page), list);
  await click(page, "tab", "Heat map");
  assert.deepEqual(await settingsOf(page), map);
});

test("under strict settings, a warning keeps the board from passing", async () => {
  const folder = cleanAtlas();
  edit(join(folder, "problem_features.json"), '"finite_sum"', '"finite_sum", "finite_sum"');
  const state = async () => (await board(folder)).page.locator("#state").innerText();
  assert.equal(await state(), "passing");
  fs.writeFileSync(join(folder, "atlas-lsp.toml"), "strict = true");
  assert.equal(await state(), "1 warning (strict: warnings fail)");
});

test("the board of the real atlas", needsReal, async () => {
  const { page, faults } = await board(join(REAL, "atlas-v2"));
  await page.screenshot(shot("board-real"));
  assert.deepEqual(await page.locator(".row .winner b").allInnerTexts(), ["14", "14", "14", "14"]);
  assert.deepEqual(faults, []);
});

test("the board of the real problems, in both themes", needsReal, async () => {
  const folder = scratch("problems");
  const sources = ["minif2f-valid", "putnam"].map((name) => join(REAL, "lean", name));
  atlasLsp("import", ...sources, "--into", folder);
  for (const scheme of ["light", "dark"]) {
    const { page, faults } = await board(folder, scheme);
    assert.match(await sizeOf(page), /^435 cases/);
    await survey(page, `board-435 ${scheme}`);
    assert.deepEqual(faults, []);
  }
});

test("hostile ids are text, and leaks are absent", async () => {
  const [folder, hostile] = [cleanAtlas(), "</script><img src=x><!--"];
  const token = ["SYNTHETIC", "RAW_SEED_BODY", "SENTINEL"].join("_");
  for (const name of fs.readdirSync(folder)) {
    edit(join(folder, name), /induction|open_gauss_sum/g, hostile);
    edit(join(folder, name), /finite_sum/g, token);
    edit(join(folder, name), /(?<="(split|statement_shape)": ")/g, hostile);
  }
  edit(join(folder, "hypothesis_cases.json"), '"pre_oracle": true', '"proof_body": "HUSH"');
  const { page, faults } = await board(folder);
  await page.screenshot(shot("board-hostile"));
  assert.equal(await page.locator(".row .name").first().innerText(), hostile);
  assert.ok((await page.locator(".row .statement").first().innerText()).startsWith(hostile));
  await click(page, "tab", "Heat map");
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
  await page.getByRole("rowheader", { name: "case_9999" }).waitFor();
  await survey(page, "board-10000 dark");
  await page.emulateMedia({ colorScheme: "light" });
  await survey(page, "board-10000 light");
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
  const { y: height } = await page.locator(".pair.panel").boundingBox();
  const clip = { x: 0, y: 0, width: page.viewportSize().width, height };
  await page.screenshot({ ...shot("report"), clip, fullPage: true });
  assert.match(await page.locator(".answer b").first().innerText(), /matched in 2 of 3 cases/);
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
