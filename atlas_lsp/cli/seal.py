"""`atlas-lsp seal`: fixes selections before the search, under one digest."""

import json
import os
from argparse import Namespace

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.files import SEAL
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.atlas.seal import new_seal
from atlas_lsp.atlas.splits import known_splits, split_name, split_of
from atlas_lsp.cli.console import Console
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.rules.seal import SEAL_BROKEN
from atlas_lsp.rules.splits import splits_in_words
from atlas_lsp.source.display import count, printable, quote, series
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace, require_lists, require_unchanged
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import in_order
from atlas_lsp.workspace.writing import write_together


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Writes the seal, and prints its digest alone. Gives exit status 1 if the atlas is blocked."""
    with console.progress("Checking"):
        checked = workspace.check(atlas_of(arguments.path))
    snapshot, path = checked.snapshot, os.path.join(checked.folder, SEAL.file)
    earlier = _earlier_digests(snapshot, shown_path(path), reseal=arguments.reseal)
    if blocking := snapshot.findings_of(lambda r: snapshot.blocks(r) and r is not SEAL_BROKEN):
        first = in_order(map(checked.locate, blocking))[0]
        console.error(
            f"nothing was sealed, as --check blocks on {count(len(blocking), 'finding')}: "
            f"{first.position}: {first.message}"
        )
        return 1
    require_lists(checked, "the atlas")
    splits = _splits(snapshot, arguments.splits)
    where = f" in {series(list(map(quote, splits)))}" if splits else ""
    if not (cases := _cases_in(snapshot, splits)):
        raise AtlasError(f"nothing was sealed, as there is no case{where}")
    seal = new_seal(snapshot.atlas, cases, earlier)
    require_unchanged(checked.examined, "sealed")
    write_together({path: _laid_out(seal).encode()})
    again = f" This is seal {len(earlier) + 1}, and reports will say so." if earlier else ""
    console.note(
        f"Sealed {count(len(cases), 'case')}{where}, in {printable(shown_path(path))}.{again}"
    )
    if hand_set := sum(ScoredView(snapshot.atlas, *pair).rests_on_hand_set() for pair in cases):
        console.note(
            f"Mind that `select` would choose otherwise for {count(hand_set, 'sealed statement')}: "
            "see ATLAS_HAND_SET_DECIDES."
        )
    console.note("Commit that file before the search, and publish its digest:")
    console.line(seal["digest"])
    return 0


def _earlier_digests(snapshot: Snapshot, path: str, *, reseal: bool) -> list[str]:
    """The digests that a new seal must keep. Raises `AtlasError` if there may be no new one."""
    if (seal := snapshot.seal) is None:
        return []
    if seal.damage in ("unreadable", "version") or seal.digest is None:
        cure = "upgrade atlas-lsp" if seal.damage == "version" else "restore it from git"
        raise AtlasError(f"{path} cannot be read, and its digests would be lost: {cure}")
    if not reseal:
        raise AtlasError(f"{path} is there already; --reseal replaces it, and keeps its digest")
    return [*seal.earlier_digests, seal.digest]


def _splits(snapshot: Snapshot, named: list[str] | None) -> list[str]:
    """The splits to seal: those that were named, or else the held-out ones. None means all."""
    known = known_splits(snapshot.atlas.problems)
    for name in named or ():
        if split_name(name) not in known:
            raise AtlasError(f"there is no split {quote(name)}: {splits_in_words(known)}")
    return sorted(set(filter(None, map(split_name, named or snapshot.atlas.held_out))))


def _cases_in(snapshot: Snapshot, splits: list[str]) -> list[tuple[Case, Outcome]]:
    problems = snapshot.atlas.problems.by_id
    return [
        (case, outcome)
        for case, outcome in snapshot.every_case()
        if outcome and (not splits or split_of(problems[case.problem_id or ""]) in splits)
    ]


def _laid_out(seal: Json) -> str:
    """The seal with a line for each row, so that a new one makes a diff that can be read."""

    def member(key: str, value: object) -> str:
        if not (value and isinstance(value, list)):
            return f'  "{key}": {json.dumps(value)}'
        rows = ",\n".join(f"    {json.dumps(row)}" for row in value)
        return f'  "{key}": [\n{rows}\n  ]'

    return "{\n" + ",\n".join(member(*pair) for pair in seal.items()) + "\n}\n"
