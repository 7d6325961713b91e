// Small atlases for the tests to open, and look-ups in their files.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { atlasLsp, BIN, edit, ROOT, scratch } from "./support.mjs";

export const [CASES, PROBLEMS] = ["hypothesis_cases.json", "problem_features.json"];
export const [CARDS, RULES] = ["strategy_atlas.json", "tag_rules.json"];

export const readJson = (folder, name) => JSON.parse(fs.readFileSync(join(folder, name), "utf8"));

export function staleAtlas() {
  const folder = scratch("my atlas");
  fs.cpSync(join(ROOT, "fixtures/clean"), folder, { recursive: true });
  edit(join(folder, CASES), '"score": 10', '"score": 12');
  return folder;
}

/** Cards and rules of the tests' own, so that they hold whatever becomes of the starter. */
export function emptyLeanAtlas(folder) {
  const [card] = readJson(join(ROOT, "fixtures/clean"), CARDS).strategies;
  const cards = { a_last_resort: "hand_set", by_steps: "sum_to_n", both_ways: "iff_goal" };
  const lists = {
    [CARDS]: {
      strategies: Object.entries(cards).map(([strategy_id, tag]) => ({
        ...card,
        strategy_id,
        trigger_features: [tag],
        negative_triggers: ["hopeless"],
      })),
    },
    [RULES]: {
      tags: [
        { tag_id: "finite_sum", when: { contains: "∑" } },
        { tag_id: "sum_to_n", when: { all: [{ tag: "finite_sum" }, { contains: "range" }] } },
        { tag_id: "iff_goal", when: { goal_is: "↔" } },
        { tag_id: "hand_set" },
        { tag_id: "hopeless" },
      ],
    },
    [PROBLEMS]: { problems: [] },
    [CASES]: { cases: [] },
  };
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, list] of Object.entries(lists))
    fs.writeFileSync(join(folder, name), JSON.stringify(list, null, 2));
  return folder;
}

/** The line and column of the first `text` in a file. */
export function placeOf(path, text) {
  const lines = fs.readFileSync(path, "utf8").split("\n");
  const index = lines.findIndex((line) => line.includes(text));
  assert.notEqual(index, -1, `${path} lacks ${text}`);
  return [index + 1, lines[index].indexOf(text) + 1];
}

/** A server in the workspace's environment, which notes its process id each time it starts. */
export function workspaceServer(folder) {
  const [program, ids] = [join(folder, ".venv/bin/atlas-lsp"), join(folder, ".venv/started")];
  fs.mkdirSync(dirname(program), { recursive: true });
  const script = `#!/bin/sh\n[ "$1" = --stdio ] && echo $$ >> "${ids}"\nexec "${BIN}/atlas-lsp" "$@"\n`;
  fs.writeFileSync(program, script, { mode: 0o755 });
  return () => (fs.existsSync(ids) ? fs.readFileSync(ids, "utf8").trim().split("\n") : []);
}

/** `emptyLeanAtlas` with the example theorems imported, and every selection declared. */
export function leanAtlas() {
  const folder = emptyLeanAtlas(scratch("lean atlas"));
  atlasLsp("import", join(ROOT, "fixtures/lean"), "--into", folder);
  atlasLsp("declare", folder);
  return folder;
}

export const SUMS = `import Mathlib

/-- The sum of the first odd numbers. -/
theorem odd_sum (n : ℕ) : ∑ i ∈ Finset.range n, (2 * i + 1) = n ^ 2 := by
  sorry

theorem square_pos (x : ℝ) (h : 0 < x) : 0 < x ^ 2 := by positivity
`;
export const SCRIPT = "induction n with\n| zero => simp\n| succ n ih => grind";

/** A folder with `Lean/`, and no atlas yet. */
export function leanProject() {
  const root = scratch("project");
  fs.mkdirSync(join(root, "Lean"), { recursive: true });
  fs.writeFileSync(join(root, "Lean/Sums.lean"), SUMS);
  fs.writeFileSync(join(root, "Lean/Logic.lean"), "theorem same (p : Prop) : p ↔ p := Iff.rfl\n");
  return root;
}

/** Gives a `leanProject` its `atlas/`, in which `odd_sum` selects `by_steps` and its `SCRIPT`. */
export function linkedAtlas(root) {
  const folder = emptyLeanAtlas(join(root, "atlas"));
  edit(join(folder, CARDS), '"by_steps",', `"by_steps", "lean_script": ${JSON.stringify(SCRIPT)},`);
  atlasLsp("import", join(root, "Lean"), "--into", folder);
  atlasLsp("declare", folder);
  return folder;
}

/** A copy of the example atlas, which passes and has one tie. */
export function cleanAtlas(folder = scratch("example")) {
  fs.cpSync(join(ROOT, "fixtures/clean"), folder, { recursive: true });
  return folder;
}
