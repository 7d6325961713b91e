"""Decides whether the attempts speak for any edits, and says what each would do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.companions.attempts.suggesting.forecast import FOLDS, out_of_fold, splits_for
from atlas_lsp.companions.attempts.suggesting.guards import Guards
from atlas_lsp.companions.attempts.suggesting.naming import Namer
from atlas_lsp.companions.attempts.suggesting.orders import Orders, gain, is_telling
from atlas_lsp.companions.attempts.suggesting.plan import CardMove, Step
from atlas_lsp.companions.attempts.suggesting.results import (
    EditKind,
    FirstTries,
    SuggestedEdit,
    SuggestResult,
)
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample
from atlas_lsp.companions.attempts.suggesting.search import EditSearch
from atlas_lsp.companions.attempts.table import Attempts
from atlas_lsp.text.display import count, listing, printable, quote

Progress = Callable[[float], None]  # Takes the share that is done. It may raise, to stop the work.

_LEAST_CASES = 40  # Twice as many as a rule must hold for.
_DEVIATIONS = 2.0  # By which a lead out of fold counts as better, and not as luck.
_NOTHING = "Nothing is proposed."
_KINDS: dict[tuple[bool, bool], EditKind] = {
    (False, False): "add_trigger",
    (False, True): "add_negative_trigger",
    (True, False): "remove_trigger",
    (True, True): "remove_negative_trigger",
}


def propose(snapshot: Snapshot, attempts: Attempts, most: int, progress: Progress) -> SuggestResult:
    """At most so many edits, if the search that finds them beats today's atlas out of fold."""
    sample = Sample(snapshot, attempts)
    today = Orders(sample, np.flatnonzero(sample.counted))
    solved = sample.solved[sample.counted]
    solvable, by_card = int(solved.any(1).sum()), solved.sum(0)
    best = int(by_card.argmax()) if len(solved) else None
    single = int(by_card.max(initial=0))

    def first_tries(number: float) -> FirstTries:
        gap = solvable - single
        return FirstTries(round(number), (round(number) - single) / gap if gap else None)

    now = (today.tries() == 1).astype(np.int64)
    result = SuggestResult(
        headline="",
        reason=None,
        case_count=len(solved),
        incomplete_count=sample.incomplete,
        solvable=solvable,
        best_single_id=None if best is None else sample.cards[best],
        best_single_solved=single,
        today=first_tries(int(now.sum())),
        out_of_fold=None,
        in_sample=None,
        folds="files" if sample.by_file else "cases",
        edits=(),
        applied=False,
        trusted=not snapshot.leaks,
        notes=tuple(_notes(sample, attempts)),
    )
    if best is None or len(solved) < _LEAST_CASES or solvable == single:
        return _without_search(result, attempts)

    guards, splits = Guards(sample), splits_for(sample)
    shares_done = iter(np.linspace(0, 1, FOLDS * splits + 2).tolist())

    def search(seen: Flags) -> EditSearch:
        return EditSearch(sample, guards, seen, most, partial(progress, next(shares_done)))

    full, plain = out_of_fold(sample, search)
    # On outcomes that are noise, triggers can still beat a poor atlas, by steering it to the best
    # single card. So they must beat that too, and what moves and removals do without them.
    rivals = splits * now, splits * solved[:, best], plain
    adds = all(is_telling(full - rival, _DEVIATIONS) for rival in rivals)
    steps = []
    if adds or is_telling(plain - splits * now, _DEVIATIONS):
        steps = search(np.ones(len(sample.cases), np.bool_)).plan(adds=adds)
    forecast = first_tries((plain if steps and not adds else full).sum() / splits)
    result = replace(result, out_of_fold=forecast)
    if gain(today.tries(), after := today.after(steps).tries()) <= (0, 0):
        rival = (
            "the best single card" if is_telling(full - splits * now, _DEVIATIONS) else "today's"
        )
        headline = f"{_forecast(result)} Beyond luck, that is no better than {rival}. {_NOTHING}"
        return replace(result, headline=headline, reason="no_better")
    namer = Namer(sample, snapshot.context.table(TAG_RULES).by_id)
    return replace(
        result,
        headline=_forecast(result),
        in_sample=first_tries(int((after == 1).sum())),
        edits=tuple(_edits(today, steps, namer)),
    )


def _without_search(result: SuggestResult, attempts: Attempts) -> SuggestResult:
    if attempts.passed_over and not attempts.named_cards:
        why = "Every row is of a held-out problem, and nobody may tune on those. Attempt open ones."
        return replace(result, headline=f"{why} {_NOTHING}", reason="only_held_out")
    if result.case_count < _LEAST_CASES:
        why = (
            f"There are too few attempts to learn from: {count(result.case_count, 'open case')} "
            f"with a row for each candidate, and {_LEAST_CASES} are needed. Attempt more."
        )
        return replace(result, headline=f"{why} {_NOTHING}", reason="too_few")
    why = "no card solves any case"
    if result.solvable:
        why = f"{quote(result.best_single_id or '')} alone solves every case that any card solves"
    headline = f"There is no gap to close: {why}. Add cards that solve other problems. {_NOTHING}"
    return replace(result, headline=headline, reason="no_gap")


def _forecast(result: SuggestResult) -> str:
    assert result.out_of_fold
    new, old = (
        f"{round(100 * (one.gap_closed or 0))}%" for one in (result.out_of_fold, result.today)
    )
    return (
        f"Out of fold, suggested edits close {new} of the gap between the best single card and the "
        f"best possible, and today's atlas closes {old}."
    )


def _notes(sample: Sample, attempts: Attempts) -> Iterator[str]:
    yield from attempts.notes()
    if attempts.skipped:
        place, cause = attempts.skipped[0].place, attempts.skipped[0].cause
        yield f"Not read: {count(len(attempts.skipped), 'row')}. The first is {place}: {cause}."
    if attempts.named_cards and sample.incomplete:
        yield f"Left out: {count(sample.incomplete, 'open case')} with no row for some candidate."
    if attempts.named_cards and (
        idle := [x for x in sample.cards if x not in attempts.named_cards]
    ):
        yield f"Left out of every order, for lack of any row: {listing(map(quote, idle))}."
    if sample.lacks_rules and any(sample.statements):
        yield (
            f"No rule was sought, as the atlas selects on hand-set tags and has no "
            f"{TAG_RULES.file}. Add that file, and list those tags, to have the statements read."
        )


def _edits(orders: Orders, steps: Sequence[Step], namer: Namer) -> Iterator[SuggestedEdit]:
    """The steps as edits. Between two moves, the triggers are listed by falling gain."""
    left = list(steps)
    while left:
        before = orders.tries()
        triggers = [*takewhile(lambda one: not isinstance(one, CardMove), left)]
        tries = {one: orders.after([one]).tries() for one in triggers or left[:1]}
        step = max(tries, key=lambda one: gain(before, tries[one]))
        yield _edit(orders, step, before, tries[step], namer)
        left.remove(step)
        orders = orders.after([step])


def _edit(orders: Orders, step: Step, old: Numbers, new: Numbers, namer: Namer) -> SuggestedEdit:
    sample, won = orders.sample, (new == 1) & (old != 1)
    card, tag, rule, rival = sample.cards[step.card], None, None, None
    kind: EditKind = "move_card"
    if isinstance(step, CardMove):
        rival = sample.cards[step.before]
        words = f"move before `{rival}`"
    else:
        kind = _KINDS[step.removes, step.is_negative]
        rule = None if isinstance(step.tag, str) else namer.rule(step.tag)
        tag = rule.tag_id if rule else str(step.tag)
        words = f"{kind.removeprefix('add_').replace('_', ' ')} `{tag}`"
        words += f" ({rule.description[0].lower()}{rule.description[1:]})" if rule else ""
    helped = orders.rows[won if won.any() else new < old]
    return SuggestedEdit(
        kind=kind,
        strategy_id=card,
        tag=tag,
        rule=rule,
        before=rival,
        wins=int(won.sum()),
        losses=int(((old == 1) & (new != 1)).sum()),
        tries_saved=gain(old, new)[1],
        example=sample.cases[helped[0]].id if len(helped) else None,
        summary=printable(f"`{card}`: {words}"),
    )
