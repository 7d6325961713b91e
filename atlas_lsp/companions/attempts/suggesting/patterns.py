"""The patterns that a new rule may look for, and the statements in which each is found."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from atlas_lsp.lean.patterns import WILDCARD, answers_to, read_pattern
from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS

LEAST_PROBLEMS = 20  # For which a new rule holds.

Place = Literal["statement", "conclusion", "type", "goal", "binders"]
_PLACES: tuple[Place, ...] = ("statement", "conclusion", "type", "goal", "binders")
_PUNCTUATION = {*"()[]{}⦃⦄,:.", "=>", ":=", *CLOSERS}
_TYPE = re.compile(r"(?<= : )\.[^ ]+")
_BOUND = re.compile(r"(?:[({⦃].|∀|∃|\.fun\.) ((?:\.[^ .]+\. )++)(?=[:,∈]|=>)")
_ONE_LETTER = re.compile(r"\.[^ℂℕℚℝℤ]['₀-₉0-9]*\.")


class Pattern(NamedTuple):
    """One token in one place. A "type" is a name just after a colon in the binders."""

    token: str
    place: Place


class Found(NamedTuple):
    """The statements that have a pattern, and those of them in which its token is a variable."""

    rows: list[int]
    as_variable: list[int]


def patterns_in(statements: Sequence[Statement | None]) -> dict[Pattern, Found]:
    """Each pattern that enough statements have, those that are plainest to say first."""
    found: dict[tuple[str, Place], Found] = {}
    for row, statement in enumerate(statements):
        if statement:
            bound = set(" ".join(_BOUND.findall(statement.coded)).split())
            for key in _codes_by_place(statement):
                if (own := found.get(key)) is None:
                    own = found[key] = Found([], [])
                own.rows.append(row)
                if key[0] in bound or _is_one_letter(key[0]):
                    own.as_variable.append(row)
    common = {
        Pattern(token, place): own
        for (code, place), own in found.items()
        if len(own.rows) >= LEAST_PROBLEMS and (token := _token_of(code))
        # After a colon, any other name starts a hypothesis or is a variable.
        if place != "type" or (token[0].isupper() and not _is_one_letter(code))
    }
    in_order = sorted(common, key=lambda one: (_PLACES.index(one.place), len(one.token), one.token))
    return {pattern: common[pattern] for pattern in in_order}


def usual_types(name: str, statements: Sequence[Statement | None]) -> list[str]:
    """The one or two types that most variables of this name are given, if there are such."""
    declared = re.compile(rf" \.{re.escape(name)}\. (?:\.[^ ]+ )*+: (?:\.([^ ]+)\. (?!→))?")
    types = Counter(found[1] for one in statements if one and (found := declared.search(one.coded)))
    usual = [
        (written, number)
        for written, number in types.most_common(2)
        if written and not _is_one_letter(f".{written}.") and 5 * number >= types.total()
    ]
    is_most = 2 * sum(number for _, number in usual) > types.total()
    return [written for written, _ in usual] if is_most else []


def _codes_by_place(statement: Statement) -> Iterator[tuple[str, Place]]:
    binders = set[str]().union(*map(_answers, statement.in_binders))
    goal = set[str]().union(*map(_answers, statement.in_goal))
    types = set[str]().union(
        *map(_answers, _TYPE.findall(statement.coded, 0, statement.binders_end))
    )
    conclusion = _answers(statement.conclusion or "'")
    for place, codes in zip(
        _PLACES, (binders | goal, conclusion, types, goal, binders), strict=True
    ):
        for code in codes:
            yield code, place


@lru_cache(maxsize=1 << 14)
def _answers(code: str) -> frozenset[str]:
    return frozenset(answers_to(code))


@lru_cache(maxsize=1 << 14)
def _is_one_letter(code: str) -> bool:
    """Whether a name is one that Lean binds by itself, so that it is a variable anyway."""
    return bool(_ONE_LETTER.fullmatch(code))


def _token_of(code: str) -> str | None:
    """How a rule writes a token. None for one that says nothing, or that no pattern stands for."""
    if code[0] == "'":
        token = bytes.fromhex(code[1:]).decode("utf-8", "replace")
    else:
        token = code if code in CLOSER_OF else code.strip(".").removeprefix("#")
    is_sound = code != WILDCARD and token.isprintable() and read_pattern(token) == (code,)
    return token if is_sound and token not in _PUNCTUATION else None
