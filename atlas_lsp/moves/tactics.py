"""The family of a Lean tactic."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# In the order of their indexes in the goal cache.
_HEADS = {
    "simplify": ("simp", "simp_all", "simp_rw"),
    "rewrite": ("rw", "rewrite"),
    "intro": ("intro", "intros"),
    "split": ("constructor", "left", "right", "use"),
    "cases": ("cases", "induction"),
    "closer": ("exact", "assumption", "trivial"),
    "contradiction": ("exfalso", "contradiction"),
    "arith": ("linarith", "nlinarith", "omega", "ring", "norm_num"),
    "automation": ("aesop", "aesop?"),
    "other": (),
}
FAMILIES = tuple(_HEADS)
_FAMILY_OF = {head: name for name, heads in _HEADS.items() for head in heads}

_ENDS = r"(?![\w'.?!])"
_WRAPPERS = re.compile(
    rf"""(?: [\s(·•;] | <;> | \.(?=\s)
           | first \s* \| | \| (?:[^\n;|]*?=>)?
           | (?:try|all_goals|any_goals|repeat'?|focus|classical|with_reducible){_ENDS}
           | iterate{_ENDS} \s* \d*
           | (?:on_goal|case'?|next){_ENDS} [^\n;]*? =>
         )*+
        (?P<head>[\w'.?!]*)
        (?P<splits>[ \t]+\(?(?:And\.intro|Iff\.intro|Or\.inl|Or\.inr){_ENDS})?""",
    re.VERBOSE,
)


class Move(NamedTuple):
    head: str
    family: str


def move(tactic: str) -> Move:
    """The first primitive tactic, with its combinators peeled off."""
    found = _WRAPPERS.match(tactic)
    assert found
    head = found["head"].rstrip("0123456789")
    return Move(
        head, "split" if head == "apply" and found["splits"] else _FAMILY_OF.get(head, "other")
    )


def family(tactic: str) -> str:
    return move(tactic).family


def affords(affordances: Iterable[str], tactic: str) -> bool:
    """Whether one is of the tactic's family. In the catch-all family, the heads must be equal."""
    made = move(tactic)
    if made.family == "other":
        return bool(made.head) and made in map(move, affordances)
    return made.family in map(family, affordances)


def example_of(name: str) -> str:
    """A tactic of the family of this name. Any other text is taken for a tactic already."""
    return next(iter(_HEADS.get(name, ())), name)
