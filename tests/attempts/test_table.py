"""Tables of attempts, as provers, data frames and spreadsheets write them."""

import json

import pytest

import atlas_lsp
from atlas_lsp.companions.attempts.scripts import script_digest
from atlas_lsp.companions.attempts.table import open_attempts
from atlas_lsp.evidence.seal.format import statement_digest
from atlas_lsp.workspace.load import Workspace
from tests.support import CARDS, PROBLEMS, TOKEN, cli, edit_json
from tests.support.attempted import HELD_OUT, OPEN, as_csv, row, small_atlas, table_of, write_table
from tests.support.lean import rows

HEADER = "problem_id,strategy_id,solved,cost\n"


@pytest.fixture
def folder(tmp_path):
    return small_atlas(tmp_path / "atlas")


def evaluated(folder, content, name="table"):
    path = folder.parent / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return atlas_lsp.evaluate(folder, attempts=path)


def figures(result):
    return result.splits[0].attempts


CSV, LINES = as_csv(OPEN), rows(*OPEN)
FORMS = {
    "a list": json.dumps(OPEN, indent=1),
    "two lists": json.dumps(OPEN[:4]) + json.dumps(OPEN[4:]),
    "objects of many lines": "\n".join(json.dumps(one, indent=1) for one in OPEN),
    "lines joined with no break": rows(*OPEN[:4]).rstrip() + rows(*OPEN[4:]).rstrip(),
    "blank lines": "\n" + LINES.replace("\n", "\r\n\r\n"),
    "capital keys": LINES.replace("solved", "Solved"),
    "numbers": LINES.replace("true", "1").replace("false", "0.0"),
    "another order of rows": rows(*reversed(OPEN)),
    "CSV": CSV,
    "TSV": CSV.replace(",", "\t"),
    "a spreadsheet": "\ufeff" + CSV.replace("True", "TRUE").replace("\n", "\r\n") + ",,,\r\n",
    "a German one": CSV.replace(",", ";").replace("True", "WAHR").replace("False", "FALSCH"),
    "UTF-16": CSV.replace(",", "\t").encode("utf-16"),
    "an index column": "".join(f"{n or ''},{one}\n" for n, one in enumerate(CSV.splitlines())),
    "spaces after commas": CSV.replace(",", ", "),
    "yes and no": CSV.replace("True", "Yes").replace("False", " no "),
    "a repeated header": as_csv(OPEN[:4]) + "\ufeff" + as_csv(OPEN[4:]),
    "a title": "Attempts,,,\n,,,\n" + CSV,
    "Excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "decimal commas": CSV.replace(",", ";").replace("0\n", "0,000\n"),
    "R's write.table": '"problem_id" "strategy_id" "solved" "cost"\n'
    + "".join(f'"{n}" {one.replace(",", " ")}\n' for n, one in enumerate(CSV.split()[1:], 1)),
    "another header": as_csv(OPEN[:4]) + as_csv([dict(reversed(r.items())) for r in OPEN[4:]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same(folder, form):
    assert evaluated(folder, FORMS[form]) == evaluated(folder, LINES)


def test_costs_that_are_no_numbers_and_unequal_budgets_are_named(folder):
    result = evaluated(folder, rows(*(one | {"cost": "3 s", "budget": 9} for one in OPEN)))
    assert "15 rows with no cost" in result.notes[-1] and "budgets" not in str(result.notes)
    table = [one | {"budget": 20000 if one["strategy_id"] == "auto" else 500} for one in OPEN]
    assert "different budgets, from 500 to 20,000" in evaluated(folder, rows(*table)).notes[-1]


def test_a_table_of_withheld_rows_alone_blames_no_card(folder):
    assert evaluated(folder, rows(*HELD_OUT)).notes[-1].startswith("No row of the table is of a")


def test_several_files_are_one_table_and_each_counts_once(folder, tmp_path):
    one, other = write_table(tmp_path / "a", OPEN[:5]), write_table(tmp_path / "b", OPEN[5:])
    assert atlas_lsp.evaluate(folder, attempts=[one, other, one]) == evaluated(folder, LINES)


def test_any_sample_solves_and_all_of_them_cost(folder):
    once = figures(evaluated(folder, LINES))
    twice = figures(evaluated(folder, LINES * 2))
    assert (twice.solved_by_try, twice.cost.atlas) == (once.solved_by_try, 2 * once.cost.atlas)
    assert not (once.unequal_samples or twice.unequal_samples)
    more = [row("hard", "tidy", True), row("hard", "tidy", False)]
    found = figures(evaluated(folder, rows(*OPEN, *more)))
    assert found.solvable == once.solvable + 1 and found.unequal_samples
    assert [one.samples for one in found.strategies] == [5, 7, 5]
    assert "unequal numbers" in cli("evaluate", folder, "--attempts", folder / "../table").stdout


@pytest.mark.parametrize(
    "fields", [{"status": "not_run"}, {"solved": None}, {"solved": "NA"}, {"solved": float("nan")}]
)
def test_a_pair_that_was_not_run_leaves_its_case_incomplete(folder, fields):
    table = [OPEN[0] | fields, *OPEN[1:]]
    result = evaluated(folder, rows(*table))
    assert (result.not_run_attempts, figures(result).case_count) == (1, 4)
    assert figures(result).incomplete_count == 1
    assert figures(evaluated(folder, rows(*table, OPEN[0]))) == figures(evaluated(folder, LINES))


def test_a_card_with_no_row_is_left_out_and_named(folder):
    result = evaluated(folder, rows(*(one for one in OPEN if one["strategy_id"] != "induct")))
    assert result.cards_without_attempts == ("induct",) and '"induct"' in " ".join(result.notes)
    assert (figures(result).case_count, figures(result).solved_by_try) == (5, (2, 3))
    for form in "text", "svg":
        done = cli("evaluate", folder, "--attempts", folder / "../table", "--format", form)
        assert "1 untried card" in done.stdout.splitlines()[0]


def test_the_digests_are_the_seals_and_an_edit_makes_rows_stale(folder):
    atlas = Workspace().to_score(str(folder)).snapshot.atlas
    scripts = {name: script_digest(card) for name, card in atlas.cards.by_id.items()}
    statements = {name: statement_digest(one) for name, one in atlas.problems.by_id.items()}
    atlas_lsp.seal(folder)
    seal = json.loads((folder / "atlas_seal.json").read_bytes())
    cards = {one["strategy_id"]: one for one in seal["cards"]}
    assert scripts["tidy"] == cards["tidy"]["script_digest"]
    assert scripts["auto"] == cards["auto"]["tactics_digest"]
    assert {one["statement_digest"] for one in seal["cases"]} == {statements["t"], statements["u"]}

    table = rows(
        *(
            one
            | {"script_digest": scripts[one["strategy_id"]]}
            | {"statement_digest": statements[one["problem_id"]]}
            for one in OPEN
        )
    )

    def counts():
        result = evaluated(folder, table)
        return result.stale_attempts, figures(result).case_count

    assert counts() == (0, 5)
    edit_json(folder / PROBLEMS, lambda data: data["problems"][0].update(formal_statement="1 = 2"))
    assert counts() == (3, 4)
    edit_json(folder / CARDS, lambda data: data["strategies"][1].update(lean_script="simp"))
    assert counts() == (7, 0)


def test_unknown_ids_are_counted_and_the_near_one_is_named(folder):
    strangers = [row("Nat.hard", "tidy", True), row("a", "inducts", True), row(TOKEN, "tidy", True)]
    result = evaluated(folder, rows(*OPEN, *strangers))
    assert result.unmatched_attempts == 3 and figures(result) == figures(evaluated(folder, LINES))
    notes = " ".join(result.notes)
    assert 'did you mean "hard"' in notes and 'did you mean "induct"' in notes
    assert TOKEN not in notes


@pytest.mark.parametrize(
    "table",
    [
        LINES + '{"problem_id": "hard", "strategy_id": "tidy", "solved": tr',
        (LINES + '{"problem_id": "α').encode()[:-1],
        CSV + "hard,tidy,t",
        CSV + '"hard","ti',
    ],
    ids=range(4),
)
def test_a_last_line_that_is_cut_short_costs_only_itself(folder, table):
    result = evaluated(folder, table)
    assert figures(result) == figures(evaluated(folder, LINES, "whole"))
    assert result.skipped_attempts == 1 and "cut short" in result.skipped[0].cause
    done = cli("evaluate", folder, "--attempts", folder / "../table")
    assert done.returncode == 0 and "Run the attempts again" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (rows(row("hard", "tidy", "maybe")), "no boolean"),
        (rows(row("hard", "tidy", [True])), "no boolean"),
        (rows(row("hard", "tidy", 2)), "no boolean"),
        (rows(row("hard", "tidy", True, status="failed")), "status says otherwise"),
        (rows(row(["hard"], "tidy", True)), "lacks a problem_id"),
        ("7\n", "not a JSON object"),
        ("<<<<<<< HEAD\n", "not JSON"),
        ("[" * 100_000 + "\n", "not JSON"),
    ],
    ids=range(8),
)
def test_a_bad_row_is_named_and_not_used(folder, line, cause):
    result = evaluated(folder, rows(OPEN[0]) + line + rows(*OPEN[1:]))
    (skipped,) = result.skipped
    assert skipped.place.endswith("table:2") and cause in skipped.cause
    assert figures(result) == figures(evaluated(folder, LINES))


def test_a_cell_may_have_line_breaks_and_a_stray_quote_is_named(folder):
    table = HEADER.replace("cost", "log") + 'a,tidy,1,"one\ntwo"\n"b,tidy,1,\nc,tidy,1,\n'
    result = evaluated(folder, table)
    (skipped,) = result.skipped
    assert skipped.place.endswith(":4") and "lines up to 5 are lost" in skipped.cause
    assert figures(result).case_count == 1


@pytest.mark.parametrize("cost", [None, "dear", -1, 1e308, True, [1]])
def test_costs_are_given_only_if_every_row_has_one(folder, cost):
    result = evaluated(folder, rows(OPEN[0] | {"cost": cost}, *OPEN[1:]))
    assert figures(result).cost is None and figures(result).case_count == 5
    assert "1 row with no cost" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "problem_id,strategy_id,ok\na,tidy,1\n", 'no solved column. Its columns are "p'),
        ("t.jsonl", '{"problem_id": "a", "strategy_id": "tidy"}\n', "no solved column"),
        ("t.csv", f"problem_id,{TOKEN}\n", '"problem_id", "[withheld]"'),
        ("t.jsonl", rows({TOKEN: 1}), '"[withheld]"'),
        ("t.csv", "a,tidy,true\n", "no problem_id, strategy_id or solved column"),
        ("t.csv", HEADER + "x,tidy,true,1\n", "Write the atlas's ids"),
        ("t.csv", HEADER + "a,x,true,1\n", "whose strategy_id the atlas does not have"),
        ("t.csv", HEADER + "a,tidy,done,1\n", "t.csv:2: its solved is no boolean"),
        ("t.csv", HEADER, "there is no row"),
        ("t.jsonl", "", "there is no row"),
        ("t.json", json.dumps(OPEN)[:-9], "is cut short"),
        ("t.parquet", "PAR1", "export it as JSON Lines or CSV"),
        ("t.csv", "version https://git-lfs.github.com/spec/v1\n", "LFS"),
        ("t.bin", "\0\1\2\r\3", "no problem_id"),
        ("absent.csv", None, "no such file"),
        ("atlas", None, "is a directory"),
    ],
    ids=range(16),
)
def test_a_file_that_is_no_table_gets_a_cause_and_a_cure(folder, name, content, cause):
    if content is not None:
        (folder.parent / name).write_text(content, encoding="utf-8")
    done = cli("evaluate", "atlas", "--attempts", name, cwd=folder.parent)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_the_open_attempts_have_no_held_out_row_even_under_a_seal(folder, tmp_path):
    atlas_lsp.seal(folder)
    table = [*OPEN, *table_of(t="auto"), row("u", "nobody", "maybe")]
    context = Workspace().to_score(str(folder)).snapshot.context
    found = open_attempts(context, [str(write_table(tmp_path / "table", table))])
    assert sorted(found.solved) == ["a", "b", "c", "hard", "m"] and not found.unmatched
    assert found.solved["b"] == {"induct": False, "tidy": True, "auto": True}
