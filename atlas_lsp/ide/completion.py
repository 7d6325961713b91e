"""Where a completion goes, and what it must add to leave valid JSON."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.ide.completion_items import Offer, Slot, offers
from atlas_lsp.text.caret import Caret, caret_in
from atlas_lsp.text.document import Document
from atlas_lsp.text.edits import Edit, apply
from atlas_lsp.text.lines import LINE_BREAK
from atlas_lsp.text.tree import Span

MOST_OFFERS = 300
_NEXT = re.compile(r"\s*+(.?)")
_CLOSERS = ("]", "],", "}", "},", "]}", "]},")


class Completions(NamedTuple):
    """The offers at an offset, and how to insert one so that the JSON is valid.

    Each replaces `span`, and is followed by `suffix`. `comma_at` is where a comma is missing before
    it. If `incomplete`, the editor must ask again as the user types.
    """

    offers: list[Offer]
    span: Span
    quoted: bool
    suffix: str
    comma_at: int | None
    newline: str
    incomplete: bool


def complete(snapshot: Snapshot, file: str, offset: int) -> Completions | None:
    """The completions at an offset of a file. None where there is no schema or no slot."""
    document = snapshot.documents.get(file)
    if document is None or not document.kind.has_schema or document.kind.is_frozen:
        return None
    record, inner = document.record_at(max(0, offset - 1))
    inner += offset > 0
    caret = caret_in(record, inner)
    if (
        not caret.path
        and not caret.is_key
        and (caret.comma_at is not None or not record.is_envelope)
    ):
        return None
    base = offset - inner
    span = base + caret.start, base + caret.end
    comma_at = (
        None if caret.comma_at is None else document.absolute(record, (caret.comma_at,) * 2)[1]
    )
    following = _NEXT.match(document.text, span[1])
    after = following[1] if following else ""
    has_colon = caret.is_key and after == ":"

    suffix, repaired = _repair(document, caret, span, comma_at, after)
    path = caret.path if record.is_envelope else (document.kind.list_key, *caret.path)
    holder, _ = repaired.record_at(span[0] + (comma_at is not None))
    slot = Slot(
        document.kind,
        path,
        caret.is_key,
        has_colon,
        holder.value,
        _siblings(holder.value, caret, envelope=record.is_envelope),
    )
    # An offer is inserted as it stands, so one that would have to be masked is left out.
    policy = snapshot.settings.policy
    clean = (o for o in offers(snapshot, slot) if not policy.find(o.text or o.label))
    every = clean if snapshot.leaks else offers(snapshot, slot)
    found, incomplete = _shortlist(every, caret.typed.casefold())
    newline = LINE_BREAK.search(document.text)
    return Completions(
        found,
        span,
        caret.quoted,
        suffix,
        comma_at,
        newline[0] if newline else "\n",
        incomplete,
    )


def _shortlist(every: Iterator[Offer], typed: str) -> tuple[list[Offer], bool]:
    """The offers to send: all of a short list, or the best matches from a long one."""
    first = list(islice(every, MOST_OFFERS + 1))
    if len(first) <= MOST_OFFERS:
        return first, False
    matching = (offer for offer in chain(first, every) if typed in offer.label.casefold())
    found: list[Offer] = []
    inside: list[Offer] = []
    for offer in islice(matching, 5 * MOST_OFFERS):
        (found if offer.label.casefold().startswith(typed) else inside).append(offer)
        if len(found) == MOST_OFFERS:
            break
    found += inside
    return found[:MOST_OFFERS], True


def _repair(
    document: Document, caret: Caret, span: Span, comma_at: int | None, after: str
) -> tuple[str, Document]:
    """Finds by trial the text that must follow a completion, and the document it would give."""
    stand_in = '""' if not caret.is_key or after == ":" else '"": 0'
    if not caret.is_key and caret.path == (0,):
        stand_in = "{}"
    comma = [] if comma_at is None else [Edit(comma_at, comma_at, ",")]
    usual = "," if after and after not in ",:]}" else ""
    attempts = []
    for suffix in (usual, *_CLOSERS) if after else (caret.closers,):
        text = apply(document.text, [*comma, Edit(*span, stand_in + suffix)])
        attempt = Document(text, document.kind, document.withheld_keys, document)
        if not attempt.record_at(span[0] + len(comma))[0].fault:
            return suffix, attempt
        attempts.append(attempt)
    return usual, attempts[0]


def _siblings(value: Any, caret: Caret, *, envelope: bool) -> set[str]:
    """The keys or the items that stand beside the one being typed."""
    path = caret.path if envelope else caret.path[1:]
    for step in path if caret.is_key else path[:-1]:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return set()
    wanted = dict if caret.is_key else list
    return {item for item in value if isinstance(item, str)} if isinstance(value, wanted) else set()
