"""Gives each problem of an atlas its first finished proof: one of its name and its statement."""

import re
from collections.abc import Collection, Iterator, Set

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.companions.proofs.reading import Attempt, attempts_in
from atlas_lsp.importing.ids import name_of
from atlas_lsp.importing.rows import Columns, UnknownColumns
from atlas_lsp.importing.sources import Skipped, files_in, not_read_note
from atlas_lsp.lean.finished import Proved
from atlas_lsp.lean.sameness import identity_of
from atlas_lsp.lean.statement import Statement
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace

_SAMPLE_NUMBER = re.compile(r"_g[0-9]+\Z")  # Goedel-Prover calls its tries ID_g0, ID_g1 and so on.


class MatchedProofs:
    """The proofs of some sources, matched to an atlas's problems.

    Attributes:
        tactics: For each problem that has a proof, which of the `known` tactics that uses.
        by_id_alone: Those of them for which the proof or the problem had no statement to compare.
        unmatched: The names of the finished proofs that no problem has.
        unfinished: How many attempts had failed, or rest on `sorry` or an axiom.
    """

    def __init__(
        self, atlas: Atlas, known: Set[str], keywords: Collection[str], columns: Columns
    ) -> None:
        self.tactics: dict[str, frozenset[str]] = {}
        self.by_id_alone: set[str] = set()
        self.unmatched: set[str] = set()
        self.unfinished = 0
        self.skipped: list[Skipped] = []
        self.not_read: list[str] = []
        self._problems = atlas.problems
        self._options = known, keywords, columns
        self._different: set[str] = set()
        self._namesakes: dict[str, list[str]] = {}
        for problem_id in atlas.problems.by_id:
            self._namesakes.setdefault(name_of(problem_id), []).append(problem_id)
        self._by_identity: dict[str, dict[str | None, list[str]]] = {}

    @property
    def different_statements(self) -> list[str]:
        """The problems that have no proof, though a proof of another statement has their name."""
        return sorted(self._different - self.tactics.keys())

    def near_ids(self) -> dict[str, str]:
        """For each unmatched name that is a slip away from a problem's id, that id."""
        nearest = self._problems.speller.nearest
        return {name: near for name in sorted(self.unmatched) if (near := nearest(name))}

    def _example_of(self, names: Collection[str]) -> str:
        """One of some unmatched names for a message, with the id that it may stand for."""
        for name, near in self.near_ids().items():
            if name in names:
                return f"{quote(name)}, which is near to the id {quote(near)}"
        return quote(min(names))

    def notes(self) -> Iterator[str]:
        """What the sources held that was not counted, or was counted on trust."""
        if different := self.different_statements:
            yield (
                f"Not counted: the proofs for {count(len(different), 'problem')}, which prove "
                f"another statement than the atlas has: {listing(map(quote, different))}."
            )
        if self.unfinished:
            yield f"Not counted: {count(self.unfinished, 'failed or unfinished attempt')}."
        if self.unmatched:
            number, example = len(self.unmatched), self._example_of(self.unmatched)
            yield f"No problem has the id of {count(number, 'proof')}, such as {example}."
        if self.by_id_alone:
            yield (
                f"Matched by id alone, with no statement to compare: "
                f"{count(len(self.by_id_alone), 'proof')}."
            )
        if self.not_read:
            yield not_read_note(self.not_read)

    def read(self, source: str, workspace: Workspace) -> None:
        """Takes in a source. Raises `AtlasError` if no proof in it has a problem's name."""
        files, not_read = files_in([source])
        self.not_read += not_read
        strangers, has_match = set(), False
        for file in files:
            for one in attempts_in(file, *self._options):
                workspace.activity = f"Reading proofs: {len(self.tactics):,} so far"
                if isinstance(one, UnknownColumns) and len(files) == 1:
                    raise AtlasError(f"{one.place}: {one.cause}")
                if isinstance(one, Skipped):
                    self.skipped.append(one)
                    workspace.tell(str(one))
                elif name := self._id_for(one.name):
                    has_match = self._take(one, name) or has_match
                elif not one.theorems:
                    self.unfinished += 1
                elif one.theorems[-1].is_finished and not one.is_helper:
                    strangers.add(one.name)
        self.unmatched |= strangers
        if not (has_match or strangers):
            raise AtlasError(
                f"{source} has no finished proof, so none matches: each theorem or row has no "
                "proof, is marked as failed, or rests on sorry or an axiom"
            )
        if not has_match:
            raise AtlasError(
                f"no proof in {source} matches a problem: the atlas has no id such as "
                f"{self._example_of(strangers)}"
            )

    def _id_for(self, name: str) -> str | None:
        """An attempt's name as the atlas has it, if that has a problem of the name."""
        forms = name, _SAMPLE_NUMBER.sub("", name)
        return next((form for form in forms if name_of(form) in self._namesakes), None)

    def _take(self, attempt: Attempt, name: str) -> bool:
        """Counts an attempt, and says whether it is a finished proof, of whatever statement."""
        # The helpers beside a row's theorem can be finished while it is not.
        named = [one for one in attempt.theorems if one.name == name_of(name)]
        meant = named or attempt.theorems[-1:]
        for one in reversed(attempt.theorems):
            if one.is_finished and (problem := self._problem_of(one, name, is_meant=one in meant)):
                if problem not in self.tactics:
                    self.tactics[problem] = one.tactics
                    if one.statement is None or self._identity(problem) is None:
                        self.by_id_alone.add(problem)
                return True
        if meant and meant[-1].is_finished:
            family = self._namesakes[name_of(name)]
            self._different.add(name if name in self._problems.by_id else family[0])
            return True
        self.unfinished += 1
        return False

    def _problem_of(self, proved: Proved, name: str, *, is_meant: bool) -> str | None:
        """The problem that a theorem is, among those of a name."""
        if (family := name_of(name)) not in self._by_identity:
            by_identity = self._by_identity[family] = {}
            for problem in self._namesakes[family]:
                by_identity.setdefault(self._identity(problem), []).append(problem)
        if proved.statement is not None:
            same = self._by_identity[family].get(identity_of(proved.statement), [])
            if name != family and name in same:
                return name
            if same:  # Twins whose names mean different things take their proofs in turn.
                return next((one for one in same if one not in self.tactics), same[0])
        is_comparable = proved.statement is not None and self._identity(name) is not None
        return name if is_meant and name in self._problems.by_id and not is_comparable else None

    def _identity(self, problem_id: str) -> str | None:
        problem = self._problems.by_id.get(problem_id)
        statement = problem and parse_statement(problem)
        return identity_of(statement.text) if isinstance(statement, Statement) else None
