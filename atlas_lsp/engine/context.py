"""The `Context`, through which every check of the whole atlas reads its data."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from atlas_lsp.atlas.entries import Card, Case, Entry, Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, TAG_RULES
from atlas_lsp.atlas.linked import Folder, Reference, SourceTree, Target
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome, Scorer
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.case_view import CaseView
from atlas_lsp.engine.cases import CaseResults, check_cases
from atlas_lsp.engine.guard import Guard
from atlas_lsp.engine.queries import Database, QueryReader, is_same, query
from atlas_lsp.engine.tables import read_table
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record

if TYPE_CHECKING:  # Only an atlas with tag rules loads these, and with them the Lean reader.
    from atlas_lsp.atlas.tagging import Tagging
    from atlas_lsp.atlas.vocabulary import Flaw, Vocabulary
    from atlas_lsp.evidence.leaks.policy import Policy

E = TypeVar("E", bound=Entry)
T = TypeVar("T")

# A quick pass over many entries that returns the ones worth a full check. It may return too many,
# but must never leave out an entry that would give a result.
Prefilter = Callable[..., Iterable[Any]]
_PREFILTER_BATCH = 500  # Few enough entries to stay in the cache of the processor.


class Settings(NamedTuple):
    """The settings that apply to one atlas."""

    policy: "Policy"
    ignore: frozenset[str] = frozenset()
    strict: bool = False
    search_run: str | None = None  # For hovers only.
    forbidden_keys: frozenset[str] = frozenset()  # In their plain spelling.
    max_miss_rate: float | None = None
    max_tie_rate: float | None = None
    attempts: str | None = None  # For hovers, lenses and the board only.


class Contents(NamedTuple):
    """An atlas's own files, and the folder that gives the files which they point to."""

    files: Mapping[FileKind[Any], File]
    folder: Folder | None = None


class _OfFolder(NamedTuple):
    """The name of an input that is got from the folder: a method of `Folder`, and its argument."""

    method: str
    argument: Hashable


class Question(NamedTuple, Generic[T]):
    """Work that is too slow for a check, such as a solver's: a function, and all that it reads.

    It must pickle, since the server solves it in another process. If that dies, the answer is
    `if_failed`.
    """

    function: Callable[..., T]
    arguments: tuple[Hashable, ...]
    if_failed: T

    def solve(self) -> T:
        """The answer, which is never None."""
        return self.function(*self.arguments)


Answers = Mapping[Question[Any], object]


def new_database(
    contents: Contents,
    settings: Settings,
    guard: Guard,
    answers: Answers,
    earlier: Database | None = None,
) -> Database:
    """A database whose inputs are all that a `Context` can read."""
    folder = contents.folder
    inputs: dict[Any, object] = {Settings: settings, Guard: guard, Folder: folder and folder.path}
    inputs.update(contents.files)
    inputs.update(answers)

    def fetch(name: Hashable) -> object:
        if folder and isinstance(name, _OfFolder):
            return getattr(folder, name.method)(name.argument)
        return None

    return Database(inputs, fetch, Context, earlier)


@lru_cache(maxsize=8)
def _nothing(entries: int) -> tuple[None, ...]:
    """The usual result of a check: nothing for any entry. Sharing one tuple saves memory."""
    return (None,) * entries


class Context(QueryReader):
    """One atlas, as a check or a query sees it. Every read is recorded, so no result goes stale."""

    @property
    def settings(self) -> Settings:
        """The atlas's settings."""
        settings: Settings = self.ask((None, Settings))
        return settings

    @property
    @query
    def forbidden_keys(self) -> frozenset[str]:
        """The setting `forbidden_keys` alone, so that its readers ignore changes to the others."""
        return self.settings.forbidden_keys

    def file(self, kind: FileKind[Any]) -> File | None:
        """The file of a kind, or None if the atlas has none."""
        file: File | None = self.ask((None, kind))
        return file

    def target(self, reference: Reference) -> Target:
        """Where a path that one of the atlas's files gives leads."""
        target: Target | None = self.ask((None, _OfFolder("follow", reference)))
        return target or Target(reference.path)

    @property
    def folder(self) -> str | None:
        """The atlas's absolute path. None if only its own files are analysed."""
        path: str | None = self.ask((None, Folder))
        return path

    def source(self, name: str) -> File | None:
        """A file of statements, by its path from the atlas. None if it is absent."""
        file: File | None = self.ask((None, _OfFolder("source", name)))
        return file

    def tree(self, name: str) -> SourceTree:
        """The files of statements at or below a path from the atlas."""
        tree: SourceTree = self.ask((None, _OfFolder("tree", name)))
        return tree

    def is_expected(self, name: str) -> bool:
        """Whether every checkout should have a path: it is in git's work tree and not ignored."""
        return bool(self.ask((None, _OfFolder("is_expected", name))))

    @query
    def table(self, kind: FileKind[E]) -> Table[E]:
        """The entries of a file. An absent file has an empty table."""
        return read_table(kind, self.file(kind), self.previous, self._guard, self.forbidden_keys)

    @property
    def cards(self) -> Table[Card]:
        """The strategy cards."""
        return self.table(CARDS)

    @property
    def problems(self) -> Table[Problem]:
        """The problems."""
        return self.table(PROBLEMS)

    @property
    def cases(self) -> Table[Case]:
        """The cases."""
        return self.table(CASES)

    @property
    @query
    def held_out(self) -> frozenset[str]:
        """The splits that nobody may tune on."""
        return self._guard.held_out_splits(self.problems, self._misplaced_splits())

    @query
    def _misplaced_splits(self) -> frozenset[str]:
        return self._guard.misplaced_splits([self.cards, self.cases, self.table(TAG_RULES)])

    @property
    @query
    def scorer(self) -> Scorer:
        """The scorer. It stays the same object while no card's scoring part changes."""
        strategies = [card.strategy for card in self.cards.by_id.values()]
        previous: Scorer | None = self.previous
        return previous.revised(strategies) if previous else Scorer(strategies)

    @property
    @query
    def tagging(self) -> "Tagging | None":
        """What the tag rules say of each problem. None if the atlas has no rules file."""
        if not self.has(TAG_RULES):
            return None
        from atlas_lsp.atlas.tagging import parse_statement, tag_problems

        statements = self.each(PROBLEMS, parse_statement)
        return tag_problems(self._vocabulary(), self.problems, statements, self.previous)

    @query
    def _vocabulary(self) -> "Vocabulary":
        new, _ = self._read_rules()
        old: Vocabulary | None = self.previous
        return old if old and old.rules == new.rules and old.judges_as(new) else new

    @query
    def _read_rules(self) -> "tuple[Vocabulary, list[Flaw]]":
        from atlas_lsp.atlas.vocabulary import read_vocabulary

        return read_vocabulary(self.table(TAG_RULES))

    @property
    def flaws(self) -> "list[Flaw]":
        """The errors that keep tag rules from being used."""
        return self._read_rules()[1]

    @property
    @query
    def case_results(self) -> CaseResults:
        """The atlas, with each case's outcome and findings."""
        atlas = Atlas(
            self.cards,
            self.problems,
            self.cases,
            self.scorer,
            self.tagging,
            self.held_out,
            self._guard.is_held_out,
        )
        return check_cases(atlas, self.previous)

    @property
    def atlas(self) -> Atlas:
        """The cards, problems and cases together."""
        return self.case_results.atlas

    @property
    @query
    def outcomes(self) -> tuple[Outcome | None, ...]:
        """Each case's outcome, in step with `cases.entries`. None is a case with no score."""
        new, old = self.case_results.outcomes, self.previous
        return old if old == new else new

    def case_at(self, record: Record | None) -> CaseView:
        """The view of the case that was read from a record."""
        return self.case_results.view_of(record)

    def each(
        self,
        kind: FileKind[E],
        function: Callable[..., T],
        *given: Hashable,
        prefilter: Prefilter | None = None,
    ) -> tuple[T | None, ...]:
        """`function(entry, *given)` for each entry, worked out anew only for those that changed.

        Whatever else `function` depends on must be `given`, or be bound in it as in a closure.
        If no result changes, the same tuple is returned and a check that reads it is not rerun.
        An entry that `prefilter(entries, *given)` leaves out has the result None.
        """
        return self._each(kind, function, prefilter, given)

    @query
    def _each(
        self,
        kind: FileKind[E],
        function: Callable[..., T],
        prefilter: Prefilter | None,
        given: tuple[Hashable, ...],
    ) -> tuple[T | None, ...]:
        table, previous = self.table(kind), self.previous
        # This query reads only the table, so whenever it reruns, `table.splice` describes the
        # change since `previous`.
        start, old_end, new_end = table.splice if previous else (0, 0, len(table.entries))
        entries = table.entries[start:new_end]
        fresh: tuple[T | None, ...]
        if prefilter and entries:
            starts = range(0, len(entries), _PREFILTER_BATCH)
            picked = (prefilter(entries[at : at + _PREFILTER_BATCH], *given) for at in starts)
            found = {entry: function(entry, *given) for entry in chain.from_iterable(picked)}
            fresh = tuple(map(found.get, entries)) if found else _nothing(len(entries))
        else:
            fresh = tuple(map(function, entries, *map(repeat, given)))
        old: tuple[T | None, ...] = previous or ()
        if old_end == new_end and all(map(is_same, old[start:old_end], fresh)):
            return old
        return old[:start] + fresh + old[old_end:]

    @query
    def has(self, kind: FileKind[Any]) -> bool:
        """Whether the atlas has a file, so that a reader of this alone ignores edits to it."""
        return self.file(kind) is not None

    @query
    def all_readable(self, kind: FileKind[Any]) -> bool:
        """The table's `all_readable` alone, so that its readers ignore other edits to the file."""
        return self.table(kind).all_readable

    def answer(self, question: Question[T]) -> T | None:
        """The answer to a slow question, or None until the caller of the analysis has solved it."""
        answer: T | None = self.ask((None, question))
        return answer

    def supposing(self, files: Mapping[FileKind[Any], File]) -> "Context":
        """The context of an imagined atlas that has our settings and only these files."""
        return Context(new_database(Contents(files), self.settings, self._guard, {}))

    @property
    def _guard(self) -> Guard:
        guard: Guard = self.ask((None, Guard))
        return guard
