"""Writes the few sentences that the metrics report opens with: a run's main results.

Each term of art is explained here, since this is where a reader first meets it.
"""

from statistics import median
from typing import NamedTuple

from atlas_lsp.companions.metrics.logs import WILD_TYPE
from atlas_lsp.companions.metrics.results import Join, MetricsResult, Theorem
from atlas_lsp.companions.metrics.wording import number, share
from atlas_lsp.text.display import count

_MATCH = "A match is a case whose selected card lists the kind of tactic that opened the proof."
_WILD_TYPE = "The wild type is the search as it is, with no intervention such as a blocked tactic."
_K = (
    "K is log₁₀ of a blind search's attempts over this one's: 0 is no saving, and 1 is tenfold.\n"
    "The blind search draws at random by candidate tactic, or by family of tactics."
)
_WITHHELD = "A held-out theorem is in no figure here, unless a whole seal covers its case."


class Point(NamedTuple):
    """A result in a sentence, and lines that qualify it or say what its words mean."""

    result: str
    notes: list[str]


def answer(report: MetricsResult) -> list[Point]:
    """The main results, the atlas's first. With several providers, each has its own."""
    by_provider: dict[str | None, list[Theorem]] = {}
    for theorem in report.theorems:
        by_provider.setdefault(theorem.provider, []).append(theorem)
    points = _explained([(join.provider, _first_moves(join)) for join in report.joins], _MATCH)
    first_solved = len(points)
    for measure, meaning in (_solved, _WILD_TYPE), (_saving, _K):
        points += _explained([(name, measure(its)) for name, its in by_provider.items()], meaning)
    withheld = f"Withheld: {count(report.withheld_theorems, 'theorem')}."
    if report.withheld_theorems and report.theorems:
        points[first_solved].notes.append(f"{withheld} {_WITHHELD}")
    elif report.withheld_theorems:
        points.append(Point(withheld, [_WITHHELD]))
    return points


def _explained(points: list[tuple[str | None, Point]], meaning: str) -> list[Point]:
    """Heads each point with its provider, and adds the `meaning` of their term to the first."""
    return [
        Point(
            f"{provider}: {result}" if provider else result,
            notes if index else [*meaning.splitlines(), *notes],
        )
        for index, (provider, (result, notes)) in enumerate(points)
    ]


def _first_moves(join: Join) -> Point:
    notes = [] if join.trusted else ["Untrusted: the atlas leaks."]
    cases, matches, best = join.overall.cases, join.overall.hits, join.best_single_card
    if not cases:
        return Point("No case could be compared with a proof, so none is a match.", notes)
    versus = "more than" if matches > best.hits else "fewer than"
    versus = "as many as" if matches == best.hits else versus
    if best.strategy_id:
        notes.append(
            f"Always choosing {best.strategy_id}, the best single card, "
            f"would match {share(best.hits, cases)}."
        )
    if left_out := len(join.unmatched_cases) + join.test_cases_left_out:
        notes.append(f"Not counted: {count(left_out, 'other case')}, for the reasons below.")
    share_of_cases = f"{matches:,} of {count(cases, 'case')} ({matches / cases:.0%})"
    result = f"The first move matched in {share_of_cases}"
    return Point(f"{result}, {versus} with the best single card.", notes)


def _solved(theorems: list[Theorem]) -> Point:
    wild: list[bool | None] = []
    others: list[bool | None] = []
    for theorem in theorems:
        for name, variant in theorem.variants.items():
            (wild if name == WILD_TYPE else others).append(variant.solved)
    notes = []
    if others:
        searches = count(len(others), "search", "searches")
        notes.append(f"With an intervention, {others.count(True):,} of {searches} found a proof.")
    if unknown := (wild + others).count(None):
        notes.append(f"The outcome of {count(unknown, 'search', 'searches')} is not recorded.")
    if not any(solved is not None for solved in wild):
        return Point("The logs do not say what the wild type solved.", notes)
    solved = f"{wild.count(True):,} of {count(len(wild), 'theorem')}"
    return Point(f"The wild type solved {solved}.", notes)


def _saving(theorems: list[Theorem]) -> Point:
    wild = [one.variants[WILD_TYPE] for one in theorems if WILD_TYPE in one.variants]
    whole = [one.k_search_efficiency for one in wild if one.k_search_efficiency.valid]
    # By family, since that needs no trace.
    values = [model.K for one in whole if (model := one.null_models.blind_uniform_family)]
    if not values:
        return Point("The logs give no K for a whole proof by the wild type.", [])
    k = median(values)
    return Point(
        f"A blind search would need {number(10**k)} times the attempts: K is {number(k)}.",
        [f"This is the wild type's median K by family, over {count(len(values), 'theorem')}."],
    )
