"""The tactic that a search's proof opened with, and whether the atlas foresaw it."""

from collections.abc import Collection
from typing import NamedTuple

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.companions.metrics.tactics import affords, is_blocked


class Opening(NamedTuple):
    """The first tactic of one provider's wild-type solution."""

    provider: str | None
    tactic: str | None  # None if the search found no proof.
    blocked: tuple[str, ...]  # The tactics that the run did not allow.


class LogError(Exception):
    """Says which file or folder of a run cannot be used, and why."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)  # With both, it can be unpickled from a worker process.
        self.path = path
        self.cause = cause


def matches_first_move(atlas: Atlas, strategy: str, tactic: str, blocked: Collection[str]) -> bool:
    """Whether the strategy's card lists this kind of tactic, among those that the run allowed."""
    allowed = [one for one in _affordances(atlas, strategy) if not is_blocked(one, blocked)]
    return affords(allowed, tactic)


def blocked_affordances(atlas: Atlas, strategy: str, blocked: Collection[str]) -> list[str]:
    """The tactics of the strategy's card that the run did not allow."""
    return [one for one in _affordances(atlas, strategy) if is_blocked(one, blocked)]


def _affordances(atlas: Atlas, strategy: str) -> list[str]:
    """The tactics of the strategy's card. A miss selects no card, so it has none."""
    card = atlas.cards.by_id.get(strategy) if strategy in atlas.scorer.position else None
    return [] if card is None else list(card.items("lean_tactic_affordances"))
