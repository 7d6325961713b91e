"""Keeps an import from changing a sealed problem, and from opening a held-out one."""

from collections.abc import Iterator, Sequence

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.evidence.splits.held_out import HeldOut, is_held_out
from atlas_lsp.importing.ids import Assigned, name_of
from atlas_lsp.importing.sources import Skipped
from atlas_lsp.lean.sameness import Twins
from atlas_lsp.lean.statement import Statement
from atlas_lsp.text.display import quote


class Guards:
    """Judges the theorems of one import. `held_out` are the splits that are so once it is done."""

    def __init__(self, snapshot: Snapshot, assigned: Sequence[Assigned], held_out: HeldOut) -> None:
        self._snapshot = snapshot
        self._assigned = assigned
        self._held_out = held_out
        self._sealed = snapshot.seal.problem_ids if snapshot.seal else frozenset()
        imported = [
            (one.id or one.theorem.name, one.theorem.statement)
            for one in assigned
            if one.split in held_out
        ]
        held = [*self._stored(held_out=True), *imported]
        self._twins = Twins(held)
        problems = snapshot.atlas.problems.by_id
        self._held_names = {name_of(name) for name, _ in imported}
        self._held_names |= {
            name_of(n) for n, one in problems.items() if is_held_out(one, held_out)
        }

    def refusal(self, one: Assigned) -> Skipped | None:
        """Why a theorem may not come in, or None if it may."""
        theorem, why = one.theorem, None
        if one.is_unchanged:
            return None
        if one.id in self._sealed:
            what = "split" if one.has_same_statement else "statement"
            why = f"its {what} has changed, and the seal fixes it, so the change is refused"
        elif one.split in self._held_out:
            return None
        elif twin := self._twins.name_for(theorem.statement):
            why = f"its statement is that of the held-out {quote(twin)}, so it is left out"
        elif not (one.existing or theorem.split) and theorem.name in self._held_names:
            why = (
                "it has the name of a held-out problem, and no split of its own: "
                "give its split with --split"
            )
        return Skipped(theorem.place, why, theorem.name) if why else None

    def stored_twins(self) -> list[str]:
        """The open problems of the atlas that a held-out theorem of this import is the same as."""
        if not any(one.split in self._held_out and not one.is_unchanged for one in self._assigned):
            return []
        moved = {one.id for one in self._assigned if not one.is_unchanged}
        stored = self._stored(held_out=False)
        return [name for name, one in stored if name not in moved and self._twins.name_for(one)]

    def _stored(self, *, held_out: bool) -> Iterator[tuple[str, Statement]]:
        atlas = self._snapshot.atlas
        for name, problem in atlas.problems.by_id.items():
            if is_held_out(problem, self._held_out) == held_out:
                statement = atlas.tagging.of(problem)[0] if atlas.tagging else None
                if isinstance(statement, Statement):
                    yield name, statement
