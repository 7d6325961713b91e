"""A Lean project with an atlas that is linked to it."""

import json
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

import atlas_lsp
from tests.support import CASES, PROBLEMS, cli, short

BASIC = """\
import Mathlib

/-- Gauss. -/
theorem gauss (n : ℕ) : 2 * ∑ i ∈ Finset.range (n + 1), i = n * (n + 1) := by sorry

theorem cube (n : ℤ) (h : 0 ≤ n) : 6 ∣ n ^ 3 - n := by
  sorry
"""
SQUARES = """\
variable (a b : ℝ)

theorem squares : 2 * a * b ≤ a ^ 2 + b ^ 2 := sorry
"""
USUAL = {"Lean/Basic.lean": BASIC, "Lean/Squares.lean": SQUARES}


class Project:
    def __init__(self, root):
        self.root, self.atlas = root, root / "atlas"

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            # A new file, since two writes in one tick of the clock can leave the same stamp.
            (draft := self.root / "draft").write_bytes(
                text if type(text) is bytes else text.encode()
            )
            draft.replace(path)
        return self

    def replace(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        return self.write({name: text.replace(old, new, 1)})

    def move(self, old, new):
        os.renames(self.root / old, self.root / new)

    def run(self, *words):
        return cli(*words, cwd=self.root)

    def imports(self, *words, status=0):
        done = self.run("import", *words, "--into", "atlas", "--format", "json")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status == 2 else json.loads(done.stdout)

    def findings(self):
        found = atlas_lsp.check(self.atlas).findings
        return [
            one for one in found if one.severity in ("error", "warning") or "SOURCE" in one.code
        ]

    def codes(self):
        return sorted(short(one.code).removeprefix("SOURCE_") for one in self.findings())

    def fix(self, *flags):
        return self.run("--check", "atlas", "--fix", *flags)

    def top(self):
        return json.loads((self.atlas / PROBLEMS).read_bytes())

    def problems(self):
        return {one["problem_id"]: one for one in self.top()["problems"]}

    def cases(self):
        return {
            one["case_id"]: one for one in json.loads((self.atlas / CASES).read_bytes())["cases"]
        }

    def links(self):
        return {name: tuple(one["lean_source"].values()) for name, one in self.problems().items()}

    def stored(self):
        return {path.name: path.read_bytes() for path in self.atlas.iterdir()}

    def save(self, client, edit):
        """Makes a workspace edit on disk."""
        for uri, edits in edit["changes"].items():
            path = Path(unquote(urlsplit(uri).path))
            self.write({path: client.edited(client.text(path), edits)})
            client.changed_on_disk(path)
