"""How a kind of file is described. The kinds themselves are declared in `atlas.files`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from atlas_lsp.text.tree import Path

E_co = TypeVar("E_co", covariant=True)

EACH = 0  # In a path that is a pattern, every index of a list.


def as_pattern(path: Path) -> Path:
    """`path` with each index replaced by `EACH`."""
    return tuple([EACH if isinstance(step, int) else step for step in path])


class FileKind(Generic[E_co]):
    """One kind of file. Reading, scanning, symbols, navigation and completion follow from it.

    Args:
        file: Its name in an atlas's folder.
        list_key: The top-level key of its list of records. With none, the file is one piece.
        id_key: The key of a record's id.
        noun: What a message calls one record.
        openers: Keys that can open a record, and no object inside one. After a syntax error,
            reading resumes at the next of these or at `id_key`.
        entry: The class that reads a record, if the plain `Entry` will not do.
        has_schema: Whether `schemas` has a schema of the file's name.
        required: Whether every atlas must have it.
        marks_atlas: Whether a folder that holds it is an atlas.
        defines: The category of name that its ids belong to, such as "strategy".
        uses: Where else it holds names: patterns from the top of the file, and their categories.
            A name there that the atlas does not define is an error.
        has_own_use_checks: Whether other rules judge the names in `uses`, so that the general
            check for undefined names leaves this kind alone.
        nesting: For a key whose value can hold more of its own sort, the steps that lead to those.
            `uses` need not spell them out.
        caption_key: The field that is shown beside an id in symbols and completions.
        new_record_keys: The keys that completion writes into a new record, beside required ones.
        scan_keys: Whether forbidden keys and flags are errors in it. Tokens always are.
        is_evidence: Whether selections depend on it, so that it may hold no proof or answer.
        is_frozen: Whether it must never be edited, so that a name in it cannot be renamed.
        public_keys: For the objects at some patterns, the only keys whose values may be shown.
        must_draw: For a negative fixture, the code of the rule that it breaks on purpose.
    """

    def __init__(
        self,
        file: str,
        *,
        list_key: str = "",
        id_key: str = "",
        noun: str = "record",
        openers: tuple[str, ...] = (),
        entry: Callable[..., E_co] | None = None,
        has_schema: bool = True,
        required: bool = False,
        marks_atlas: bool = False,
        defines: str | None = None,
        uses: Mapping[Path, str] | None = None,
        has_own_use_checks: bool = False,
        nesting: Mapping[str, tuple[Path, ...]] | None = None,
        caption_key: str = "",
        new_record_keys: tuple[str, ...] = (),
        scan_keys: bool = True,
        is_evidence: bool = False,
        is_frozen: bool = False,
        public_keys: Mapping[Path, frozenset[str]] | None = None,
        must_draw: str | None = None,
    ) -> None:
        self.file = file
        self.list_key = list_key
        self.id_key = id_key
        self.noun = noun
        self.openers = openers
        self.entry = entry
        self.has_schema = has_schema
        self.required = required
        self.marks_atlas = marks_atlas
        self.defines = defines
        self.uses = uses or {}
        self.has_own_use_checks = has_own_use_checks
        self.nesting = nesting or {}
        self.caption_key = caption_key
        self.new_record_keys = new_record_keys
        self.scan_keys = scan_keys
        self.is_evidence = is_evidence
        self.is_frozen = is_frozen
        self.public_keys = public_keys or {}
        self.must_draw = must_draw
        # Every place that holds a name, the ids included.
        self.names: dict[Path, str] = dict(self.uses)
        if defines:
            self.names[list_key, EACH, id_key] = defines

    def category_at(self, pattern: Path) -> str | None:
        """The category of the name that a place holds, if it holds one."""
        for key, ways in self.nesting.items():
            at = pattern.index(key) + 1 if key in pattern else len(pattern)
            while way := next((one for one in ways if pattern[at : at + len(one)] == one), None):
                pattern = pattern[:at] + pattern[at + len(way) :]
        return self.names.get(pattern)

    def strings_at(self, value: Any, pattern: Path, path: Path = ()) -> Iterator[tuple[Path, str]]:
        """Each string that a pattern leads to in `value`, with its path. It follows `nesting`."""
        if not pattern:
            if isinstance(value, str):
                yield path, value
            return
        for below, inner in _members(value, pattern[:1]):
            pending = [((*path, *below), inner)]
            for at, holder in pending:
                yield from self.strings_at(holder, pattern[1:], at)
                for way in self.nesting.get(str(pattern[0]), ()):
                    pending += [((*at, *steps), nested) for steps, nested in _members(holder, way)]


def _members(value: Any, pattern: Path) -> list[tuple[Path, Any]]:
    """Each value that a pattern leads to, with its path."""
    found: list[tuple[Path, Any]] = [((), value)]
    for step in pattern:
        if step == EACH:
            lists = [(path, one) for path, one in found if isinstance(one, list)]
            found = [((*path, i), item) for path, one in lists for i, item in enumerate(one)]
        else:
            objects = [(path, one) for path, one in found if isinstance(one, dict)]
            found = [((*path, step), one[step]) for path, one in objects if step in one]
    return found
