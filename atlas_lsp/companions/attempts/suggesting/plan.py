"""The edits that a search may choose from."""

from typing import NamedTuple

from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT
from atlas_lsp.companions.attempts.suggesting.patterns import Pattern


class NewRule(NamedTuple):
    """A rule that holds if all of `present` are there, and none of `absent` is."""

    present: tuple[Pattern, ...]
    absent: tuple[Pattern, ...] = ()

    def with_pattern(self, pattern: Pattern, *, is_absent: bool) -> "NewRule":
        """This rule with one more pattern. They are sorted, so that equal rules compare equal."""
        if is_absent:
            return self._replace(absent=tuple(sorted([*self.absent, pattern])))
        return self._replace(present=tuple(sorted([*self.present, pattern])))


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


class CardMove(NamedTuple):
    """Puts a card just before another. A card's number is its place in today's atlas."""

    card: int
    before: int

    def made_in(self, order: list[int]) -> list[int]:
        """An order of the cards after this move."""
        others = [card for card in order if card != self.card]
        others.insert(others.index(self.before), self.card)
        return others


Step = Trigger | CardMove
