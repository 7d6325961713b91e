"""What `import` makes of files as benchmarks and data sets really have them."""

import csv
import io
import json
import unicodedata
import zipfile

import pytest

from tests.support import card, write_atlas
from tests.support.lean import column, rows, rule

THEOREM = 'theorem t (n : ℕ) (h : n ∈ [1, 2]) :\n  f "a;b" n ≠ 0 := by heron'
STATEMENT = '(n : ℕ) (h : n ∈ [1, 2]) : f "a;b" n ≠ 0'


def table(delimiter, *records):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows(records)
    return written.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", table(",", ["name", "formal_statement"], ["t", THEOREM])),
        (
            "a.csv",
            "\ufeff" + table(";", ["Title"], [], ["Name", "Formal_Statement"], ["t", THEOREM]),
        ),
        ("a.tsv", table("\t", ["", "formal_statement"], ["0", THEOREM], ["", ""])),
        ("a.json", json.dumps({"formal_statement": THEOREM}, indent=2)),
        ("a.json", json.dumps({"data": [{"formal_statement": THEOREM}]}, indent=2)),
        ("only/rows.jsonl", rows({"formal_statement": THEOREM})),
        ("a.lean", unicodedata.normalize("NFD", THEOREM)),
    ],
)
def test_each_format_gives_the_same_problem(run, tmp_path, name, text):
    assert run({name: text}).returncode == 0
    assert column(tmp_path, "formal_statement") == {"t": STATEMENT}


def test_other_columns_are_listed_once_and_can_be_mapped(run, tmp_path):
    records = [{"full_name": f"A.{n}", "id": n, "statement": f"lemma t : p {n}"} for n in "ab"]
    source = {"a.json": "\n".join(json.dumps(one, indent=2) for one in records)}
    done = run(source)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1
    assert '"full_name", "id", "statement"' in done.stderr and "--column" in done.stderr
    flags = "--column", "formal_statement=statement", "--column"
    assert "no ful_name column" in run(source, *flags, "name=ful_name").stderr
    assert run(source, *flags, "name=full_name").returncode == 0
    assert column(tmp_path, "formal_statement") == {"A.a": ": p a", "A.b": ": p b"}


def test_columns_with_capitals_are_listed_as_written_and_can_be_mapped(run, tmp_path):
    source = {"a.json": json.dumps([{"theoremName": "a", "theoremStatement": THEOREM}], indent=2)}
    assert '"theoremName", "theoremStatement"' in run(source).stderr
    run(source, "--column", "formal_statement=theoremStatement", "--column", "name=theoremName")
    assert column(tmp_path, "formal_statement") == {"a": STATEMENT}


def test_every_list_of_an_object_is_read(run, tmp_path):
    lists = {"valid": ["a"], "train": ["b", "c"]}
    whole = {
        key: [{"formal_statement": f"lemma {n} : p {n}"} for n in own] for key, own in lists.items()
    }
    run({"a.json": json.dumps(whole)})
    assert column(tmp_path, "split") == {"a": "valid", "b": "train", "c": "train"}


def test_an_archive_is_to_be_unpacked(run):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("a.lean", THEOREM)
    done = run({"a.zip": data.getvalue()})
    assert done.returncode == 2 and "unpack it" in done.stderr


def test_a_linked_folder_is_read_once_and_a_data_file_is_named(run, tmp_path):
    for folder in "src", "far":
        (tmp_path / folder).mkdir()
    for link, target in ("src/linked", "far"), ("far/loop", "src"), ("src/up", "."):
        (tmp_path / link).symlink_to(tmp_path / target)
    sources = {"src/a.lean": THEOREM, "far/b.lean": "lemma b : p := h", "src/more.jsonl": "{}"}
    done = run(sources | {"src/lake-manifest.json": "{}"}, named=["src"])
    assert set(column(tmp_path, "split")) == {"t", "b"} and "merged" not in done.stdout
    assert "Not read: src/more.jsonl." in done.stdout and "1 file not read" in done.stdout


def test_what_is_no_statement_is_skipped_with_its_cause(run, tmp_path):
    causes = {
        **dict.fromkeys(["None", "N/A", "nan", "theorem t : None := sorry"], "placeholder"),
        "Show that the sum of two even numbers is even": "no Lean statement",
        "Solve x + 1 = 2.": "no Lean statement",
        "Let $x = 1$ be given": "no Lean statement",
        "Let x = 3. Compute x + 1": "no Lean statement",
        "Error: timeout": "no Lean statement",
        "证明：n ≥ 0": "no Lean token",
        "(n : ???) : n = n": "a ? where",
        "(n : ℕ) : n &lt; n + 1": "an escape",
        "see above": "no Lean statement",
        "(n : â„•) : n = n": "no Lean token",
        "theorem t (a : Î±) : a = a := sorry": "no Lean token",
        "(n : ?) : n = n": "a ? where",
    }
    fine = ["True", "Irrational (√2)", "(is of : List ℕ) : is[0]? = of.head?", 's = "â„• ? the is"']
    records = [{"id": n, "formal_statement": text} for n, text in enumerate([*causes, *fine])]
    done = run({"a.jsonl": rows(*records)})
    assert done.returncode == 1 and list(column(tmp_path, "formal_statement").values()) == fine
    for line, cause in zip(done.stdout.splitlines(), causes.values(), strict=False):
        assert "skipped" in line and cause in line


def test_problems_under_another_keyword_are_counted_and_can_be_taken(run, tmp_path):
    text = "theorem a : p := sorry\ninstance b : Group G := sorry\nexample : q := by sorry"
    source = {"Ex1.lean": f"{text}\nexample : r := trivial"}
    said = run(source).stdout
    assert "1 example and 1 instance with `sorry`" in said and "--keyword example" in said
    run(source, "--keyword", "instance", "--keyword", "example")
    assert list(column(tmp_path, "split")) == ["a", "b", "Ex1", "Ex1#2"]


@pytest.mark.parametrize(
    ("one", "other", "problems"),
    [
        ("def spec n := n = 1", "def spec n := n = 2", 2),
        ("def k := 1\ndef spec n := n = k", "def k := 2\ndef spec n := n = k", 2),
        ("import A.Spec", "import B.Spec", 2),
        ("open A", "open B", 2),
        ("def spec n := n = 1", "import Mathlib\ndef idle := 2\ndef spec n :=\n  n = 1", 1),
    ],
)
def test_twins_merge_only_if_their_names_mean_the_same(run, tmp_path, one, other, problems):
    sources = {
        "s/a.lean": f"{one}\ntheorem ok (n : ℕ) : spec n := h",
        "s/b.lean": f"{other}\ntheorem ok (m : ℕ) : (spec m) := h",
    }
    said = run(sources).stdout
    assert len(column(tmp_path, "split")) == problems
    assert ('"ok" at s/b.lean' in said) == ("1 merged" in said) == (problems == 1)
    assert f"{problems} unchanged" in run(sources).stdout


def test_an_import_after_which_most_problems_miss_says_what_to_do(run, tmp_path):
    rules = {"tags": [rule("real", {"contains": "ℝ"}), rule("never")]}
    write_atlas(tmp_path / "atlas", [card("a", ["real"])], [], [], tag_rules=rules)
    assert "miss" not in run({"a.lean": "lemma a (x : ℝ) : x = x := h"}).stdout
    assert "Most of the new problems miss" in run({"b.lean": THEOREM}).stdout
