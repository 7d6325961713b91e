"""Finds proofs: to refuse one that was pasted into an atlas, and to read a finished one's words."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from atlas_lsp._lazy import regex
from atlas_lsp.lean.declarations import NOTHING_MORE, THEOREMS, extract, is_proof, theorems_in
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS, LeanError, tokens_in, without_comments

_THEOREM_LINE = regex(
    r"(?m)(?:^|(?<=\r))[ \t]*+(?:(?:@\[[^\]\n]{0,200}+\]|private|protected|noncomputable|nonrec)"
    r"[ \t]*+)*+(?=(?:theorem|lemma)\s)"
)
_TACTIC_BLOCK = regex(r":=\s*+by(?![\w'])")


class Proof(NamedTuple):
    """A theorem's name, and the distinct words of its proof."""

    name: str
    words: frozenset[str]


def is_placeholder(text: str) -> bool:
    """Whether a text is blank, or is no more than `:= by sorry` or a part of that."""
    return bool(NOTHING_MORE.fullmatch(without_comments(text).text if "--" in text else text))


def has_proved_theorem(text: str) -> bool:
    """Whether a line of any text starts a theorem or a lemma that has a proof."""
    starts = [line.end() for line in _THEOREM_LINE.finditer(text)]
    # What comes before such a line is prose, in which a quote or a bracket need not close.
    pieces = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
    firsts = (next(theorems_in(piece), None) for piece in pieces)
    theorems = (one for one in firsts if one and not isinstance(one, LeanError))
    return any(":" in str(one.statement) and is_proof(one.proof) for one in theorems)


def has_tactic_proof(text: str) -> bool:
    """Whether a text has `:= by` and a tactic other than `sorry`, and not as a default argument."""
    depth = at = 0
    for block in _TACTIC_BLOCK.finditer(text):
        before, at = text[at : block.start()], block.start()
        depth += sum(map(before.count, CLOSER_OF)) - sum(map(before.count, CLOSERS))
        in_brackets = depth > 0 and any(closer in text[at : at + 500] for closer in CLOSERS)
        if not in_brackets and is_proof(without_comments(text[at : at + 2000]).text):
            return True
    return False


def word_of(token: str) -> str:
    """A token as a tactic is looked up: `induction'` and `aesop?` are forms of the plain ones."""
    return token[:-1] if token.endswith(("'", "?", "!")) else token


def first_word(tactic: str) -> str:
    """The word that a tactic starts with, or "" if it has none."""
    return next((word_of(token.text) for token in tokens_in(without_comments(tactic).code)), "")


def words_of(proof: str) -> frozenset[str]:
    """The words of a proof, outside its comments and strings."""
    return frozenset(word_of(token.text) for token in tokens_in(without_comments(proof).code)) - {
        ""
    }


def proofs_in(text: str, keywords: Collection[str] = THEOREMS) -> Iterator[Proof | LeanError]:
    """The proof of each theorem of a Lean file, or why one cannot be read."""
    for one in theorems_in(text, keywords):
        if isinstance(one, LeanError):
            yield one
        elif isinstance(one.statement, LeanError):
            yield one.statement
        elif is_proof(one.proof):
            yield Proof(one.name, words_of(one.proof))


def proof_alone(text: str, keywords: Collection[str] = THEOREMS) -> str:
    """A row's proof, less the theorem that some data sets repeat before it."""
    if _THEOREM_LINE.search(without_comments(text).code):
        with suppress(LeanError):
            return extract(text, keywords).proof
    return text
