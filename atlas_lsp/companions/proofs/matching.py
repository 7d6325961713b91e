"""Gives each problem of an atlas the first finished proof that has its name and its statement."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Set
from contextlib import suppress

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.companions.proofs.reading import OfferedProof, proofs_in
from atlas_lsp.companions.proofs.verdicts import Objection
from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.ids import name_of
from atlas_lsp.importing.rows import Columns, UnknownColumns
from atlas_lsp.importing.sources import Skipped, files_in, not_read_note
from atlas_lsp.lean.finished import Proved
from atlas_lsp.lean.meaning import Tokens, definitions_of
from atlas_lsp.lean.sameness import identity_of
from atlas_lsp.lean.statement import Statement, read_statement
from atlas_lsp.lean.terms import read_term
from atlas_lsp.lean.tokens import LeanError
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.workspace.load import Workspace

_SAMPLE_NUMBER = re.compile(r"_g[0-9]+\Z")  # Goedel-Prover calls its tries ID_g0, ID_g1 and so on.
_MOST_OBJECTIONS = 5  # That a report names.


class MatchedProofs:
    """The proofs of some sources, matched to an atlas's problems.

    Attributes:
        tactics: For each problem that has a proof, which of the `known` tactics that uses.
        by_id_alone: Those of them for which the proof or the problem had no statement to compare.
        unmatched: The names of the finished proofs that no problem has.
        unfinished: How many attempts failed, break off, or rest on `sorry` or an axiom.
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
        self._without_variables: set[str] = set()
        self._objections = Counter[Objection]()
        self._meanings: dict[str, list[frozenset[Tokens]]] = {}  # By the first of some twins.
        self._namesakes: dict[str, list[str]] = {}
        for problem_id in atlas.problems.by_id:
            self._namesakes.setdefault(name_of(problem_id), []).append(problem_id)
        self._by_identity: dict[str, dict[str | None, list[str]]] = {}

    @property
    def different_statements(self) -> list[str]:
        """The problems that have no proof, though a proof of another statement has their name."""
        return sorted(self._different - self.tactics.keys())

    def near_ids(self) -> dict[str, str]:
        """For each unmatched name that is a problem's id but for a slip or a namespace, that id."""
        if not self.unmatched:
            return {}  # The speller takes time to build.
        nearest, ids = self._problems.speller.nearest, self._problems.by_id
        by_last_part = {one.rpartition(".")[2]: one for one in reversed(ids)}

        def near(name: str) -> str | None:
            last = name.rpartition(".")[2]
            return nearest(name) or (
                last if last in ids else by_last_part.get(last) or nearest(last)
            )

        return {name: found for name in sorted(self.unmatched) if (found := near(name))}

    def _example_of(self, names: Collection[str]) -> str:
        """One of some unmatched names for a message, with the id that it may stand for."""
        for name, near in self.near_ids().items():
            if name in names:
                return f"{quote(name)}, which is near to the id {quote(near)}"
        return quote(min(names))

    def notes(self) -> Iterator[str]:
        """Sentences on what was not counted, or was counted without a full comparison."""
        if different := self.different_statements:
            yield (
                f"Not counted: the proofs for {count(len(different), 'problem')}, which prove "
                f"another statement than the atlas has: {listing(map(quote, different))}."
            )
        if self.unfinished:
            yield f"Not counted: {count(self.unfinished, 'failed or unfinished attempt')}."
        yield from self._verdict_notes()
        if self.unmatched:
            number, example = len(self.unmatched), self._example_of(self.unmatched)
            proofs = count(number, "proof")
            yield f"Not counted: {proofs} whose name is no problem's id, such as {example}."
        if self.by_id_alone:
            yield (
                f"Matched by id alone, with no statement to compare: "
                f"{count(len(self.by_id_alone), 'proof')}."
            )
        if self._without_variables:
            yield (
                f"Matched without the section variables, which the atlas's statements lack: "
                f"{count(len(self._without_variables), 'proof')}. Import the problems again to "
                "compare those too."
            )
        if self.not_read:
            yield not_read_note(self.not_read)

    def _verdict_notes(self) -> Iterator[str]:
        """Which columns and values marked attempts as failed. Those in doubt come first."""
        ranked = sorted(self._objections.most_common(), key=lambda pair: pair[0].is_clear)
        for (column, value, is_clear), number in ranked[:_MOST_OBJECTIONS]:
            said = f"The column {quote(column)} has {value} for {count(number, 'attempt')}"
            yield (
                f"{said}."
                if is_clear
                else f"{said}, which is not known to mean success. If it does, change it to "
                '"success", or name the column that has the verdict with --column success=COLUMN.'
            )

    def read(self, source: str, workspace: Workspace) -> None:
        """Takes in a source. Raises `AtlasError` if no proof in it has a problem's name."""
        files, not_read = files_in([source])
        self.not_read += not_read
        strangers, has_match = set(), False
        for file in files:
            for one in proofs_in(file, *self._options):
                workspace.activity = f"Reading proofs: {len(self.tactics):,} so far"
                if isinstance(one, UnknownColumns) and len(files) == 1:
                    raise AtlasError(f"{one.place}: {one.cause}")
                if isinstance(one, Skipped):
                    self.skipped.append(one)
                    workspace.tell(str(one))
                elif one.objection:
                    self.unfinished += 1
                    self._objections[one.objection] += 1
                elif name := self._id_for(one.name):
                    has_match = self._take(one, name) or has_match
                elif not one.theorems:
                    self.unfinished += 1
                elif one.theorems[-1].is_finished and not one.is_helper:
                    strangers.add(one.name)
        self.unmatched |= strangers
        if not (has_match or strangers):
            cause = (
                f"{source} has no finished proof: each theorem or row has no proof, is marked as "
                "failed, breaks off, or rests on sorry or an axiom"
            )
            raise AtlasError(" ".join([f"{cause}.", *self._verdict_notes()]).removesuffix("."))
        if not has_match:
            raise AtlasError(
                f"no proof in {source} matches a problem: the atlas has no id such as "
                f"{self._example_of(strangers)}"
            )

    def _id_for(self, name: str) -> str | None:
        """A proof's name, less any number of its sample, if some problem has that name."""
        forms = name, _SAMPLE_NUMBER.sub("", name)
        return next((form for form in forms if name_of(form) in self._namesakes), None)

    def _take(self, offered: OfferedProof, name: str) -> bool:
        """Counts a proof, and says whether it is finished, whatever statement it proves."""
        theorems, family = offered.theorems, name_of(name)
        # The helpers beside a row's theorem can be finished while it is not.
        meant = (
            [one for one in theorems if family in (one.name, one.name.rpartition(".")[2])]
            or [one for one in theorems if self._stated_by(one, family)]
            or [one for one in theorems if one.name and not one.is_helper][-1:]
            or theorems[-1:]
        )
        for one in reversed(theorems):
            if not one.is_finished or one.is_redefined:
                continue
            if same := self._stated_by(one, family):
                self._count(self._among(same, one, offered, name), one)
                return True
            is_comparable = one.statement is not None and self._identity(name) is not None
            if one in meant and name in self._problems.by_id and not is_comparable:
                self._count(name, one)
                return True
        if meant and meant[-1].is_finished:
            self._different.add(
                name if name in self._problems.by_id else self._namesakes[family][0]
            )
            return True
        self.unfinished += 1
        return False

    def _count(self, problem: str, proved: Proved) -> None:
        if problem not in self.tactics:
            self.tactics[problem], identity = proved.tactics, self._identity(problem)
            if proved.statement is None or identity is None:
                self.by_id_alone.add(problem)
            elif identity != identity_of(proved.statement):
                self._without_variables.add(problem)

    def _stated_by(self, proved: Proved, family: str) -> list[str]:
        """The problems of a name that have a theorem's statement."""
        if proved.statement is None:
            return []
        if (by_identity := self._by_identity.get(family)) is None:
            by_identity = self._by_identity[family] = {}
            for problem in self._namesakes[family]:
                by_identity.setdefault(self._identity(problem), []).append(problem)
        if same := by_identity.get(identity_of(proved.statement)):
            return same
        # An atlas from version 0.2 has statements without their section variables. Those must
        # leave a name unbound, or a prover could pass off an added hypothesis as a variable.
        with suppress(LeanError):
            own = read_statement(proved.written).text
            if read_term(own).free_names - read_term(proved.statement).free_names:
                return by_identity.get(identity_of(own), [])
        return []

    def _among(self, twins: list[str], proved: Proved, offered: OfferedProof, name: str) -> str:
        """Which of the problems with one name and one statement a proof is for.

        They differ in definitions that the atlas does not keep. So each new set of definitions
        takes the next problem, and a further proof with the same ones takes the same.
        """
        if name != name_of(name) and name in twins:
            return name
        if not twins[1:] or not (own := definitions_of(proved.written, offered.surroundings)):
            return twins[0]
        seen = self._meanings.setdefault(twins[0], [])
        if own not in seen and len(seen) < len(twins):
            seen.append(own)
        return twins[seen.index(own) if own in seen else 0]

    def _identity(self, problem_id: str) -> str | None:
        problem = self._problems.by_id.get(problem_id)
        statement = problem and parse_statement(problem)
        return identity_of(statement.text) if isinstance(statement, Statement) else None
