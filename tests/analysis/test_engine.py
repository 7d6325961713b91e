"""Rules that say nothing about caching, written in each way that an author might try."""

import copy
import random
import time
from collections import Counter

import pytest

import atlas_lsp
from atlas_lsp.atlas.files import CARDS as CARDS_KIND
from atlas_lsp.atlas.files import PROBLEMS as PROBLEMS_KIND
from atlas_lsp.engine import cases, checks, findings
from atlas_lsp.engine.findings import Detail, Finding, Later, OfCase, Rule
from atlas_lsp.engine.queries import query
from atlas_lsp.engine.tag_usage import tags_of_problems
from atlas_lsp.evidence.splits.open_view import OpenView, atlas_check
from tests.support import CASES, PROBLEMS, atlas_texts, card, case, problem
from tests.support.memory import everything_in, snapshot_of


@pytest.fixture
def rule():
    """A rule for one test, whose checks are taken back afterwards."""
    registries = checks.ATLAS_CHECKS, cases.CASE_CHECKS, cases.SCORE_CHECKS
    sizes = list(map(len, registries))
    yield Rule("TRIAL", "A trial.", why="", example="", cure="")
    del findings.RULES["TRIAL"]
    for registry, size in zip(registries, sizes, strict=True):
        del registry[size:]


def from_outcomes(rule):
    @checks.unrestricted_check
    def check(context):
        wins = Counter(outcome.strategy for outcome in context.outcomes if outcome)
        for one in context.cards.entries:
            yield Finding(rule, one.record, (), f"wins {wins[one.id]}")


def from_tag_usage(rule):
    @checks.file_check(CARDS_KIND)
    def check(context, cards):
        for one in cards.entries:
            silent = sorted(one.strategy.triggers - tags_of_problems(context))
            yield Finding(rule, one.record, (), Later(lambda tags: Detail(str(tags)), (silent,)))


def from_a_closure_over_another_file(rule):
    @checks.unrestricted_check
    def check(context):
        uses = Counter(one.problem_id for one in context.cases.entries)

        def of_problem(one):
            yield Finding(rule, one.record, (), f"used {uses[one.id]} times")

        return checks.check_entries(context, PROBLEMS_KIND, of_problem)


def from_a_query_of_raw_json(rule):
    @query
    def notes(context):
        return tuple(one.fields.get("note") for one in context.problems.entries)

    @checks.unrestricted_check
    def check(context):
        yield Finding(rule, CASES, (), repr(notes(context)))


def from_the_selected_card(rule):
    @checks.score_check
    def check(view):
        selected = view.card(view.outcome.strategy)
        yield Finding(rule, view.case.record, (), repr(selected and selected.fields))


def from_the_open_view(rule):
    @atlas_check
    def check(view):
        yield Finding(rule, CASES, (), repr([(one.id, outcome) for one, outcome in view.cases]))


def from_all_that_a_case_shows(rule):
    def explain(view, _):
        others = [view.breakdown(name) for name in "abc"], view.outcome
        return Detail(repr((view.problem.fields, view.ranking(), others, view.without_fragments())))

    @checks.score_check
    def check(view):
        yield Finding(rule, view.case.record, (), OfCase(explain))
        yield Finding(rule, view.case.record, ("case_id",), explain(view, None))


def random_parts(chance):
    def some(pool):
        return chance.sample(pool, chance.randint(1, 2))

    tags, terms, names = ["nat", "sum", "even"], ["if", "iff", "mod"], ["a", "b", "c"]
    lists = [{}, {"candidate_strategy_ids": some(names)}]
    return [
        [
            card(n, some(tags), some(tags), some(terms), title=str(chance.random()))
            for n in some(names)
        ],
        [problem(name, some(tags), some(terms), note=chance.choice([1, True])) for name in "pq"],
        [case(name, chance.choice("pq"), **chance.choice(lists)) for name in "xyz"],
    ]


# Each check of the whole atlas is rerun by itself, so they can share one series of edits. The
# checks of a case are rerun together, so one could hide that another goes stale.
@pytest.mark.parametrize(
    "ways",
    [
        [
            from_outcomes,
            from_tag_usage,
            from_a_closure_over_another_file,
            from_a_query_of_raw_json,
            from_the_open_view,
            from_the_selected_card,
        ],
        [from_all_that_a_case_shows],
    ],
)
def test_a_rule_across_files_never_goes_stale(rule, ways):
    rules = [copy.copy(rule) for _ in ways]
    for declare, its_rule in zip(ways, rules, strict=True):
        its_rule.code = declare.__name__
        declare(its_rule)
    chance = random.Random(1)
    parts, snapshot = random_parts(chance), None
    for _ in range(150):
        file, index = chance.randrange(3), chance.randrange(2)
        parts[file][index : index + 1] = random_parts(chance)[file][index : index + 1]
        snapshot = snapshot_of(atlas_texts(*parts), snapshot)
        assert everything_in(snapshot) == everything_in(snapshot_of(atlas_texts(*parts)))
    assert all(snapshot.counts[one] for one in rules)


def test_a_check_runs_again_only_when_what_it_read_has_changed(rule):
    runs = []
    checks.unrestricted_check(lambda context: runs.append(tags_of_problems(context)) or ())
    texts = atlas_texts()
    snapshot = snapshot_of(texts)
    for file, old, new in (CASES, '"c"', '"d"'), (PROBLEMS, "range", "r"), (PROBLEMS, "sum", "x"):
        texts[file] = texts[file].replace(old, new)
        snapshot = snapshot_of(texts, snapshot)
    assert runs == [{"nat", "sum"}, {"nat", "x"}]


def test_a_new_rule_that_lists_all_it_can_reach_names_nothing_held_out(rule):
    @atlas_check
    def check(view):
        cases = [one.id for one, _ in view.cases]
        yield Finding(rule, CASES, (), f"cases {cases}, problems {[p.id for p in view.problems]}")
        public = [name for name in vars(OpenView) if not name.startswith("_")]
        yield Finding(rule, CASES, (), repr([shown(getattr(view, name)) for name in public]))

    def shown(value):
        if isinstance(value, list | tuple):
            return list(map(shown, value))
        return getattr(value, "fields", None) or getattr(value, "text", None) or value

    problems = [problem("open"), problem("secret", ["secret_tag"], split="test")]
    whole = {"held_out_splits": ["test"], "problems": problems}
    snapshot = snapshot_of(atlas_texts(None, whole, [case("c", "open"), case("secret", "secret")]))
    listed, everything = (one.detail for one in snapshot.findings_of(lambda other: other is rule))
    assert listed == "cases ['c'], problems ['open']"
    assert "'open'" in everything and "secret" not in everything


def test_a_read_after_the_check_has_ended_is_refused(rule):
    @checks.unrestricted_check
    def check(context):
        yield Finding(rule, CASES, (), Later(lambda: Detail(str(context.cards.by_id)), ()))

    with pytest.raises(RuntimeError, match="after its check ended"):
        everything_in(snapshot_of(atlas_texts()))


SLOW_RULE = """
from atlas_lsp.engine import checks
from atlas_lsp.engine.context import Question
from atlas_lsp.engine.findings import RULES, Finding
from tests.support.slow import shout

@checks.unrestricted_check
def slow(context):
    for case in context.cases.entries:
        if answer := context.answer(Question(shout, (case.id,), "FAILED")):
            yield Finding(RULES["ATLAS_SCHEMA"], case.record, (), answer)
"""


def test_the_library_waits_for_slow_answers(rule, atlas):
    exec(SLOW_RULE, {})  # noqa: S102
    assert "C" in [one.message for one in atlas_lsp.check(atlas()).findings]


def test_the_server_solves_each_slow_question_once_and_in_the_background(atlas, launch):
    path = atlas(cases=[case("one"), case("two")]) / CASES
    client = launch(SLOW_RULE).initialize()
    client.open(path)
    assert client.diagnostics(path) == []
    client.diagnostics(path, lambda found: len(found) == 2)
    client.replace(path, '"two"', '"three"')
    found = client.diagnostics(path, lambda found: len(found) == 2)
    assert [one["message"] for one in found] == ["ONE", "THREE"]
    assert client.stderr().split() == ["solved", "one", "solved", "two", "solved", "three"]
    client.replace(path, '"three"', '"two"')
    assert [one["message"] for one in client.diagnostics(path)] == ["ONE", "TWO"]
    assert client.stderr().count("two") == 1


@pytest.mark.parametrize(("name", "before"), [("endless", []), ("fatal", ["FAILED"])])
def test_a_question_that_never_ends_or_kills_its_worker_holds_up_no_other(
    atlas, launch, name, before
):
    path = atlas(cases=[case(name)]) / CASES
    client = launch(SLOW_RULE).initialize()
    client.open(path)
    client.diagnostics(path, lambda found: [one["message"] for one in found] == before)
    for _ in range(3000):
        if name in client.stderr():
            break
        time.sleep(0.02)
    client.replace(path, f'"{name}"', '"next"')
    client.diagnostics(path, lambda found: [one["message"] for one in found] == ["NEXT"])
    assert client.stderr().split() == ["solved", name, "solved", "next"]
