"""Opens the atlas that an import goes into, and gives it in memory the files that it lacks."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from atlas_lsp.analysis.analyse import context_of
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CARDS, KIND_OF_FILE, PROBLEMS, REQUIRED, TAG_RULES
from atlas_lsp.atlas.table import Table
from atlas_lsp.atlas.tagging import Tagging
from atlas_lsp.engine.context import Contents
from atlas_lsp.engine.findings import Rule
from atlas_lsp.engine.tag_usage import tags_of_cards, tags_of_problems
from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.links.format import IMPORTS_KEY, LINK_KEY, link_of
from atlas_lsp.importing.starter_choice import fitting_starter
from atlas_lsp.importing.starter_files import empty, rules_around, starter
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.rules import files, references, shape, tags
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.workspace.examine import Examined, examine_alone
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.inputs import Recorder
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.paths import key_of
from atlas_lsp.workspace.report import Locator
from atlas_lsp.workspace.writing import require_folder_or_nothing

# With one of these in a file, an edit there could land in the wrong place or on the wrong record.
_BROKEN = (
    *(files.SYNTAX, files.FILE_UNREADABLE, files.LIMIT_EXCEEDED, files.DUPLICATE_KEY),
    *(shape.SCHEMA, references.DUPLICATE_ID, tags.RULE_INVALID),
)
_NEEDED = {kind.file: kind for kind in (*REQUIRED, TAG_RULES)}


class Destination:
    """The atlas that is imported into.

    Making one raises `AtlasError` if a file of the atlas is broken, or if a starter is named for an
    atlas that is not new.

    Attributes:
        as_found: Its analysis as it is on disk.
        new_files: The files that it lacked.
        snapshot: Its analysis with those, and without its sources.
        context: The atlas with its sources, which `recorder` reads when they are asked for.
        adopts_rules: Whether it has cards of its own, and gets its first tag rules.
        notes: What the user should know of the new files.
    """

    def __init__(self, folder: str, workspace: Workspace, named_starter: str | None) -> None:
        require_folder_or_nothing(folder)  # A dry run takes no lock, which would see to this.
        self.folder = folder
        self.workspace = workspace
        self.new_files: dict[FileKind[Any], File] = {}
        self.notes: list[str] = []
        self._real = os.path.realpath(folder)
        self._named_starter = named_starter
        workspace.settings(folder)  # So that its policy masks the errors below.
        self.as_found = self._examine(None)
        absent = [kind for name, kind in _NEEDED.items() if name not in self.snapshot.files]
        self._is_new = {CARDS, TAG_RULES} <= {*absent} and not self.snapshot.atlas.problems.entries
        if named_starter and not self._is_new:
            own = "problems" if TAG_RULES in absent else "tag rules"
            raise AtlasError(
                f"nothing was imported: --starter is for a new atlas, and {folder} has "
                f"{own if CARDS in absent else 'cards'} of its own. Leave the flag out, or import "
                "into an empty folder"
            )
        self.adopts_rules = TAG_RULES in absent and CARDS not in absent
        if absent:
            self.new_files = {kind: empty(kind) for kind in absent}
            self._examine(self.snapshot)
        _require_own_keys(self.snapshot.atlas.problems)
        self.recorder = Recorder(workspace.disk, {})
        own_files = {KIND_OF_FILE[name]: file for name, file in self.snapshot.files.items()}
        contents = Contents(own_files, AtlasFolder(self._real, self.recorder))
        self.context = context_of(contents, self.snapshot.settings, self.snapshot)

    @property
    def tagging(self) -> Tagging:
        """Its tag rules, and what they say of its problems."""
        assert self.snapshot.atlas.tagging
        return self.snapshot.atlas.tagging

    def _examine(self, earlier: Snapshot | None) -> Examined:
        """Analyses the atlas with its new files, and keeps the result as `snapshot`."""
        buffers = {
            key_of(os.path.join(self._real, kind.file)): file
            for kind, file in self.new_files.items()
        }
        examined = examine_alone(self._real, self.workspace.disk, buffers, earlier)
        if examined.snapshot is None:
            raise examined.failure or AssertionError
        self.snapshot: Snapshot = examined.snapshot
        self.require_none_of(_BROKEN)
        return examined

    def require_none_of(self, rules: Collection[Rule]) -> None:
        """Raises `AtlasError` at the first finding of these rules in a file that is needed."""
        for finding in self.snapshot.findings_of(lambda rule: rule in rules):
            if finding.file in _NEEDED:
                first = Locator(self.folder, self.snapshot).locate(finding)
                raise AtlasError(f"nothing was imported: {first.position}: {first.message}")

    def settle_rules(self, by_file: Iterable[Sequence[SourceTheorem]]) -> None:
        """Gives an atlas with no tag rules those of the starter that fits these theorems."""
        if CARDS in self.new_files and not self._is_new:
            self.notes.append(f"{CARDS.file} has no cards yet, so every case will be a miss.")
        if TAG_RULES not in self.new_files:
            return
        name, why = self._named_starter, ""
        if not name:
            name, reason = fitting_starter(by_file, self.context.held_out)
            why = f": {reason}"
        if self._is_new:
            self._start_with(name, why)
        else:
            self._add_rules_of(name, why)
        self._examine(self.snapshot)

    def _start_with(self, name: str, why: str) -> None:
        self.new_files |= {kind: starter(name, kind) for kind in (CARDS, TAG_RULES)}
        other = " For the other starter, import into a new folder with --starter." if why else ""
        self.notes.append(f"The atlas starts with the cards and tag rules for {name}{why}.{other}")

    def _add_rules_of(self, name: str, why: str) -> None:
        context = self.snapshot.context
        used = tags_of_cards(context) | tags_of_problems(context)
        # A rule would take over a term that the author set, or add one, and so move a score.
        rules, left_out = rules_around(name, used, with_terms=not context.problems.entries)
        self.new_files[TAG_RULES] = rules
        self.notes.append(
            f"{TAG_RULES.file} has the starter's rules for {name}{why}. It lists the atlas's own "
            f"{count(len(used), 'tag')} as hand-set. "
            "Give those rules, or let cards read the new tags."
        )
        if left_out:
            names = listing(map(quote, left_out), 20)
            self.notes.append(
                f"Starter rules that depend on a hand-set tag were left out: {names}."
            )


def _require_own_keys(problems: Table[Problem]) -> None:
    """Raises `AtlasError` if the author keeps something else under a key that an import writes."""
    stored = problems.top_level.get(IMPORTS_KEY) or []
    if not (isinstance(stored, list) and all(isinstance(one, dict) for one in stored)):
        taken = f"{IMPORTS_KEY} is no list of imports"
    elif odd := next(
        (p for p in problems.entries if p.fields.get(LINK_KEY) and not link_of(p)), None
    ):
        taken = f"the {LINK_KEY} of {quote(odd.id or '')} has no path and name"
    else:
        return
    raise AtlasError(
        f"nothing was imported: in {PROBLEMS.file}, {taken}. An import writes that key, so rename "
        "or remove yours"
    )
