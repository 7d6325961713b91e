"""Incremental equals fresh while Lean files are edited, moved and deleted."""

import os
import random
import re

import pytest

from atlas_lsp.importing import statements
from atlas_lsp.text.file import File
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from atlas_lsp.workspace.paths import key_of
from tests.support import PROBLEMS
from tests.support.linked import BASIC, SQUARES
from tests.support.memory import everything_in

FILES = [f"Lean/{name}.lean" for name in ("Basic", "Squares", "Sub/A", "Sub/B", "Test/C", "Test/D")]
TEXTS = [BASIC, SQUARES, BASIC + SQUARES, "theorem t : 1 < 2 := sorry\n", ""]
PIECES = ["", "", "x", "(", "1", " ", "/-", "\n<<<<<<< a\n", "\nnamespace N\n", "\n-- c\n", '"']


def mutated(text, chance):
    at = chance.choice([0, *(found.start() for found in re.finditer(r"\b", text))])
    return text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 1]) :]


def change_something(project, buffers, chance):
    """Gives the paths that a file watcher or an editor would name."""
    present = [name for name in FILES if (project.root / name).exists()]
    name, draw = chance.choice(present or FILES), chance.random()
    if draw < 0.15 or not present:
        project.write({(name := chance.choice(FILES)): chance.choice(TEXTS)})
    elif draw < 0.3:
        project.move(name, other := chance.choice(FILES))
        return [name, other]
    elif draw < 0.4:
        (project.root / name).unlink()
    elif draw < 0.6:
        project.write({name: mutated((project.root / name).read_text(encoding="utf-8"), chance)})
    elif draw < 0.75:
        key = key_of(project.root / (name := chance.choice(FILES)))
        if not buffers.pop(key, None):
            buffers[key] = File(mutated(chance.choice(TEXTS), chance))
    elif draw < 0.85:
        name, old = f"atlas/{PROBLEMS}", chance.choice(["Basic", "cube", "≤", "squares", "Sub"])
        text = (project.root / name).read_text(encoding="utf-8")
        project.write({name: text.replace(old, chance.choice(["A", "gauss"]), 1)})
    else:
        words = chance.choice(["--check --fix --unsafe-fixes", "import --into atlas --prune"])
        project.run(*words.split())
        return [f"atlas/{name}" for name in project.stored()]
    return [name]


def outcome(examined):
    snapshot = examined.snapshot
    echoes = {name: [one.span for one in snapshot.shown_in(name)] for name in snapshot.sources}
    return re.sub(r" at 0x\w+", "", repr(everything_in(snapshot))), echoes


@pytest.mark.parametrize("seed", range(5))
def test_any_change_to_the_sources_equals_a_fresh_analysis_and_is_among_the_inputs(project, seed):
    chance, disk, buffers = random.Random(seed), Disk(), {}
    folder = os.path.realpath(project.atlas)
    before, codes = examine(folder, disk, {}), set()
    was = outcome(before)
    for _ in range(60):
        paths = change_something(project, buffers, chance)
        after = examine(folder, disk, dict(buffers), before.snapshot)
        now = outcome(after)
        assert now == outcome(examine(folder, Disk(), buffers))
        assert outcome(before) == was, "a snapshot changed after it was made"
        assert after.inputs.changed() == []
        if now != was:
            assert before.inputs.include({key_of(project.root / path) for path in paths})
        codes |= {rule.code for rule in after.snapshot.counts if "SOURCE" in rule.code}
        before, was = after, now
    assert len(codes) >= 4


def test_an_edit_reads_only_its_own_file_again(project, monkeypatch):
    folder, disk, read = os.path.realpath(project.atlas), Disk(), []
    before, real = examine(folder, disk, {}), statements.LeanFile
    monkeypatch.setattr(
        statements, "LeanFile", lambda *given: read.append(given[0]) or real(*given)
    )
    project.replace("Lean/Squares.lean", "2 * a", "3 * a")
    project.replace(f"atlas/{PROBLEMS}", "6 ∣", "3 ∣")
    examine(folder, disk, {}, before.snapshot)
    assert read == [SQUARES.replace("2 * a", "3 * a")]
