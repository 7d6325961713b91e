"""Advice on the cards as a whole, drawn from the cases that are not held out."""

from collections import Counter
from collections.abc import Iterator

from atlas_lsp.atlas.files import CASES
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.engine.findings import Detail, Finding, Rule, Severity
from atlas_lsp.engine.suggestions import card_links
from atlas_lsp.evidence.splits.open_cases import beaten_by, rates_of
from atlas_lsp.evidence.splits.open_view import OpenView, atlas_check
from atlas_lsp.text.display import count, listing, percent, quote

_RIVALS_SHOWN = 4

NEVER_WINS = Rule(
    "ATLAS_CARD_NEVER_WINS",
    "A card wins no case.",
    why="Other cards beat it wherever it applies, or it never applies. A card that nothing "
    "triggers is reported only once there are as many cases as cards.",
    example="A narrow card with one trigger, beside a broad card that has that trigger and more.",
    cure="Give it a trigger that its rivals lack, give them a negative trigger, or merge "
    "the cards.",
    severity=Severity.hint,
)
RATE_EXCEEDED = Rule(
    "ATLAS_RATE_EXCEEDED",
    "More of the cases are misses or ties than max_miss_rate or max_tie_rate allows.",
    why="Those settings keep a tuned atlas from slipping back. Held-out cases are not counted.",
    example="max_tie_rate = 0.1, when 42 of 244 cases are ties.",
    cure="Run `atlas-lsp stats`, which shows the cards that tie and the problems that miss.",
)


@atlas_check
def never_winning(view: OpenView) -> Iterator[Finding]:
    """Reports each card that wins no open case, with the cards that win in its place."""
    # Read before the early return, since the engine drops the result of a query that no check asked
    # for, and this one is slow to rebuild.
    selected, scorer = view.selections, view.scorer
    if not view.all_cases_readable:
        return
    winning = set(selected)
    if None in winning or not (losers := set(scorer.ids) - winning):
        return
    losers -= view.unlisted_cards
    tags = view.tags
    triggered = [name for name in losers if scorer.strategy(name).triggers & tags]
    beaten = beaten_by(scorer, view.contests, triggered) if triggered else {}
    noun = "open case" if view.holds_some_out else "case"
    for name, card in view.cards.by_id.items():
        winners = beaten.get(name, Counter())
        if name in losers and card.readable and (winners or len(selected) >= len(scorer.ids)):
            rivals = [rival for rival, _ in winners.most_common(_RIVALS_SHOWN)]
            message = f"Card {quote(name)} wins no {noun}: {_why_it_loses(winners)}."
            yield Finding(NEVER_WINS, card.record, (), Detail(message, card_links(*rivals)))


def _why_it_loses(winners: Counter[str]) -> str:
    """Why a card wins nothing, as a clause, given what is selected where its triggers match."""
    if not winners:
        return "none of its triggers matches"
    rivals = [f"{quote(name)} ({n:,})" for name, n in winners.most_common() if name != UNKNOWN]
    loss = f"it loses to {listing(rivals, _RIVALS_SHOWN)}"
    where = f"in the {count(winners.total(), 'case')} where a trigger matches"
    return f"{where}, {loss if rivals else 'its negative triggers outweigh that'}"


@atlas_check
def rates(view: OpenView) -> Iterator[Finding]:
    """Reports a rate of misses or of ties that is above its setting."""
    settings = view.settings
    if settings.max_miss_rate is None and settings.max_tie_rate is None:
        return
    cases, misses, ties = rates_of(view.outcomes)
    for setting, limit, number, noun in [
        ("max_miss_rate", settings.max_miss_rate, misses, "misses"),
        ("max_tie_rate", settings.max_tie_rate, ties, "ties"),
    ]:
        if limit is not None and number and number / cases > limit and view.cases_envelope:
            message = (
                f"The rate of {noun} is {percent(number, cases)} ({number:,} of {cases:,}), and "
                f"{setting} is {limit:g}. `atlas-lsp stats` shows what to look at first."
            )
            path = (CASES.list_key,)
            yield Finding(RATE_EXCEEDED, view.cases_envelope, path, message, on_key=True)
