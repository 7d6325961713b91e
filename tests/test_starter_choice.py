"""Which starter an import gives an atlas: the one that is named, or else the one that fits."""

import json

import pytest

import atlas_lsp
from tests.support import CARDS, SHARED, card, cli, needs_shared, write_atlas
from tests.test_starter import STARTER

LISTS = "theorem lists (xs : List Nat) : xs.reverse.length = xs.length := sorry\n"
REALS = "theorem reals (x : ℝ) : 0 ≤ x ^ 2 := sorry\n"
TREES = "inductive Tree | leaf\ntheorem trees (t : Tree) : t = .leaf := sorry\n"
NATS = "theorem nats (n : Nat) : n < 2 ^ n := sorry\n"


@pytest.fixture
def bring(tmp_path):
    def run(files, **flags):
        for name, text in files.items():
            (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "src" / name).write_text(text, encoding="utf-8")
        return atlas_lsp.import_statements(tmp_path / "src", tmp_path / "atlas", **flags)

    return run


def starter_of(atlas):
    (name,) = (
        name
        for name in ("mathematics", "programs")
        if all(
            (atlas / file).read_bytes() == (STARTER / f"{name}_{file}").read_bytes()
            for file in (CARDS, "tag_rules.json")
        )
    )
    return name


FITTING = {
    "a list": (LISTS, "programs"),
    "a real": (REALS, "mathematics"),
    "a bit vector": ("theorem t (x : BitVec w) : x &&& x = x := sorry", "programs"),
    "a map": ("theorem t (m : Std.HashMap α β) : m.isEmpty → m.size = 0 := sorry", "programs"),
    "a type of its own": (TREES, "programs"),
    "numbers without Mathlib": (NATS, "programs"),
    "numbers with Mathlib": (f"import Mathlib\n{NATS}", "mathematics"),
    "a list with Mathlib": (f"import Mathlib\n{LISTS.replace('Nat', 'ℕ')}", "programs"),
    "a list of reals": (LISTS.replace("Nat", "ℝ"), "mathematics"),
    "no sign of either": ("theorem t (p q : Prop) : p ∧ q → q := sorry", "mathematics"),
    "as many of each": (LISTS + REALS, "mathematics"),
    "more of one": (LISTS + REALS + NATS, "programs"),
}


@pytest.mark.parametrize(("text", "name"), FITTING.values(), ids=FITTING)
def test_a_new_atlas_gets_the_starter_that_fits(bring, tmp_path, text, name):
    assert f"for {name}: of " in " ".join(bring({"a.lean": text}).notes)
    assert starter_of(tmp_path / "atlas") == name
    assert atlas_lsp.check(tmp_path / "atlas", strict=True).status == "pass"


def test_held_out_statements_have_a_say_only_if_there_are_no_others(bring, tmp_path):
    held = {"test/a.lean": LISTS + NATS}
    assert "for programs: of 2 statements, 2 had" in " ".join(bring(held, dry_run=True).notes)
    notes = " ".join(bring(held | {"valid/b.lean": REALS}).notes)
    assert "of 1 open statement, 0 had the types of programs and 1 the notation" in notes
    assert starter_of(tmp_path / "atlas") == "mathematics"


def test_a_row_is_held_out_by_its_own_split_in_a_file_that_gets_no_link(tmp_path):
    rows = [(LISTS, "test"), (NATS, "test"), (REALS, "valid")]
    lines = [json.dumps({"formal_statement": text, "split": split}) for text, split in rows]
    (tmp_path / "rows.txt").write_text("\n".join(lines))
    atlas_lsp.import_statements(tmp_path / "rows.txt", tmp_path / "atlas")
    assert starter_of(tmp_path / "atlas") == "mathematics"


def test_a_large_import_is_judged_by_a_sample_of_its_files(bring):
    files = {
        f"{file}.lean": "".join(
            f"theorem t{file}_{n} : [{file}] ++ [{n}] ≠ [] := sorry\n" for n in range(100)
        )
        for file in range(22)
    }
    assert "of 2,000 sampled statements, 2,000 had" in " ".join(bring(files, dry_run=True).notes)


@pytest.mark.parametrize(("text", "name"), [(REALS, "programs"), (LISTS, "mathematics")])
def test_the_flag_overrules_the_statements(tmp_path, text, name):
    (tmp_path / "a.lean").write_text(text, encoding="utf-8")
    done = cli("import", tmp_path / "a.lean", "--into", tmp_path / "atlas", "--starter", name)
    assert f"the cards and tag rules for {name}.\n" in done.stdout
    assert starter_of(tmp_path / "atlas") == name


@pytest.mark.parametrize(
    ("removed", "cause"),
    [((), "cards"), ((CARDS,), "tag rules"), ((CARDS, "tag_rules.json"), "problems")],
)
def test_the_flag_is_refused_for_an_atlas_that_is_not_new(bring, tmp_path, removed, cause):
    bring({"a.lean": LISTS})
    for name in removed:
        (tmp_path / "atlas" / name).unlink()
    before = {path: path.read_bytes() for path in (tmp_path / "atlas").iterdir()}
    with pytest.raises(atlas_lsp.AtlasError, match=f"is for a new atlas, .* has {cause} of its"):
        bring({"b.lean": REALS}, starter="programs")
    assert before == {path: path.read_bytes() for path in (tmp_path / "atlas").iterdir()}


def test_an_unknown_starter_is_refused(bring):
    with pytest.raises(atlas_lsp.AtlasError, match='name "mathematics" or "programs"'):
        bring({"a.lean": LISTS}, starter="../programs")


def test_an_atlas_with_cards_and_no_rules_gets_the_rules_that_fit(bring, tmp_path):
    folder = write_atlas(tmp_path / "atlas", [card("mine", ["lists"])], [], [])
    cards = (folder / CARDS).read_bytes()
    assert "the starter's rules for programs: of 1 " in " ".join(bring({"a.lean": LISTS}).notes)
    tags = {one["tag_id"] for one in json.loads((folder / "tag_rules.json").read_bytes())["tags"]}
    assert "bit_vectors" in tags and (folder / CARDS).read_bytes() == cards


@needs_shared
@pytest.mark.parametrize("source", ["minif2f-valid.jsonl", "putnam"])
def test_competitions_get_mathematics(tmp_path, source):
    atlas_lsp.import_statements(SHARED / "real/lean" / source, tmp_path)
    assert starter_of(tmp_path) == "mathematics"
