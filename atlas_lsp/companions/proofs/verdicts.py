"""Reads what a prover's row says of its own proof: that it succeeded, or that it did not."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from atlas_lsp.lean.not_lean import is_blank
from atlas_lsp.lean.steps import opens_as_a_proof
from atlas_lsp.text.display import quote
from atlas_lsp.text.values import Json

_OF = (
    "(?:is|has|was|did|num|contains|uses|proof|lean|final|system|compile|compiler|compilation"
    "|verify|verifier|verification|check|eval|evaluation)*"
)
# A column such as `is_valid` must say yes, and one such as `has_error` must say no.
_MUST_SAY_YES = re.compile(
    f"{_OF}(?:status|result|verdict|outcome|ok|success|successful|succeeded|complete|completed"
    "|pass|passed|passes|solved|proved|proven|verified|correct|valid|compiles|compiled|found)"
)
_MUST_SAY_NO = re.compile(
    f"{_OF}(?:errors?(?:messages?|msg|count)?|exception|failed|failure|sorry|sorries|timedout"
    "|truncated)"
)
_YES = frozenset(
    (
        *("true", "1", "1.0", "yes", "ok", "success", "successful", "succeeded", "pass", "passed"),
        *("solved", "proved", "proven", "verified", "complete", "completed", "correct", "valid"),
    )
)
_NO = frozenset(("false", "0", "0.0", "no", "[]", "{}"))
_FAILED = re.compile("fail|error|time_?d?_?out|sorry|^(?:un|in|not)")
_ONE_WORD = re.compile(r"[\w.-]{1,40}")


class Objection(NamedTuple):
    """A column by which a row is no proof. `is_clear` is false if its value is not understood."""

    column: str
    value: str  # As a message may show it.
    is_clear: bool = True


def is_verdict(column: str) -> bool:
    """Whether a column must say that the proof succeeded."""
    return bool(_MUST_SAY_YES.fullmatch(_letters(column)))


def is_fault(column: str) -> bool:
    """Whether a column must be empty or false."""
    return bool(_MUST_SAY_NO.fullmatch(_letters(column)))


def objections(fields: Json, within: str = "") -> Iterator[Objection]:
    """Each column of a row that does not agree that its proof succeeded."""
    for key, value in fields.items():
        column, word = within + key, str(value).strip().lower()
        if is_verdict(key) and isinstance(value, dict) and within.count(".") < 3:
            if not any(is_verdict(one) or is_fault(one) or one == "env" for one in value):
                yield Objection(column, "no verdict" if value else "nothing", is_clear=not value)
            yield from objections(value, f"{column}.")
        elif is_verdict(key) and word not in _YES and word.rpartition(".")[2] not in _YES:
            is_clear = word in _NO or is_blank(word) or bool(_FAILED.search(word))
            yield Objection(column, _shown(value), is_clear)
        elif _reports_a_fault(key, value, word):
            yield Objection(column, _shown(value))


def _reports_a_fault(key: str, value: Any, word: str) -> bool:
    if key == "messages" and isinstance(value, list):  # As Lean's REPL gives them.
        return any(isinstance(one, dict) and one.get("severity") == "error" for one in value)
    if key in ("finish_reason", "stop_reason"):
        return word in ("length", "max_tokens")
    if key == "timeout":  # A number there is the limit that was set.
        return word == "true"
    return is_fault(key) and not (word in _NO or is_blank(word))


def _shown(value: Any) -> str:
    """A value for a message. More than a word could be a proof, or quote one."""
    if value is None or isinstance(value, bool):
        return {None: "nothing", True: "true", False: "false"}[value]
    if not (text := str(value).strip()):
        return "nothing"
    is_word = _ONE_WORD.fullmatch(text) and (text == "done" or not _may_be_a_tactic(text))
    return quote(text) if is_word else "a list" if isinstance(value, list) else "some text"


def _may_be_a_tactic(word: str) -> bool:
    return word.islower() and not _FAILED.search(word) and opens_as_a_proof(word, ())


def _letters(column: str) -> str:
    return re.sub("[^a-z]", "", column.lower()) if len(column) < 50 else ""
