"""The edits that a search may choose from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT
from atlas_lsp.companions.attempts.suggesting.patterns import Pattern


class NewRule(NamedTuple):
    """A rule that holds if all or any of `present` are there, and none of `absent` is."""

    how: Literal["all", "any"]
    present: tuple[Pattern, ...]
    absent: tuple[Pattern, ...] = ()

    def with_pattern(self, pattern: Pattern, *, is_absent: bool) -> "NewRule":
        """This rule with one more pattern. They are sorted, so that equal rules compare equal."""
        if is_absent:
            return self._replace(absent=tuple(sorted([*self.absent, pattern])))
        return self._replace(present=tuple(sorted([*self.present, pattern])))

    def shorter(self) -> Iterator["NewRule"]:
        """Each rule that is this one less a pattern."""
        for pattern in self.absent + self.present * (len(self.present) > 1):
            present, absent = (
                tuple(x for x in some if x != pattern) for some in (self.present, self.absent)
            )
            yield NewRule(self.how if present[1:] else "all", present, absent)


class Trigger(NamedTuple):
    """Lets a card read a tag or a new rule, or with `removes`, stops it reading a tag."""

    card: int
    tag: str | NewRule
    is_negative: bool
    removes: bool = False

    @property
    def points(self) -> int:
        """What it adds to the card's score where the tag holds."""
        weight = -NEGATIVE_PENALTY if self.is_negative else TRIGGER_WEIGHT
        return -weight if self.removes else weight


class Move(NamedTuple):
    """Puts a card just before another. A card's number is its place in today's atlas."""

    card: int
    before: int

    def made_in(self, order: list[int]) -> list[int]:
        """An order of the cards after this move."""
        others = [card for card in order if card != self.card]
        others.insert(others.index(self.before), self.card)
        return others


Step = Trigger | Move
