"""Incremental equals fresh on disk: with every kind of file, with links, and with settings."""

import json
import os
import random
import re
import shutil

import pytest

from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from atlas_lsp.workspace.paths import key_of
from tests.support import (
    CARDS,
    FIXTURES,
    PROBLEMS,
    TOKEN,
    card,
    case,
    cli,
    edit_json,
    problem,
    write_atlas,
)
from tests.support.bundle import MANIFEST, copies, write_bundle
from tests.support.lean import SUM, rule, usual_rules
from tests.support.memory import everything_in

SEAL = "atlas_seal.json"
SNIPPETS = [*'{}[]",x', "", "", TOKEN, "HERON", '"proof_body": 1, ', "../", "strategy_cards.json"]
WORDS = ['"induct"', '"parity"', '"nat"', '"Nat"', '"p"', '"copied/tool.py"', f'"{CARDS}"', '""']
WORDS += ['"test"', '"dev"']
SETTINGS = ["", 'ignore = ["ATLAS_UNUSED"]', "strict = true", 'policy = "tokens"', "strict ="]
SETTINGS += ['forbidden_keys = ["title"]', "max_miss_rate = 0\nmax_tie_rate = 0"]


def policy(token):
    return json.dumps({"classes": [{"terms": [{"token": token}]}]})


def write_seal(folder, root):
    """An atlas with errors cannot be sealed, so the seal is of a sound one with the same ids."""
    sound = write_atlas(
        root / "sound",
        [card("induct", ["nat"]), card("parity", ["even"])],
        [problem("q", formal_statement=SUM + " + 0", split="test")],
        [case("d", "q")],
    )
    assert cli("seal", sound, "--split", "test").returncode == 0
    (sound / SEAL).rename(folder / SEAL)
    shutil.rmtree(sound)


def write_project(root):
    """An atlas with every companion, in which the cards and a copy's folder are links."""
    copied = copies()
    copied["strategy_cards.json"]["note"] = TOKEN
    ledger = json.loads((FIXTURES / "ledger/lemma_claims.json").read_text(encoding="utf-8"))
    cited = [{"claim_id": ledger["claims"][0]["claim_id"], "target_domain": "n"}]
    problems = [problem(formal_statement=SUM), problem("r", [], [], split="dev")]
    problems.append(problem("q", formal_statement=SUM + " + 0", split="test"))
    folder = write_bundle(
        root / "atlas",
        copied,
        cards=[card("induct", ["nat"], lemma_refs=cited), card("parity", ["even"], title="HERON")],
        cases=[case(score=4, candidate_strategy_ids=["induct"]), case("d", "q"), case("e", "r")],
        lemma_claims=ledger,
        problems=problems,
        tag_rules={"tags": [*usual_rules(), rule("never", {"not": {"tag": "nat"}})]},
    )
    edit_json(folder / PROBLEMS, lambda own: own.update(held_out_splits=["test"]))
    write_seal(folder, root)
    (folder / CARDS).rename(root / "cards.json")
    (root / "other_cards.json").write_text(json.dumps({"strategies": [card("other", ["sum"])]}))
    (root / "hop.json").symlink_to("cards.json")
    (folder / CARDS).symlink_to("../hop.json")
    (folder / "copied").rename(folder / "vendored")
    (folder / "copied").symlink_to("vendored")
    (root / "tokens").write_text(policy("HERON"))
    (root / "away").mkdir()
    (root / "away/private_state_forbidden_classes.json").write_text(policy("induct"))
    return folder


def change_something(root, original, chance):
    """Gives the path that a file watcher would name, and whether only its stamp changed."""
    draw, is_same = chance.random(), False
    if draw < 0.06:
        path = chance.choice([root, root / "atlas"]) / "atlas-lsp.toml"
        path.write_text(chance.choice(SETTINGS)) if not path.exists() else path.unlink()
    elif draw < 0.1:
        path, away = root / "core", root / "away"
        path.rename(away) if path.exists() else away.rename(path)
    elif draw < 0.15:
        (path := root / "hop.json").unlink()
        path.symlink_to(chance.choice(["cards.json", "cards.json", "other_cards.json", "nothing"]))
    else:
        path = root / "atlas" / MANIFEST if draw < 0.35 else chance.choice(sorted(original))
        text, draw = original[path], chance.random()
        if draw < 0.35:
            start = chance.randrange(len(text))
            text = text[:start] + chance.choice(SNIPPETS) + text[start + chance.choice([0, 1]) :]
        elif draw < 0.7 and (strings := list(re.finditer(r'"[^"]*"(?!:)', text))):
            old = chance.choice(strings)
            new = chance.choice([*WORDS, old[0][:-2] + '"'])
            text = text[: old.start()] + new + text[old.end() :]
        is_same = draw <= 0.95 and path.exists() and path.read_text(encoding="utf-8") == text
        # A new file, since two writes in one tick of the clock can leave the same stamp.
        draft = path.with_name("draft")
        draft.write_text(text, encoding="utf-8")
        path.unlink(missing_ok=True)  # A rename over a file makes ext4 flush it, which is slow.
        draft.rename(path)
        if draw > 0.95:
            path.unlink()
    return path, is_same


def outcome(examined):
    return str(examined.failure) if examined.failure else everything_in(examined.snapshot)


@pytest.mark.parametrize("seed", range(8))
def test_any_change_on_disk_equals_a_fresh_analysis_and_is_among_the_inputs(tmp_path, seed):
    chance, disk = random.Random(seed), Disk()
    folder = os.path.realpath(write_project(tmp_path))
    original = {
        path: path.read_text(encoding="utf-8")
        for path in sorted(tmp_path.rglob("*"))
        if path.is_file() and not path.is_symlink() and path.parent.name not in ("away", "copied")
    }
    before, changes = examine(folder, disk, {}), 0
    was = outcome(before)
    for _ in range(100):
        path, is_same = change_something(tmp_path, original, chance)
        disk.forget(os.path.realpath(path))
        after = examine(folder, disk, {}, before.snapshot)
        now = outcome(after)
        assert now == (was if is_same else outcome(examine(folder, Disk(), {})))
        assert outcome(before) == was, "a snapshot changed after it was made"
        assert after.inputs.changed() == []
        if now != was:
            changes += 1
            assert before.inputs.include({key_of(path)}) and before.inputs.changed()
        before, was = after, now
    assert changes > 10
