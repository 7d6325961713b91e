"""The cases whose outcome differs between two atlases, and what caused each difference."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import UNKNOWN, Evidence, Outcome, Scorer, break_down, query_terms
from atlas_lsp.evidence.comparing import withheld_cases
from atlas_lsp.tuning.renames import NO_RENAMES, Renames

Movement = Literal["flipped", "rescored", "added", "removed"]
MOVEMENTS: tuple[Movement, ...] = ("flipped", "rescored", "added", "removed")

# Each kind of cause, in words. `side` is "for" or "against".
CAUSES = {
    "problem_changed": "the case now uses problem {item}",
    "card_added": "card {strategy} was added",
    "card_removed": "card {strategy} was removed",
    "candidate_added": "{strategy} became a candidate",
    "candidate_removed": "{strategy} is no longer a candidate",
    "card_moved": "card {strategy} now comes before {item}, and wins their tie",
    "tag_added": "the problem gained the tag {item}, which counts {side} {strategy}",
    "tag_removed": "the problem lost the tag {item}, which counted {side} {strategy}",
    "trigger_added": "card {strategy} gained the trigger {item}",
    "trigger_removed": "card {strategy} lost the trigger {item}",
    "negative_trigger_added": "card {strategy} gained the negative trigger {item}",
    "negative_trigger_removed": "card {strategy} lost the negative trigger {item}",
    "term_added": "the query term {item} was added, and matches {strategy}",
    "term_removed": "the query term {item} was removed, and had matched {strategy}",
    "expansion_added": "the expansion of {strategy} now holds the query term {item}",
    "expansion_removed": "the expansion of {strategy} no longer holds the query term {item}",
}


class Cause(NamedTuple):
    """One thing that moved a case. `kind` is a key of `CAUSES`."""

    kind: str
    strategy: str | None
    item: str | None = None
    is_penalty: bool = False

    @property
    def helps(self) -> bool:
        """Whether the change favours its strategy."""
        is_penalty = self.is_penalty or self.kind.startswith("negative_trigger")
        return self.kind.endswith("_removed") == is_penalty

    def words(self, show: Callable[[str], str]) -> str:
        """The cause as a clause. `show` presents a user's text."""
        strategy, item = show(self.strategy or ""), show(self.item or "")
        side = "against" if self.is_penalty else "for"
        return CAUSES[self.kind].format(strategy=strategy, item=item, side=side)


class Difference(NamedTuple):
    """How one case's outcome differs between the two sides, and why."""

    movement: Movement
    case_id: str
    old: Outcome | None
    new: Outcome | None
    causes: list[Cause]


class _Side(NamedTuple):
    scorer: Scorer
    case: Case
    evidence: Evidence
    outcome: Outcome

    def competes(self, strategy: str) -> bool:
        return self.evidence.candidates is None or strategy in self.evidence.candidates


def differences(old: Snapshot, new: Snapshot, renames: Renames = NO_RENAMES) -> list[Difference]:
    """The open cases that differ, flipped selections first. Every case must have a score.

    `renames` is applied to the old atlas first, so that a rename alone is no difference.
    """
    withheld = withheld_cases(old.atlas, new.atlas)
    before, after = _sides(old, withheld, renames), _sides(new, withheld, NO_RENAMES)
    found = [
        Difference("removed", name, before[name].outcome, None, [])
        for name in before.keys() - after
    ]
    for name, now in after.items():
        was = before.get(name)
        if was is None:
            found.append(Difference("added", name, None, now.outcome, []))
        elif was.outcome[:2] != now.outcome[:2]:
            movement: Movement = (
                "rescored" if was.outcome.strategy == now.outcome.strategy else "flipped"
            )
            found.append(Difference(movement, name, was.outcome, now.outcome, _causes(was, now)))
    return sorted(found, key=lambda one: (MOVEMENTS.index(one.movement), one.case_id))


def _sides(snapshot: Snapshot, withheld: set[str | None], renames: Renames) -> dict[str, _Side]:
    atlas, sides = snapshot.atlas, {}
    scorer = atlas.scorer.revised(map(renames.of_strategy, atlas.scorer.strategies))
    for case, outcome in snapshot.every_case():
        if case.id and case.id not in withheld and outcome and (evidence := atlas.evidence(case)):
            tags, terms, listed = evidence
            renamed = Evidence(
                renames.of_tags(tags), terms, listed and [*map(renames.of_card, listed)]
            )
            outcome = outcome._replace(strategy=renames.of_card(outcome.strategy))
            sides[case.id] = _Side(scorer, case, renamed, outcome)
    return sides


def _causes(was: _Side, now: _Side) -> list[Cause]:
    """The edits that changed a case's outcome. Only those to the old or new winner count."""
    causes = []
    if was.case.problem_id != now.case.problem_id:
        causes.append(Cause("problem_changed", None, now.case.problem_id))
    loser, winner = was.outcome.strategy, now.outcome.strategy
    for name in dict.fromkeys(name for name in (loser, winner) if name != UNKNOWN):
        for one, other, change in (was, now, "removed"), (now, was, "added"):
            if name not in other.scorer.position:
                causes.append(Cause(f"card_{change}", name))
            elif name in one.scorer.position:
                if one.competes(name) and not other.competes(name):
                    causes.append(Cause(f"candidate_{change}", name))
                causes += _matches_only_in(one, other, name, change)
    earlier = was.scorer.position
    moved = winner in earlier and loser in earlier and earlier[loser] < earlier[winner]
    if moved and dict(now.scorer.ranking(now.evidence)).get(loser) == now.outcome.score:
        causes.append(Cause("card_moved", winner, loser))
    return list(dict.fromkeys(causes))


def _matches_only_in(one: _Side, other: _Side, name: str, change: str) -> Iterator[Cause]:
    here, there = (break_down(side.scorer.strategy(name), side.evidence) for side in (one, other))
    card = other.scorer.strategy(name)
    for kind, matches, listed in [
        ("trigger", here.trigger_matches, card.triggers),
        ("negative_trigger", here.negative_matches, card.negatives),
    ]:
        for tag in matches:
            if tag not in other.evidence.tags:
                yield Cause(f"tag_{change}", name, tag, is_penalty=kind != "trigger")
            if tag not in listed:
                yield Cause(f"{kind}_{change}", name, tag)
    asked = {term.lower() for term in query_terms(other.evidence.terms)}
    for term in here.term_matches if here.bonus != there.bonus else ():
        if term.lower() not in asked:
            yield Cause(f"term_{change}", name, term)
        if term.lower() not in card.expansion:
            yield Cause(f"expansion_{change}", name, term)
