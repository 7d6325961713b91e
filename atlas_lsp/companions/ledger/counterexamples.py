"""Looks for points at which a claim fails. Finding none proves nothing.

A claim may be meant in ordinary arithmetic or in Lean's, but in one of them throughout. So it is
refuted once it has failed in each, and has held only if it is true at every point in one of them.
"""

from itertools import islice

from atlas_lsp.companions.ledger.domains import Carrier, read_domain, two_readings_in
from atlas_lsp.companions.ledger.evaluation import Point, is_rational
from atlas_lsp.companions.ledger.extent import Extent, extent_of
from atlas_lsp.companions.ledger.lean_reading import Unclear
from atlas_lsp.companions.ledger.points import Region, likely_points, points_in, size_of
from atlas_lsp.companions.ledger.results import Search, Word
from atlas_lsp.companions.ledger.solver import Answer, Solver, is_installed
from atlas_lsp.companions.ledger.statements import ClaimStatement, carrier_conflict, read_statement
from atlas_lsp.companions.ledger.syntax import MOST_SYMBOLS, ClaimTerm, NotUnderstood, TooLong, term
from atlas_lsp.companions.ledger.trial import Failure, Trial
from atlas_lsp.text.display import count, listing, quote

_MOST_POINTS = 1_000_000
_MOST_IN_RANGES = 10 * _MOST_POINTS  # Comparisons between variables may leave far fewer.
_LIKELY_POINTS = 2000
_SOLVER_TRIES = 4


def search(statement: str, domain_text: str, *, is_exhaustive: bool) -> Search:
    """Searches a claim. `is_exhaustive` if its receipt says that every point was checked."""
    domain = read_domain(domain_text)
    if conflict := carrier_conflict(statement, domain):
        summary = f"not searched, since {conflict}"
        return Search("not_searched", summary, conflict=("LEMMA_CARRIER_MISMATCH", conflict))
    strange = [Word("domain", one.word, one.place_in(domain_text)) for one in domain.opaque[:1]]
    try:
        read = read_statement(statement, domain)
    except TooLong:
        return Search("not_decided", f"not decided: it has over {MOST_SYMBOLS} symbols")
    except NotUnderstood as error:
        strange.insert(0, Word("statement", error.word, error.start))
    if strange:
        places = " and ".join(word.place for word in strange)
        return Search("not_understood", f"not understood, {places}", strange=tuple(strange))
    carriers = {name: its for name, its in read.domain.carriers.items() if its is not None}
    if Carrier.COMPLEX in carriers.values():
        return Search("not_searched", "not searched, since it is over ℂ")
    region = Region(carriers, read.domain.comparisons)
    with Solver(region) as solver:
        found = _search(read, region, solver, is_exhaustive=is_exhaustive)
    if found.result == "refuted":
        return found._replace(summary=found.summary + two_readings_in(domain_text))
    remark = "; its ∀ leaves out the rest of its domain" if read.is_narrowed else ""
    return found._replace(summary=found.summary + remark)


def _search(
    statement: ClaimStatement, region: Region, solver: Solver, *, is_exhaustive: bool
) -> Search:
    formula = statement.formula
    sample = Trial(region, formula)
    known = sample.among(likely_points(region, [formula, *region.comparisons], _LIKELY_POINTS))
    extent = extent_of(region, known, solver)

    whole = Trial(region, formula)
    # A small region is tried in order even if the claim has failed, so as to give the first point.
    is_small = extent.ranges is not None and size_of(extent.ranges) <= _LIKELY_POINTS
    is_covered = (is_small or not sample.is_refuted) and _try_every_point(whole, extent)
    is_covered = is_covered and not whole.doubt
    trial = whole if is_covered or whole.tried > sample.tried else sample
    trial.first, trial.doubt = sample.first | whole.first, whole.doubt or trial.doubt
    if not is_covered:
        trial.doubt = trial.doubt or sample.doubt
        _ask_solver(trial, solver)

    if not (found := _found_against(statement, trial)):
        found = (
            _held(trial) if is_covered else _unsettled(trial, extent, is_exhaustive=is_exhaustive)
        )
    return found._replace(is_inexhaustible=is_exhaustive and extent.is_infinite)


def _try_every_point(trial: Trial, extent: Extent) -> bool:
    """Tries every point of the region if it is small enough, and tells whether it was."""
    if extent.listed is not None:
        trial.among(extent.listed)
        return True
    if (ranges := extent.ranges) is None:
        return False
    size = size_of(ranges)
    if size > (_MOST_POINTS if trial.region.is_box else _MOST_IN_RANGES):
        return False
    if not size:
        return True
    trial.at(islice(points_in(trial.region, ranges, trial.guarded), _MOST_POINTS + 1))
    return trial.tried <= _MOST_POINTS


def _ask_solver(trial: Trial, solver: Solver) -> None:
    """Asks the solver for a failure in each arithmetic that lacks one, ideally at one point."""
    fails, fails_in_lean = term("not", trial.formula), term("not", trial.in_lean.may_hold)
    is_inside = trial.domain_in_lean.must_hold
    inside = [is_inside] if trial.domain_in_lean.departs else []

    def ask(conditions: list[ClaimTerm], *wanted: Failure) -> Answer:
        offered: list[Point] = []
        while not (trial.is_refuted or all(one in trial.first for one in wanted)):
            if len(offered) == _SOLVER_TRIES:
                return "unknown"
            found = solver.find(*conditions, other_than=offered)
            if found.answer != "yes":
                return "unknown" if offered else found.answer
            offered.append(found.point)
            if is_rational(found.point):
                trial.among([found.point])
            else:
                trial.record(found.point, *wanted)
        return "yes"

    if not trial.in_lean.departs:  # Then a failure in Lean is an ordinary failure too.
        ask([fails_in_lean, *inside], "ordinary", "lean")
    elif ask([fails], "ordinary") != "no":
        ask([fails, fails_in_lean, *inside], "ordinary", "lean")
        if "ordinary" in trial.first:
            ask([fails_in_lean, *inside], "lean")
    if inside and not trial.in_lean.departs:
        ask([fails_in_lean, term("not", is_inside)], "ordinary", "disputed")
    elif inside and "ordinary" in trial.first:
        ask([fails_in_lean, term("not", is_inside)], "disputed")


def _found_against(statement: ClaimStatement, trial: Trial) -> Search | None:
    """The outcome, if the claim failed in ordinary arithmetic and may fail in Lean's too."""
    first, show = trial.first, trial.region.show
    if "ordinary" not in first:
        return None
    if "both" in first:
        where = f" at {show(first['both'])}" if first["both"] else ""
        return Search("refuted", f"refuted{where}{_undeclared(statement, first['both'])}")
    ordinary = first["ordinary"]
    fails = f"at {show(ordinary)} in ordinary arithmetic" if ordinary else "in ordinary arithmetic"
    if "lean" in first:
        remark = _undeclared(statement, ordinary, first["lean"])
        return Search("refuted", f"refuted {fails} and at {show(first['lean'])} in Lean's{remark}")
    if "disputed" in first:
        why = (
            f"it fails at {show(first['disputed'])}, which is in its domain in ordinary "
            "arithmetic, and may not be in Lean's"
        )
        return Search("not_decided", f"not decided: {why}", conflict=("LEMMA_DOMAIN_UNCLEAR", why))
    if "unclear" in first and (unclear := trial.in_lean.unclear):
        summary = (
            f"not decided: it fails {fails}{_undeclared(statement, ordinary)}, and what Lean "
            f"means by {quote(unclear.word)} on {unclear.carrier.symbol} is not known"
        )
        return Search("not_decided", summary, strange=(_word_of(unclear, statement.text),))
    return None


def _word_of(unclear: Unclear, text: str) -> Word:
    """The first place in a statement where something unclear is written, in any spelling."""
    spellings = ["∣", "∤", "|"] if unclear.word == "∣" else [unclear.word]
    word = next(one for one in spellings if one in text)
    return Word("statement", word, text.index(word))


def _undeclared(statement: ClaimStatement, *points: Point) -> str:
    """A remark, if a counterexample is in the domain only because a variable has no carrier."""
    not_whole = {
        variable: None
        for point in points
        for variable, value in zip(statement.domain.carriers, point, strict=True)
        if variable in statement.domain.undeclared
        and (isinstance(value, str) or value.denominator != 1)
    }
    return f" (with no carrier, {listing(not_whole)} may be any real)" if not_whole else ""


def _held(trial: Trial) -> Search:
    if not trial.tried:
        return Search("held", "held at all of its 0 points: its domain is empty")
    points = f"all of its {trial.tried:,} points" if trial.tried > 1 else "its 1 point"
    return Search("held", f"held at {points}{_caveat(trial)}")


def _unsettled(trial: Trial, extent: Extent, *, is_exhaustive: bool) -> Search:
    """The outcome where nothing was found, and not every point was tried."""
    doubt, points = trial.doubt, count(trial.tried, "point")
    if not doubt and extent.ranges is not None:
        doubt = f"its domain is too large to try in full, past {_MOST_POINTS:,} points"
    elif not doubt and is_exhaustive and not extent.is_infinite:
        doubt = "the points of its domain could not be listed"
    if doubt:
        so_far = f"; no counterexample found at {points}" if trial.tried else ""
        return Search("not_decided", f"not decided: {doubt}{so_far}")
    if not is_installed():
        how = f" at {points}, with no solver installed"
    else:
        how = f", at {points} or by the solver" if trial.tried else " by the solver"
    return Search("no_counterexample", f"no counterexample found{how}{_caveat(trial)}")


def _caveat(trial: Trial) -> str:
    """A remark, if a claim that was not refuted has failed in one of the two arithmetics."""
    if failed := trial.counts["ordinary"]:
        return f"; at {count(failed, 'point')} it holds only in Lean's arithmetic"
    if failed := trial.counts["lean"] + trial.counts["disputed"]:
        return f"; at {count(failed, 'point')} it holds only in ordinary arithmetic"
    return ""
