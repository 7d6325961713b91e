"""The rules that hold an atlas to its sources. An atlas with no links loads nothing more."""

from collections.abc import Iterable, Sequence

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.checks import ECHOES, unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule, Safety, Severity, Stage
from atlas_lsp.engine.linking import LINKERS
from atlas_lsp.importing.links.files import followed_imports, linked_files
from atlas_lsp.workspace.trees import MAX_ENTRIES

SOURCE_CHANGED = Rule(
    "ATLAS_SOURCE_CHANGED",
    "A theorem's statement, with its section variables, is not that of its problem.",
    why="The selection was made for another statement. Layout, comments and proofs do not count.",
    example="The file now says `(h : 0 < n)`, and the problem still says `(h : 0 ≤ n)`.",
    cure="Take the source's statement. If the problem is sealed, put the source back as it was.",
    fix=Safety.unsafe,
    stage=Stage.sources,
    is_stale=True,
)
SOURCE_MOVED = Rule(
    "ATLAS_SOURCE_MOVED",
    "A problem's link leads nowhere, and exactly one theorem with no problem has its statement.",
    why="Until the link is mended, a change to that theorem goes unseen.",
    example="A theorem was renamed, or its file was moved.",
    cure="Mend the link. The problem keeps its id and its split, and a seal stays whole.",
    fix=Safety.safe,
    stage=Stage.sources,
)
SOURCE_GONE = Rule(
    "ATLAS_SOURCE_GONE",
    "A problem's link leads nowhere, and no one theorem has its statement.",
    why="The atlas selects for a theorem that its source no longer has.",
    example="A theorem was deleted, or was renamed and changed at once.",
    cure="Delete the problem and its cases, or correct its lean_source. Nothing deletes a sealed "
    "problem, or any problem while a source that may hold it cannot be read.",
    fix=Safety.unsafe,
    stage=Stage.removals,
)
NOT_IMPORTED = Rule(
    "ATLAS_SOURCE_NOT_IMPORTED",
    "An import now yields a theorem that has no problem.",
    why="The atlas covers less than its source, and its figures leave that theorem out.",
    example="A theorem was added to a file in an imported folder.",
    cure="Import it, or name it under `exclude` in its entry of `imports`.",
    severity=Severity.warning,
    fix=Safety.unsafe,
    stage=Stage.additions,
    guards_evidence=True,
)
SOURCE_HELD_OUT = Rule(
    "ATLAS_SOURCE_HELD_OUT",
    "A problem is open, and its theorem is now in a held-out split.",
    why="Tuning on it is tuning on what the benchmark keeps for testing.",
    example="Its file was moved from Valid/ to Test/, or its row's split was corrected.",
    cure="Put the problem into that split, as an import does. To keep it open, import its file "
    "with --split.",
    severity=Severity.warning,
    fix=Safety.unsafe,
    stage=Stage.sources,
    guards_evidence=True,
)
SOURCE_UNREADABLE = Rule(
    "ATLAS_SOURCE_UNREADABLE",
    "A theorem, a file or a folder that problems link to cannot be read.",
    why="Those problems cannot be compared with their source. They do not count as gone. Below one "
    f"import there may be {MAX_ENTRIES:,} files and folders.",
    example="A statement that is half typed, or a file with the markers of a merge.",
    cure="Follow the message, which names the cause.",
    fix=Safety.manual,
)
UNAVAILABLE = Rule(
    "ATLAS_SOURCE_UNAVAILABLE",
    "A whole import is absent or empty, or a submodule or a link within one is.",
    why="Its problems are not compared with their source. That is an error if the path is in the "
    "atlas's git work tree and git does not ignore it. Otherwise it is an info, since atlases are "
    "published without their benchmarks.",
    example="An imported folder was renamed, or is a submodule that is not checked out.",
    cure="Bring the source back, correct its path under `imports`, or cut the links with "
    "`atlas-lsp import --into DIR --detach`.",
)
UNAVAILABLE_ELSEWHERE = UNAVAILABLE.as_severe_as(Severity.info)


def departures_in(snapshot: Snapshot) -> int:
    """How many theorems are changed, moved, gone or new, or cannot be read."""
    rules = SOURCE_CHANGED, SOURCE_MOVED, SOURCE_GONE, NOT_IMPORTED, SOURCE_UNREADABLE
    return sum(snapshot.counts[rule] for rule in rules)


def source_counts(snapshots: Sequence[Snapshot]) -> tuple[int, int] | None:
    """How many problems were compared with a source, and how many not. None if none has links."""
    linked = [(one.context, followed_imports(one.context)) for one in snapshots]
    if all(imports is None for _, imports in linked):
        return None
    from atlas_lsp.importing.links.survey import survey

    compared = sum(survey(one, imports).compared for one, imports in linked if imports is not None)
    return compared, sum(len(one.atlas.problems.entries) for one in snapshots) - compared


@unrestricted_check
def departures_from_sources(context: Context) -> Iterable[Finding]:
    """Reports all that an import with `--prune` would change, and all that it could not read."""
    if (imports := followed_imports(context)) is None:
        return ()
    from atlas_lsp.importing.links.findings import findings

    return findings(context, imports)


def _echoes(context: Context) -> Iterable[Finding]:
    if (imports := followed_imports(context)) is None:
        return ()
    from atlas_lsp.importing.links.findings import echoes

    return echoes(context, imports)


ECHOES.append(_echoes)
LINKERS.append(linked_files)
