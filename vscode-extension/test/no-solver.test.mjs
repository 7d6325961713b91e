import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BIN, edit, openVsCode, ROOT, scratch } from "./support.mjs";

test("where z3 cannot be had, the server is installed and still refutes a claim", async (t) => {
  const [tools, folder, constraints] = [scratch(), scratch("ledger"), scratch("constraints.txt")];
  const asked = ["-c", "import sys; print(sys._base_executable)"];
  fs.symlinkSync(String(execFileSync(join(BIN, "python"), asked)).trim(), join(tools, "python3"));
  fs.cpSync(join(ROOT, "fixtures/ledger"), folder, { recursive: true });
  edit(join(folder, "lemma_claims.json"), "n < 40", "n < 41");
  fs.writeFileSync(constraints, "z3-solver==0");
  // As a URL, since pip splits this variable at spaces.
  const variables = { PIP_CONSTRAINT: `file://${encodeURI(constraints)}` };
  const { page } = await openVsCode(t, folder, { path: tools, variables });

  const notice = page.locator(".notification-toast", { hasText: "server is not installed" });
  await notice.getByRole("button", { name: "Install", exact: true }).click();
  await page.locator(".statusbar-item", { hasText: "1 error" }).waitFor({ timeout: 300_000 });
  await page.keyboard.press("Control+Shift+M");
  const problems = page.locator(".markers-panel");
  await problems.getByText("refuted at n = 40").waitFor();
  assert.equal(await problems.getByText("The solver z3 is not installed").count(), 1);
});
