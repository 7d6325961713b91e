"""What the names in a statement stand for, as far as its own file says.

Two files can each define `spec` and each state `spec 1`. Those are two theorems.
"""

from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.lean.commands import DEFINITIONS, NOTATIONS
from atlas_lsp.lean.declarations import LeanFile
from atlas_lsp.lean.scopes import name_after
from atlas_lsp.lean.tokens import spelt_tokens

_DEFINES_A_NAME = frozenset((*DEFINITIONS, "irreducible_def"))
# What these define is used without being named, so it counts for every later statement.
_CHANGES_ANY_TERM = frozenset(("instance", *NOTATIONS, "macro", "macro_rules"))
_LIBRARIES = frozenset(("Init", "Std", "Lean", "Batteries", "Aesop", "Mathlib"))

Tokens = tuple[str, ...]


class Meaning(NamedTuple):
    """The definitions that a statement rests on, and the namespaces and modules in view."""

    definitions: frozenset[Tokens]
    in_view: frozenset[str]

    def agrees_with(self, other: "Meaning") -> bool:
        """Whether a statement means the same in both. Opening more can only add names."""
        is_nested = self.in_view <= other.in_view or other.in_view <= self.in_view
        return self.definitions == other.definitions and is_nested


class _Surroundings(NamedTuple):
    by_name: dict[str, list[Tokens]]  # Definitions, by the last part of their names.
    everywhere: list[Tokens]
    in_view: frozenset[str]


def meaning_of(statement: str, text: str) -> Meaning:
    """What a statement means in the Lean text that it was read from."""
    by_name, everywhere, in_view = _surroundings(text)
    named = _named_in([_tokens(statement), *everywhere], by_name)
    return Meaning(named.union(everywhere), in_view)


def definitions_of(statement: str, text: str) -> frozenset[Tokens]:
    """The definitions of a text that a statement names, itself or through one another.

    Unlike its `Meaning`, these stay the same when a prover adds a macro or an instance.
    """
    return _named_in([_tokens(statement)], _surroundings(text).by_name)


def _named_in(pending: list[Tokens], by_name: dict[str, list[Tokens]]) -> frozenset[Tokens]:
    definitions: set[Tokens] = set()
    seen: set[str] = set()
    while pending:
        for part in {part for word in pending.pop() for part in word.split(".")} - seen:
            seen.add(part)
            pending += by_name.get(part, ())
            definitions.update(by_name.get(part, ()))
    return frozenset(definitions)


@lru_cache(maxsize=8)
def _surroundings(text: str) -> _Surroundings:
    file = LeanFile(text)
    by_name: dict[str, list[Tokens]] = {}
    everywhere, in_view = [], set()
    for command in file.commands:
        rest = file.source.text[command.word_end : command.limit]
        if command.word in _DEFINES_A_NAME:
            name, _ = name_after(rest, 0, len(rest))
            by_name.setdefault(name.rpartition(".")[2], []).append(_tokens(rest))
        elif command.word in _CHANGES_ANY_TERM:
            everywhere.append(_tokens(rest))
        elif command.word in ("open", "import"):
            names = set(rest.split()) - {"scoped", "in", "all"}
            in_view |= {name for name in names if name.partition(".")[0] not in _LIBRARIES}
    return _Surroundings(by_name, everywhere, frozenset(in_view))


def _tokens(lean: str) -> Tokens:
    return tuple(spelt_tokens(lean))
