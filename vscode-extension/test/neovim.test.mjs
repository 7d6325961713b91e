import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { BIN, EDITORS, edit, ROOT, scratch } from "./support.mjs";

const PROBE = `
vim.cmd.edit("hypothesis_cases.json")
assert(vim.wait(60000, function() return #vim.diagnostic.get(0, { severity = 1 }) > 0 end))
local found = vim.diagnostic.get(0, { severity = 1 })[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.hover()
assert(vim.wait(60000, function() return vim.b.lsp_floating_preview ~= nil end))
io.stdout:write(vim.json.encode({
  code = found.code,
  text = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1],
  hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), "\\n"),
}))
`;

test("the snippet in the docs gives Neovim diagnostics and a hover, after an emoji", () => {
  const cwd = scratch();
  fs.cpSync(join(ROOT, "fixtures/clean"), cwd, { recursive: true });
  edit(join(cwd, "hypothesis_cases.json"), '"score": 10', '"note": "😀 é", "score": 77');
  const snippet = fs
    .readFileSync(join(ROOT, "docs/editors.md"), "utf8")
    .match(/```lua\n(.*?)```/s)[1];
  fs.writeFileSync(join(cwd, "probe.lua"), snippet + PROBE);
  const env = { ...process.env, XDG_STATE_HOME: cwd, PATH: BIN + delimiter + process.env.PATH };
  const words = ["--headless", "--clean", "-n", "-l", "probe.lua"];
  const seen = JSON.parse(execFileSync(join(EDITORS, "bin/nvim"), words, { cwd, env }));
  assert.deepEqual([seen.code, seen.text], ["MATH_STRATEGY_DECLARED_SCORE_STALE", "77"]);
  assert.match(seen.hover, /4 × 2 − 3 × 0 \+ min\(2, 2\) = 10/);
});
