import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { CASES, leanProject, linkedAtlas, PROBLEMS, readJson, SCRIPT } from "./atlases.mjs";
import { atlasLsp, BIN, EDITORS, edit, ROOT, scratch } from "./support.mjs";

const SNIPPET = fs
  .readFileSync(join(ROOT, "docs/editors.md"), "utf8")
  .match(/```lua\n(.*?)```/s)[1];

/** Runs the snippet in the docs and then a script, and gives the JSON that the script writes. */
function inNeovim(cwd, script) {
  const own = scratch();
  fs.writeFileSync(join(own, "probe.lua"), SNIPPET + script);
  const env = { ...process.env, XDG_STATE_HOME: own, PATH: BIN + delimiter + process.env.PATH };
  const words = ["--headless", "--clean", "-n", "-l", join(own, "probe.lua")];
  return JSON.parse(execFileSync(join(EDITORS, "bin/nvim"), words, { cwd, env, stdio: "pipe" }));
}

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
  const seen = inNeovim(cwd, PROBE);
  assert.deepEqual([seen.code, seen.text], ["MATH_STRATEGY_DECLARED_SCORE_STALE", "77"]);
  assert.match(seen.hover, /4 × 2 − 3 × 0 \+ min\(2, 2\) = 10/);
});

const IN_LEAN = `
-- This script is quicker than a person, and would overtake the changes that Neovim holds back.
vim.lsp.config("atlas", { flags = { debounce_text_changes = 0 } })
local seen = {}
local function wait(what, done) assert(vim.wait(60000, done), "in vain for " .. what) end
local function go(text) assert(vim.fn.search("\\\\V" .. text, "cw") > 0, text) end
local function showing(name)
  wait(name, function() return vim.fs.basename(vim.api.nvim_buf_get_name(0)) == name end)
end
local function codes(buffer, wanted)
  wait("[" .. wanted .. "]", function()
    local found = vim.tbl_map(function(one) return one.code end, vim.diagnostic.get(buffer))
    return table.concat(found, " "):gsub("ATLAS_SOURCE_", "") == wanted
  end)
end
local function act(at, title)
  go(at)
  local is_taken = false
  vim.ui.select = function(items, _, take)
    take(assert(vim.iter(items):find(function(one) return one.action.title:find(title) end), title))
    is_taken = true
  end
  vim.lsp.buf.code_action()
  wait(title, function() return is_taken end)
end

vim.cmd.edit("Lean/Sums.lean")
local lean = vim.api.nvim_get_current_buf()
wait("lenses", function() return #vim.lsp.codelens.get({ bufnr = lean }) == 2 end)
seen.lenses = vim.tbl_map(function(one) return one.lens.command.title end, vim.lsp.codelens.get({ bufnr = lean }))
table.sort(seen.lenses)

go("odd_sum")
vim.lsp.buf.hover()
wait("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
local window = vim.b.lsp_floating_preview
seen.hover = table.concat(vim.fn.getbufline(vim.api.nvim_win_get_buf(window), 1, "$"), "\\n")
vim.api.nvim_win_close(window, true)

local client = vim.lsp.get_clients({ bufnr = lean })[1]
seen.answers = {}
for _, method in ipairs({ "completion", "prepareRename", "definition" }) do
  local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local answer = assert(client:request_sync("textDocument/" .. method, at, 60000, lean))
  table.insert(seen.answers, answer.err or answer.result or false)
end
table.insert(seen.answers, client:supports_method("textDocument/formatting"))

vim.lsp.codelens.run()
showing("${CASES}")
seen.case = vim.api.nvim_get_current_line()
vim.cmd.edit("atlas/${PROBLEMS}")
local problems = vim.api.nvim_get_current_buf()
wait("the server", function() return vim.lsp.buf_is_attached(problems, client.id) end)
go("square_pos")
vim.lsp.buf.definition()
showing("Sums.lean")
seen.theorem = vim.fn.expand("<cword>")

act("sorry", "its script")
vim.cmd("%s/0 < x)/1 < x)/")
codes(lean, "CHANGED")
act("square_pos", "Take the statement")
codes(lean, "")
vim.cmd("%s/square_pos/renamed/")
codes(lean, "MOVED")
act("renamed", "Mend the link")
codes(lean, "")
for name, title in pairs({ one = "Import", two = "Exclude" }) do
  vim.fn.append("$", ("theorem %s (%s : ℕ) : %s ≤ %d := sorry"):format(name, name, name, #title))
  codes(lean, "NOT_IMPORTED")
  act("theorem \\\\zs" .. name, title)
  codes(lean, "")
end
vim.cmd("%s/0 < x ^ 2/x ≠ 0 ↔ &/")
codes(lean, "CHANGED")
act("renamed", "Refresh all")
codes(lean, "")
vim.cmd.wall()

-- With no file watchers, the next save shows that an open file has left the disk.
vim.cmd.edit("Lean/Logic.lean")
wait("the server", function() return vim.lsp.buf_is_attached(0, client.id) end)
wait("its lens", function() return #vim.lsp.codelens.get({ bufnr = 0 }) == 1 end)
assert(os.rename("Lean/Logic.lean", "Logic.lean"))
vim.cmd.buffer(lean)
vim.cmd.write()
wait("a finding", function() return #vim.diagnostic.get(problems, { severity = 1 }) == 1 end)
seen.gone = vim.diagnostic.get(problems, { severity = 1 })[1].code
assert(os.rename("Logic.lean", "Lean/Logic.lean"))

seen.servers = #vim.lsp.get_clients()
io.stdout:write(vim.json.encode(seen))
`;

test("in a Lean file, Neovim finds the atlas beside its folder and follows the edits", () => {
  const root = leanProject();
  const folder = linkedAtlas(root);
  // This one comes first, and imports nothing.
  fs.cpSync(join(ROOT, "fixtures/clean"), join(root, "another"), { recursive: true });
  const { hover, case: line, ...seen } = inNeovim(root, IN_LEAN);
  assert.deepEqual(seen, {
    lenses: ["miss: no strategy scores", "selects by_steps · score 4"],
    answers: [false, false, false, false],
    theorem: "square_pos",
    gone: "ATLAS_SOURCE_GONE",
    servers: 1,
  });
  assert.match(hover, /4 × 1 − 3 × 0.*Tags\*\*\s+- `sum_to_n`: .*range/s);
  assert.match(line, /"case_id": "odd_sum"/);
  const text = fs.readFileSync(join(root, "Lean/Sums.lean"), "utf8");
  assert.ok(text.includes(`by\n  ${SCRIPT.replaceAll("\n", "\n  ")}\n`), text);
  const { imports, problems } = readJson(folder, PROBLEMS);
  const names = problems.map((one) => one.lean_source.name);
  assert.deepEqual([names, imports[0].exclude], [["same", "odd_sum", "renamed", "one"], ["two"]]);
  assert.match(String(atlasLsp("--check", folder, "--strict")), /pass: 0 errors/);
});

const ATTACHES = `
local started = {}
vim.lsp.start = function(config) table.insert(started, vim.fs.basename(config.root_dir)) end
for _, file in ipairs({ "Other/Mine.lean", "notes.json", "Lean/Sums.lean" }) do
  vim.cmd.edit(file)
end
assert(vim.wait(60000, function() return #started > 0 end))
io.stdout:write(vim.json.encode(started))
`;

test("Neovim starts no server for a file that no atlas imports", () => {
  const root = leanProject();
  linkedAtlas(root);
  fs.cpSync(join(root, "Lean/Sums.lean"), join(root, "Other/Mine.lean"));
  // Only the last file may start one, and the others have had their turn by then.
  assert.deepEqual(inNeovim(root, ATTACHES), ["atlas"]);
});
