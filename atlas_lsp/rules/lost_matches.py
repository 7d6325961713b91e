"""Advice on tags and terms that never match because of a backslash or an invisible character."""

import re
from collections.abc import Iterator, Sequence

from atlas_lsp.atlas.entries import CARD_TAG_FIELDS, CARD_TERM_FIELDS, OPERATORS, Card, Entry
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, TAG_RULES
from atlas_lsp.engine.checks import entry_check, unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Severity, Stage
from atlas_lsp.text.display import quote, series
from atlas_lsp.text.edits import Replace, Rewrite
from atlas_lsp.text.lookalikes import as_seen, unseen_difference
from atlas_lsp.text.tree import Path

BACKSLASH = Rule(
    "ATLAS_BACKSLASH_NOT_DOUBLED",
    "A tag, a term or a pattern has a single backslash before b, f, n, r or t and more letters.",
    why="JSON reads those two characters as one control character, so the word never matches.",
    example='"retrieval_query_terms": ["\\binom"]',
    cure="Write the backslash twice.",
    severity=Severity.warning,
    fix=Safety.unsafe,
    stage=Stage.reading,
)
TERM_NEAR_MISS = Rule(
    "ATLAS_TERM_NEAR_MISS",
    "A query term would match a card, but for an invisible character or another Unicode form.",
    why="Terms are compared character by character, so text that looks the same may not match.",
    example="A term that was pasted from a web page, with a zero-width space in it.",
    cure="Delete the word and type it again, instead of pasting it.",
    severity=Severity.warning,
    fix=Safety.unsafe,
)

_TERMS = "retrieval_query_terms"
_WORD_LISTS = (*CARD_TAG_FIELDS, *CARD_TERM_FIELDS, "feature_tags", _TERMS, "terms")
_WORD_FIELDS = (*_WORD_LISTS, "tag_id", "when")
_CONTROLS = {
    "b": "a backspace",
    "f": "a form feed",
    "n": "a line break",
    "r": "a return",
    "t": "a tab",
}
# Every escape is matched, so that the second of two backslashes never starts one.
_ESCAPE = r"\\(?:([bfnrt])(?=[A-Za-z])|.)"


def _with_backslashes(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if "\\" in entry.record.text]


@entry_check(CARDS, PROBLEMS, CASES, TAG_RULES, prefilter=_with_backslashes)
def single_backslashes(entry: Entry) -> Iterator[Finding]:
    """Reports each word in which JSON has swallowed a backslash and a letter."""
    record = entry.record
    for field in filter(entry.fields.__contains__, _WORD_FIELDS):
        for path in _with_controls(entry.fields[field], (field,)):
            start, end = record.span(path)
            written = record.text[start:end]
            if letters := list(dict.fromkeys(filter(None, re.findall(_ESCAPE, written)))):
                readings = series([f"\\{letter} as {_CONTROLS[letter]}" for letter in letters])
                message = f"JSON reads {readings}. A backslash itself must be doubled."
                doubled = re.sub(_ESCAPE, lambda one: "\\" + one[0] if one[1] else one[0], written)
                fix = Fix("Double the backslash", Safety.unsafe, Rewrite((start, end), doubled))
                yield Finding(BACKSLASH, record, path, message, fix)


def _with_controls(value: object, path: Path) -> Iterator[Path]:
    """The paths of the words, at any depth, that have a character which cannot be printed."""
    if isinstance(value, str) and not value.isprintable():
        yield path
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _with_controls(item, (*path, index))
    elif isinstance(value, dict):
        for key in OPERATORS:
            yield from _with_controls(value.get(key), (*path, key))


def _with_odd_text(entries: Sequence[Entry]) -> list[Entry]:
    return [e for e in entries if not (text := e.record.text).isascii() or "\\" in text]


def _odd_words(entry: Entry) -> list[tuple[Entry, Path, str]] | None:
    """The words that are not as they look. A swallowed backslash has its own finding."""
    field = entry.expansion_field if isinstance(entry, Card) else _TERMS
    words = enumerate(entry.items(field))
    odd = [(entry, (field, at), word) for at, word in words if as_seen(word) != word]
    return [one for one in odd if not re.search("[\b\f\n\r\t][A-Za-z]", one[2])] or None


@unrestricted_check
def lookalike_terms(context: Context) -> Iterator[Finding]:
    """Reports each term that loses a match to an invisible or look-alike character."""
    for kind in CARDS, PROBLEMS, CASES:
        for odd in filter(None, context.each(kind, _odd_words, prefilter=_with_odd_text)):
            for entry, path, word in odd:
                if loss := _lost_match(context, entry, word):
                    plain = as_seen(word)
                    message = f"{loss}{unseen_difference(word, plain)}"
                    fix = Fix(f"Change to {quote(plain)}", Safety.unsafe, Replace(path, plain))
                    yield Finding(TERM_NEAR_MISS, entry.record, path, message, fix)


def _lost_match(context: Context, entry: Entry, word: str) -> str | None:
    """A sentence that names the match that a word loses by not being what it looks like."""
    plain, scorer = as_seen(word), context.scorer
    if isinstance(entry, Card):
        expansion, seen = entry.strategy.expansion, plain.lower()
        terms = context.atlas.open_query_terms
        lost = [t for t in terms if t.strip() and t.lower() in seen and t.lower() not in expansion]
        if not lost:
            return None
        return f"The query term {quote(min(lost))} seems to match {quote(word)}, but does not."
    if context.atlas.holds_out(entry.fields.get("problem_id")):
        return None
    if cards := set(scorer.matched_by(plain)).difference(scorer.matched_by(word)):
        card = quote(scorer.ids[min(cards)])
        return f"The term {quote(word)} does not match the card {card}, as {quote(plain)} would."
    return None
