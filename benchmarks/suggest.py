"""Times `suggest` on a real table beside a cross-validated random forest, and on a larger one."""

import csv
import json
import re
import shutil
import time

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GroupKFold, cross_val_predict

import atlas_lsp
from atlas_lsp.lean.patterns import answers_to
from atlas_lsp.lean.statement import read_statement
from benchmarks.compare import Row, report, take_turns, timed_target
from benchmarks.measure import COMMANDS, ROOT, run

SOURCE = ROOT.parent / "shared/real/lean-core"
LEAST_GAP_CLOSED = 0.37
COPIES = 10


def imported(folder, copies):
    """The real theorems and their rows. In each copy they have other names, and one more binder."""
    (folder / "Lean").mkdir(parents=True)
    shutil.copyfile(SOURCE / "cards.json", folder / "strategy_atlas.json")
    (folder / "tag_rules.json").write_text('{"tags": []}', encoding="utf-8")
    header, *rows = (SOURCE / "attempts.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    for file in (SOURCE / "statements").iterdir():
        text = file.read_text(encoding="utf-8")
        each = (
            re.sub(r"(?m)^theorem (\S+)", rf"theorem C{n}.\1 (_ : C{n})", text)
            for n in range(1, copies)
        )
        (folder / "Lean" / file.name).write_text("\n".join([text, *each]), encoding="utf-8")
    copied = (re.sub('^"?', rf"\g<0>C{n}.", row, count=1) for n in range(1, copies) for row in rows)
    (folder / "attempts.csv").write_text("".join([header, *rows, *copied]), encoding="utf-8")
    atlas_lsp.import_statements(folder / "Lean", into=folder)
    return folder


def suggesting(side, folder, problems):
    """The seconds, and the gap closed."""
    table = folder / "attempts.csv"
    done = run(COMMANDS[side], "suggest", folder, "--attempts", table, "--format", "json")
    result = json.loads(done.output)
    assert result["case_count"] == problems and result["edits"]
    return done.seconds, result["out_of_fold"]["gap_closed"]


def tokens_in(text):
    statement = read_statement(text)
    found = {f"conclusion {statement.conclusion}"}
    for place, codes in ("binders", statement.in_binders), ("goal", statement.in_goal):
        for code in codes:
            for part in answers_to(code):
                found |= {f"{place} {part.strip('.')}", f"statement {part.strip('.')}"}
    return dict.fromkeys(found, 1)


def forest(folder):
    """The seconds to cross-validate on one core, with the features at hand, and the gap closed."""
    problems = json.loads((folder / "problem_features.json").read_bytes())["problems"]
    with open(folder / "attempts.csv", encoding="utf-8") as file:
        outcomes = {one["problem_id"]: {} for one in problems}
        for row in csv.DictReader(file):
            outcomes[row["problem_id"]][row["strategy_id"]] = row["solved"] == "true"
    solved = DictVectorizer(sparse=False).fit_transform(outcomes.values())
    tokens = (tokens_in(one["formal_statement"]) for one in problems)
    features = DictVectorizer(dtype=np.float32, sparse=False).fit_transform(tokens)
    files = [one["lean_source"]["path"] for one in problems]
    model = RandomForestRegressor(200, max_features="sqrt", min_samples_leaf=2, random_state=0)
    began = time.perf_counter()
    first = cross_val_predict(model, features, solved, groups=files, cv=GroupKFold(5)).argmax(1)
    seconds, single = time.perf_counter() - began, solved.sum(0).max()
    won = solved[np.arange(len(first)), first].sum() - single
    return seconds, won / (solved.any(1).sum() - single)


def main(scratch):
    """Prints the table, and returns whether every target was met."""
    if not SOURCE.is_dir():
        print("The real table is not beside this checkout, so nothing was measured.")
        return True
    real, larger = imported(scratch / "real", 1), imported(scratch / "larger", COPIES)
    size, closed = len(atlas_lsp.score(real).scored_cases), {}

    def sample(side):
        seconds, closed[side] = suggesting(side, real, size)
        return {"real": seconds, "larger": suggesting(side, larger, COPIES * size)[0]}

    def peer():
        seconds, closed["forest"] = forest(real)
        return seconds

    figures = take_turns(sample, 1, peer)
    beside_forest = timed_target("the forest", figures["baseline"]["ours"], 3)
    beside_real = timed_target("the real table", figures["real"]["ours"], 12)
    is_quick = report(
        [
            Row(f"`suggest`, {size:,} problems", figures["real"], beside_forest),
            Row(f"`suggest`, {COPIES * size:,} problems", figures["larger"], beside_real),
        ]
    )
    print(
        f"\nGap closed out of fold: {closed['ours']:.0%}, and by the forest {closed['forest']:.0%}."
    )
    return is_quick and closed["ours"] >= LEAST_GAP_CLOSED
