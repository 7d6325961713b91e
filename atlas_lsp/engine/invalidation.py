"""Finds the cases whose `CaseView` an edit to a card, a problem or a tag rule can have changed."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from atlas_lsp.atlas.entries import Case, problem_of
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Strategy, match_kind

# If more cards than this were moved or reworded, checking every case again is as quick as finding
# the affected ones.
_FEW = 8
_TAGS, _TERMS = attrgetter("tags"), attrgetter("terms")
_NOTHING = Strategy("", frozenset(), frozenset(), "")


def cases_reached(old: Atlas, new: Atlas) -> Iterator[int]:
    """The indexes in `new` of the cases that must be checked again. Some may come twice."""
    if old.held_out != new.held_out or (len(old.scorer.ids) > 1) != (len(new.scorer.ids) > 1):
        yield from range(len(new.cases.entries))
        return
    if old.problems is not new.problems:
        yield from _through_problems(old, new)
    if old.cards is not new.cards:
        yield from _through_cards(old, new)
    if (old.tagging and old.tagging.vocabulary) is not (new.tagging and new.tagging.vocabulary):
        yield from _through_rules(old, new)


def _through_rules(old: Atlas, new: Atlas) -> Sequence[int]:
    before, after, cases = old.tagging, new.tagging, new.cases.entries
    if not (before and after and before.problems is after.problems):
        return range(len(cases))
    if not after.vocabulary.judges_as(before.vocabulary):
        return range(len(cases))
    changes = zip(after.problems.entries, before.derived, after.derived, strict=True)
    touched = {problem.id for problem, was, now in changes if was is not now}
    return _cases_of(touched, new)


def _cases_of(problems: set[str | None], atlas: Atlas) -> list[int]:
    return atlas.cases.places_of(problem_of, problems)


def _through_problems(old: Atlas, new: Atlas) -> list[int]:
    before, after = old.problems, new.problems
    splice = after.splice
    was = [problem.id for problem in before.entries[splice.start : splice.old_end]]
    now = [problem.id for problem in after.entries[splice.start : splice.new_end]]
    touched = {*was, *now}
    if was == now and before.knows_every_id == after.knows_every_id:
        return _cases_of(touched, new)
    # The suggestion for an unknown id depends on all the known ids.
    return _cases_of(touched | (new.cases.index(problem_of).keys() - after.by_id.keys()), new)


def _through_cards(old: Atlas, new: Atlas) -> Sequence[int]:
    before, after = old.cards.by_id, new.cards.by_id
    moved = _moved(
        [name for name in before if name in after], [name for name in after if name in before]
    )
    if len(moved) > _FEW:
        return range(len(new.cases.entries))

    tags: set[str] = set()
    expansions: list[tuple[Strategy, Strategy]] = []
    reworded: list[Strategy] = []
    renewed: set[str] = set()  # Cards that came, went, moved, broke or were mended.
    for name in before.keys() | after.keys():
        was, now = before.get(name), after.get(name)
        if was and name in moved:  # Order breaks ties, so treat a move as removal and addition.
            tags |= was.strategy.triggers | was.strategy.negatives
            expansions.append((was.strategy, _NOTHING))
            was = None
        if was is now:
            continue
        if was and now and was.expansion != now.expansion:  # A message quotes it as it is written.
            reworded += [was.strategy, now.strategy]
        if not (was and now) or was.readable != now.readable:
            renewed.add(name)
        one, other = (card.strategy if card else _NOTHING for card in (was, now))
        tags |= (one.triggers ^ other.triggers) | (one.negatives ^ other.negatives)
        if (one.expansion, one.humps) != (other.expansion, other.humps):
            expansions.append((one, other))

    terms = _terms_affected(new, expansions) | _fragments_of(new, reworded)
    problems, cases = new.problems, new.cases
    places = problems.places_of(_TAGS, tags) + problems.places_of(_TERMS, terms)
    reached = _cases_of({problems.entries[place].id for place in places}, new)
    reached += cases.places_of(_TERMS, terms)
    if renewed or (old.cards.knows_every_id, old.cards.all_readable) != (
        new.cards.knows_every_id,
        new.cards.all_readable,
    ):
        steady = after.keys() - renewed
        reached += cases.places_of(_candidates, cases.index(_candidates).keys() - steady)
    return reached


def _candidates(case: Case) -> Sequence[str | None]:
    """A case's keys in the index of candidates. The key None means that all cards compete."""
    return (None,) if case.candidates is None else case.candidates


def _moved(before: list[str], after: list[str]) -> list[str]:
    """The names that moved between two orders. If one block moved, the list is minimal."""
    differing = [index for index, name in enumerate(before) if name != after[index]]
    if not differing:
        return []
    was, now = (names[differing[0] : differing[-1] + 1] for names in (before, after))
    cut = was.index(now[0])
    return min(was[:cut], was[cut:], key=len) if was[cut:] + was[:cut] == now else was


def _terms_affected(atlas: Atlas, expansions: list[tuple[Strategy, Strategy]]) -> set[str]:
    """The query terms whose matches differ between the old and the new expansion of some card."""
    if not expansions:
        return set()
    terms = _every_term(atlas)
    if len(expansions) > _FEW:
        return terms
    return {
        term
        for term in terms
        if any(match_kind(term, was) != match_kind(term, now) for was, now in expansions)
    }


def _fragments_of(atlas: Atlas, strategies: list[Strategy]) -> set[str]:
    """The query terms that match one of these cards only inside a word."""
    if len(strategies) > 2 * _FEW:
        return _every_term(atlas)
    terms = _every_term(atlas) if strategies else ()
    return {term for one in strategies for term in terms if match_kind(term, one) == "fragment"}


def _every_term(atlas: Atlas) -> set[str]:
    return {*filter(None, atlas.problems.index(_TERMS)), *filter(None, atlas.cases.index(_TERMS))}
