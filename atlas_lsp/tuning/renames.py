"""Finds the cards and tags that were renamed, so as not to report them as removed and added."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from typing import NamedTuple

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Strategy


class Renames(NamedTuple):
    """The new name of each renamed card and tag, by its old name."""

    cards: Mapping[str, str]
    tags: Mapping[str, str]

    def of_tags(self, tags: frozenset[str]) -> frozenset[str]:
        """Some old tags, by their new names."""
        return frozenset(self.tags.get(tag, tag) for tag in tags) if self.tags else tags

    def of_card(self, name: str) -> str:
        """An old card's new name."""
        return self.cards.get(name, name)

    def of_strategy(self, old: Strategy) -> Strategy:
        """An old card's scoring part, with the new names in it."""
        triggers, negatives = self.of_tags(old.triggers), self.of_tags(old.negatives)
        return old._replace(id=self.of_card(old.id), triggers=triggers, negatives=negatives)


NO_RENAMES = Renames({}, {})


def find_renames(old: Atlas, new: Atlas, problems: Set[str]) -> Renames:
    """What was renamed between two atlases, judged by these problems, which both have.

    Two tags are the same if the same problems have them, and either the same cards score them or
    their rules are equal. Two cards are the same if they score alike, or share a title and plan.
    """
    holders = _holders(old, problems), _holders(new, problems)

    def by_problems(side: int, tag: str) -> Hashable:
        tagging = (old, new)[side].tagging
        rule = tagging.vocabulary.rules.get(tag) if tagging else None
        return (frozenset(holders[side][tag]), rule) if holders[side][tag] or rule else None

    def by_use(side: int, tag: str) -> Hashable:
        scorer = (old, new)[side].scorer
        roles = scorer.triggered.get(tag, ()), scorer.penalised.get(tag, ())
        cards = (frozenset(scorer.strategies[at].expansion for at in role) for role in roles)
        return frozenset(holders[side][tag]), *cards

    tags = Renames({}, _paired(*holders, [by_use, by_problems]))

    def by_score(side: int, name: str) -> Hashable:
        strategy = (old, new)[side].scorer.strategy(name)
        return (strategy if side else tags.of_strategy(strategy))[1:]

    def by_words(side: int, name: str) -> Hashable:
        fields = (old, new)[side].cards.by_id[name].fields
        return (fields["title"], fields.get("proof_plan_template")) if fields.get("title") else None

    return tags._replace(cards=_paired(old.scorer.ids, new.scorer.ids, [by_score, by_words]))


def _holders(atlas: Atlas, problems: Set[str]) -> dict[str, list[str]]:
    """The problems that have each tag, for every tag that one of them has or a card scores."""
    scorer = atlas.scorer
    holders: dict[str, list[str]] = {tag: [] for tag in (*scorer.triggered, *scorer.penalised)}
    for name in problems:
        for tag in atlas.problems.by_id[name].tags:
            holders.setdefault(tag, []).append(name)
    return holders


def _paired(
    old: Iterable[str], new: Iterable[str], marks: list[Callable[[int, str], Hashable]]
) -> dict[str, str]:
    """Pairs a removed name with an added one if a mark gives those two, and no other, one value."""
    unpaired, pairs = [set(old).difference(new), set(new).difference(old)], {}
    for mark in marks:
        groups: dict[Hashable, tuple[list[str], list[str]]] = {}
        for side, names in enumerate(unpaired):
            for name in names:
                groups.setdefault(mark(side, name), ([], []))[side].append(name)
        for key, (went, came) in groups.items():
            if key is not None and len(went) == len(came) == 1:
                pairs[went[0]] = came[0]
                unpaired[0].remove(went[0])
                unpaired[1].remove(came[0])
    return dict(sorted(pairs.items()))
