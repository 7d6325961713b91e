"""Sorts Lean tactics into families, so that a card's tactics can be compared with a search's."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.atlas.model import Atlas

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

_WORD_END = r"(?![\w'.?!])"
# Skips bullets, brackets and combinators, and takes the name that follows them.
_FIRST_PRIMITIVE = re.compile(
    rf"""(?: [\s(·•;] | <;> | \.(?=\s)
           | first \s* \| | \| (?:[^\n;|]*?=>)?
           | (?:try|all_goals|any_goals|repeat'?|focus|classical|with_reducible){_WORD_END}
           | iterate{_WORD_END} \s* \d*
           | (?:on_goal|case'?|next){_WORD_END} [^\n;]*? =>
         )*+
        (?P<head>[\w'.?!]*)
        (?P<splits>[ \t]+\(?(?:And\.intro|Iff\.intro|Or\.inl|Or\.inr){_WORD_END})?""",
    re.VERBOSE,
)


class _Primitive(NamedTuple):
    head: str
    family: str


@lru_cache(maxsize=4096)  # A search tries the same few tactics at every goal.
def _first_primitive(tactic: str) -> _Primitive:
    found = _FIRST_PRIMITIVE.match(tactic)
    assert found, "every part of the pattern is optional"
    head = found["head"].rstrip("0123456789")  # `norm_num1` is a form of `norm_num`.
    if head == "apply" and found["splits"]:
        return _Primitive(head, "split")
    return _Primitive(head, _FAMILY_OF.get(head, "other"))


def family(tactic: str) -> str:
    """The family of a tactic, which is that of its first primitive: `try simp` is simplify."""
    return _first_primitive(tactic).family


def affords(affordances: Iterable[str], tactic: str) -> bool:
    """Whether a card's affordances cover a tactic, by having one of its family.

    The catch-all family says nothing of a tactic, so there the heads must be equal.
    """
    primitive = _first_primitive(tactic)
    if primitive.family == "other":
        return bool(primitive.head) and primitive in map(_first_primitive, affordances)
    return primitive.family in map(family, affordances)


def _is_blocked(tactic: str, blocked: Collection[str]) -> bool:
    """Whether a list of blocked tactics has this one, in full or by its name."""
    return tactic in blocked or _first_primitive(tactic).head in blocked


def example_of(name: str) -> str:
    """A tactic to stand for a family, where a log names only that. Other text is kept as it is."""
    heads = _HEADS.get(name)
    return heads[0] if heads else name


def matches_first_move(atlas: Atlas, strategy: str, tactic: str, blocked: Collection[str]) -> bool:
    """Whether the strategy's card lists this kind of tactic, among those that the run allowed."""
    allowed = [one for one in _affordances(atlas, strategy) if not _is_blocked(one, blocked)]
    return affords(allowed, tactic)


def blocked_affordances(atlas: Atlas, strategy: str, blocked: Collection[str]) -> list[str]:
    """The tactics of the strategy's card that the run did not allow."""
    return [one for one in _affordances(atlas, strategy) if _is_blocked(one, blocked)]


def _affordances(atlas: Atlas, strategy: str) -> list[str]:
    """The tactics of the strategy's card. A miss selects no card, so it has none."""
    card = atlas.cards.by_id.get(strategy) if strategy in atlas.scorer.position else None
    return [] if card is None else list(card.items("lean_tactic_affordances"))
