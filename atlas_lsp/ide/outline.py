"""What is shown beside the text: symbols, inlay hints and code lenses."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.files import CARDS, CASES, KIND_DEFINING, TAG_RULES
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.evidence.seal.standing import MOVED
from atlas_lsp.ide.extensions import CAPTIONS
from atlas_lsp.ide.tag_rules import rule_summary
from atlas_lsp.text.display import count, printable, shorten
from atlas_lsp.text.tree import Span

MOST_HINTED_CASES = 1000


class Symbol(NamedTuple):
    """A record that has an id."""

    category: str
    file: str
    name: str
    detail: str
    span: Span
    name_span: Span


class Note(NamedTuple):
    """A short text that the editor shows at a span: an inlay hint or a code lens."""

    span: Span
    text: str


def _label(text: object) -> str:
    return printable(shorten(text)) if isinstance(text, str) else ""


def _outcome(snapshot: Snapshot, index: int) -> str:
    outcome, case = snapshot.outcomes[index], snapshot.atlas.cases.entries[index]
    if outcome is None:
        return "no score"
    if not outcome.score:
        return "miss"
    shows_tie = bool(outcome.tied_with) and not snapshot.atlas.holds_out(case.problem_id)
    return f"{_label(outcome.strategy)} {outcome.score}{' (tie)' if shows_tie else ''}"


def symbols(snapshot: Snapshot, only_file: str | None = None, query: str = "") -> Iterator[Symbol]:
    """The records whose id holds every word of `query`, in one file or in all."""
    wanted = query.casefold().split()
    for category, kind in KIND_DEFINING.items():
        table = snapshot.context.table(kind)
        if table.document is None or only_file not in (None, kind.file):
            continue
        entry: Entry
        for index, entry in enumerate(table.entries):
            if not entry.id or not all(word in entry.id.casefold() for word in wanted):
                continue
            if kind is CASES:
                detail = _outcome(snapshot, index)
            elif kind in CAPTIONS:
                detail = CAPTIONS[kind](entry)
            else:
                detail = _label(entry.fields.get(kind.caption_key))
            start, name_span = table.document.starts[index], snapshot.place_of(entry.record).span
            end = max(name_span[1], start + len(entry.record.text.rstrip(" \t\r\n,")))
            name = _label(entry.id)
            shown = name if name.strip() else f'"{name}"'
            yield Symbol(category, kind.file, shown, detail, (start, end), name_span)


def inlay_hints(snapshot: Snapshot, file: str, span: Span) -> Iterator[Note]:
    """The outcome beside each case's id, and the score beside each candidate."""
    atlas, document = snapshot.atlas, snapshot.atlas.cases.document
    if file != CASES.file or document is None:
        return
    first = max(0, bisect_right(document.starts, span[0]) - 1)
    last = min(bisect_right(document.starts, span[1]), first + MOST_HINTED_CASES)
    mark = " (untrusted)" if snapshot.leaks else ""
    for index, case in enumerate(atlas.cases.entries[first:last], first):
        if not (evidence := atlas.evidence(case)):
            continue
        outcome = f"→ {_outcome(snapshot, index)}{mark}"
        notes = [Note(snapshot.place_of(case.record).span, outcome)]
        shows_rivals = case.candidates and not atlas.holds_out(case.problem_id)
        scores = dict(atlas.scorer.ranking(evidence)) if shows_rivals else {}
        for position, name in enumerate(case.candidates or ()):
            if name in scores:
                place = snapshot.place_of(case.record, ("candidate_strategy_ids", position))
                notes.append(Note(place.span, str(scores[name])))
        yield from (note for note in notes if span[0] <= note.span[1] <= span[1])


def code_lenses(snapshot: Snapshot, file: str) -> Iterator[Note]:
    """How many cases each card wins, and how each tag rule stands."""
    if file == TAG_RULES.file:
        for tag, rule in snapshot.context.table(TAG_RULES).by_id.items():
            yield Note(snapshot.place_of(rule.record).span, rule_summary(snapshot, tag))
    if file != CARDS.file:
        return
    wins = Counter([outcome and outcome.strategy for _, outcome in snapshot.open_cases()])
    caveat = f" ({wins[None]:,} with no score)" if wins[None] else ""
    noun, moved = "open case" if snapshot.atlas.held_out else "case", _sealed_and_moved(snapshot)
    for name, card in snapshot.atlas.cards.by_id.items():
        if card.readable:
            verb = "stands for" if name == UNKNOWN else "wins"
            text = f"{verb} {count(wins[name], noun)}{caveat}"
            text += f" · {count(moved[name], 'sealed selection')} moved" if moved[name] else ""
            yield Note(snapshot.place_of(card.record).span, text)


def _sealed_and_moved(snapshot: Snapshot) -> Counter[str]:
    """For each card, the sealed cases that it has gained or lost, or wins with another score."""
    departures = snapshot.seal.departures if snapshot.seal else ()
    sealed = {
        row.id: row.fields["selected_strategy_id"] for row, cause in departures if cause == MOVED
    }
    moved: Counter[str] = Counter()
    for case, outcome in snapshot.every_case() if sealed else ():
        if outcome and case.id in sealed:
            moved.update({sealed[case.id], outcome.strategy})
    return moved
