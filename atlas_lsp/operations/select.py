"""`load`: an atlas in memory, from which a prover selects for new problems."""

import os
from collections.abc import Iterable

from atlas_lsp.analysis.selector import Selection, Selector
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import CARDS, SEAL, TAG_RULES
from atlas_lsp.engine.findings import Finding, Severity
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.disclosure import seal_state
from atlas_lsp.evidence.seal.rules import SEAL_BROKEN
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.rules.files import FILE_MISSING
from atlas_lsp.rules.tags import TAGS_STALE
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import require_list


class LoadedAtlas:
    """An atlas's cards and rules in memory, as `load` gives them.

    It never touches the disk again. Threads can share it, and it can be pickled.
    """

    def __init__(self, _selector: Selector, /) -> None:
        self._selector = _selector

    @property
    def seal_digest(self) -> str | None:
        """The digest of the atlas's seal, for a prover to log. None if it is not sealed."""
        return self._selector.seal_digest

    def select(
        self,
        statement: str | None = None,
        *,
        tags: Iterable[str] | None = None,
        terms: Iterable[str] | None = None,
        candidates: Iterable[str] | None = None,
    ) -> Selection:
        """Selects a strategy for a Lean statement, for `tags` and `terms`, or for both together.

        With no `candidates`, every card competes. Raises `AtlasError` if the statement cannot be
        read, the atlas has no rules to tag it with, or a candidate has no card.
        """
        if not isinstance(statement, str | None):
            raise TypeError("statement must be a string")
        return self._selector.select(
            statement,
            _strings("tags", tags),
            _strings("terms", terms) or (),
            _strings("candidates", candidates),
        )


@operation
def load(path: AnyPath = ".") -> LoadedAtlas:
    """Reads one atlas, to select from it for new problems.

    Raises `AtlasError` if there is no atlas, or if it leaks, has an error in its cards or rules, or
    has a broken seal.
    """
    atlas = current_workspace().check(atlas_of(os.fspath(path)))
    require_list(atlas, CARDS, "the atlas cannot select")
    errors = atlas.snapshot.findings_of(lambda rule: rule.severity is Severity.error)
    errors.sort(key=lambda finding: (not finding.rule.is_leak, finding.rule is not SEAL_BROKEN))
    for finding in errors:
        if why := _bars_selecting(atlas.snapshot, finding):
            first = atlas.locate(finding)
            raise AtlasError(
                f"the atlas cannot select, as {why}: {first.position}: {first.message}"
            )
    return LoadedAtlas(Selector(atlas.snapshot))


def _bars_selecting(snapshot: Snapshot, error: Finding) -> str | None:
    """Why this error forbids selecting from the atlas, or None if it does not."""
    if error.rule.is_leak:
        return "it leaks"
    if error.rule is SEAL_BROKEN or error.file == SEAL.file:
        return "its seal is broken"
    seal = snapshot.seal
    to_mend = seal.files_to_mend if seal else ()
    if seal and to_mend and (error.file in to_mend or error.rule is FILE_MISSING):
        return f"its seal {seal_state(seal)}"
    if error.file in (CARDS.file, TAG_RULES.file):
        return "it has an error"
    if seal is None:
        return None
    # A prover derives the tags anew, and would log the digest with selections that are not sealed.
    is_sealed = error.rule is TAGS_STALE and error.record and error.record.id in seal.problem_ids
    return "the tags of a sealed problem are stale" if is_sealed else None


def _strings(name: str, given: Iterable[str] | None) -> list[str] | None:
    if given is None:
        return None
    # A set is sorted, so that the same call gives the same result in every process.
    items = sorted(given) if isinstance(given, set | frozenset) else list(given)
    if isinstance(given, str) or not all(isinstance(item, str) for item in items):
        raise TypeError(f"{name} must be a list of strings")
    return items
