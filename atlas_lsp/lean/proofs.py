"""Tells whether a text holds a proof, so that one which was pasted into an atlas is refused."""

import re
from collections.abc import Iterator

from atlas_lsp.lean.commands import THEOREMS, theorem_lines
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.declarations import Declaration, Extract, LeanFile
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS, LeanError, tokens_in

_UNFINISHED = frozenset(("sorry", "admit"))
_LEAN_WORDS = _UNFINISHED | {":=", "by"}  # Without one of these, what follows -- is prose.
# A text with no other words only stands where a proof will go.
_EMPTY_WORDS = _UNFINISHED | {":=", "by", "begin", "end", "exact", *"(){};,.…_·`-/", ".."}

_TACTIC_BLOCK = re.compile(r":=\s*+by(?![\w'])")
_BINDER_OR_GOAL = (":", *CLOSER_OF)
_FIRST_STEP = re.compile(r"(?:\s|:=|by\b|begin\b)*+[^\r\n]*+")
_MATHEMATICS = re.compile("[:=≠<≤>≥∣∈∀∃↔→∧∨¬]")


def is_placeholder(text: str) -> bool:
    """Whether a text is blank, or is no more than `:= by sorry` or the like."""
    words = words_of(text)
    return not text.strip() or (words <= _EMPTY_WORDS and not words.isdisjoint(_LEAN_WORDS))


def is_proof(text: str) -> bool:
    """Whether what follows a statement is a proof, or the start of one."""
    is_prose = text.startswith("where") and ":=" not in text
    return not is_prose and any(word not in _EMPTY_WORDS for word in _words_in(text))


def _opens_a_proof(text: str) -> bool:
    """`is_proof` within prose, which may go on after a `sorry`."""
    first = _FIRST_STEP.match(text)
    return is_proof(text) and not (
        first and words_of(first[0]) & _UNFINISHED and not is_proof(first[0])
    )


def goes_on_into_proof(text: str, found: Extract) -> bool:
    """Whether a text that should be one statement, which is `found`, has a proof of anything."""
    is_lean = found.name or _TACTIC_BLOCK.match(found.proof) or _MATHEMATICS.search(found.statement)
    if is_lean and is_proof(found.proof):
        return True
    others = LeanFile(text).declarations((*THEOREMS, "example"))
    is_proved = (isinstance(one, Declaration) and _is_proved(one) for one in others)
    return any(is_proved) or has_proved_theorem(text)


def has_proved_theorem(text: str) -> bool:
    """Whether a line of any text starts a theorem or a lemma that has a proof."""
    starts = theorem_lines(text)
    # What comes before such a line is prose, in which a quote or a bracket need not close.
    pieces = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
    firsts = (next(LeanFile(piece).theorems(), None) for piece in pieces)
    return any(isinstance(one, Declaration) and _is_proved(one) for one in firsts)


def _is_proved(theorem: Declaration) -> bool:
    """Whether a theorem has a proof, and is no sentence that happens to start with "theorem"."""
    statement, proof = theorem.statement, theorem.proof
    if isinstance(statement, LeanError) or ":" not in statement:
        return False
    is_lean = statement.startswith(_BINDER_OR_GOAL) or _TACTIC_BLOCK.match(proof)
    return bool(is_lean) and _opens_a_proof(proof)


def has_tactic_proof(text: str) -> bool:
    """Whether a text has `:= by` and a tactic other than `sorry`, and not as a default argument."""

    def depth_of(part: str) -> int:
        return sum(map(part.count, CLOSER_OF)) - sum(map(part.count, CLOSERS))

    depth = at = 0
    is_balanced = depth_of(text) == 0
    for block in _TACTIC_BLOCK.finditer(text):
        depth, at = depth + depth_of(text[at : block.start()]), block.start()
        if not (is_balanced and depth > 0) and _opens_a_proof(text[at : at + 500]):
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
    return frozenset(_words_in(proof))


def _words_in(proof: str) -> Iterator[str]:
    tokens = tokens_in(without_comments(proof).code)
    return filter(None, (word_of(token.text) for token in tokens if token.text[0] != '"'))
