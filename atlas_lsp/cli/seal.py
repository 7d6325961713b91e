"""`atlas-lsp seal`: fixes selections before the search, under one digest."""

import json
import os
from argparse import Namespace
from collections.abc import Iterator

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.files import SEAL, TAG_RULES
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.console import Console
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.engine.findings import Finding
from atlas_lsp.evidence.leaks.careless_rules import possible_leaks
from atlas_lsp.evidence.seal.format import new_seal
from atlas_lsp.evidence.seal.rules import NOT_SEALED, SEAL_BROKEN, split_in_words
from atlas_lsp.evidence.splits.held_out import known_splits, split_name, split_of
from atlas_lsp.evidence.splits.rules import splits_in_words
from atlas_lsp.rules.hand_set import hand_set_decides
from atlas_lsp.text.display import count, listing, printable, quote, series
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace, require_lists, require_unchanged
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import CheckedAtlas, in_order
from atlas_lsp.workspace.writing import locked, write_together

Splits = frozenset[str | None]  # None stands for the problems with no split. Empty means all.
Cases = list[tuple[Case, Outcome]]


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Writes the seal, and prints its digest alone. Gives exit status 1 if a finding bars that."""
    folder = atlas_of(arguments.path)
    with locked(folder, tell=console.note):
        with console.progress("Checking"):
            checked = workspace.check(folder)
        return _seal(checked, arguments, console)


def _seal(checked: CheckedAtlas, arguments: Namespace, console: Console) -> int:
    snapshot, path = checked.snapshot, os.path.join(checked.folder, SEAL.file)
    earlier = _earlier_digests(snapshot, shown_path(path), reseal=arguments.reseal)
    mended_by_sealing = SEAL_BROKEN, NOT_SEALED
    if found := snapshot.findings_of(lambda r: snapshot.blocks(r) and r not in mended_by_sealing):
        return _refuse(console, checked, f"--check blocks on {count(len(found), 'finding')}", found)
    require_lists(checked, "the atlas")
    splits = _splits(snapshot, arguments.splits)
    if not (cases := _cases_in(snapshot, splits)):
        raise AtlasError(f"nothing was sealed, as there is no case{_where(splits)}")
    seal = new_seal(snapshot.atlas, snapshot.context.table(TAG_RULES).entries, cases, earlier)
    if found := _possible_leaks_in(snapshot, seal):
        why = f"it would seal {count(len(found), 'possible leak')}, to remove or rename first"
        return _refuse(console, checked, why, found)
    if found := _decided_by_hand(snapshot, cases):
        why = f"`select` would give a prover another card for {count(len(found), 'case')}"
        return _refuse(console, checked, f"{why} (see ATLAS_HAND_SET_DECIDES)", found)
    require_unchanged(checked.examined, "sealed")
    write_together({path: _laid_out(seal).encode()})

    sealed = f"Sealed {count(len(cases), 'case')}{_where(splits)}"
    again = f" This is seal {len(earlier) + 1}, and reports will say so." if earlier else ""
    console.note(f"{sealed}, in {printable(shown_path(path))}.{again}")
    for caution in _cautions(snapshot, splits, seal):
        console.note(caution)
    console.note("Commit that file before the search, and publish its digest:")
    console.line(seal["digest"])
    return 0


def _refuse(console: Console, checked: CheckedAtlas, why: str, findings: list[Finding]) -> int:
    first = in_order(map(checked.locate, findings))[0]
    console.error(f"nothing was sealed, as {why}: {first.position}: {first.message}")
    return 1


def _earlier_digests(snapshot: Snapshot, path: str, *, reseal: bool) -> list[str]:
    """The digests that a new seal must keep. Raises `AtlasError` if there may be no new one."""
    if (seal := snapshot.seal) is None:
        return []
    if seal.damage or seal.digest is None:
        fault = "does not match its digest" if seal.damage == "digest" else "cannot be read"
        cure = "upgrade atlas-lsp" if seal.damage == "version" else "restore it from git"
        raise AtlasError(f"{path} {fault}, so a new seal could not keep its history: {cure}")
    if not reseal:
        raise AtlasError(f"{path} is there already; --reseal replaces it, and keeps its digest")
    return [*seal.earlier_digests, seal.digest]


def _splits(snapshot: Snapshot, named: list[str] | None) -> Splits:
    """The splits to seal: those that were named, or else the earlier seal's, or the held-out ones.

    Sealing a split lets reports show it, so a new seal takes in no split unasked.
    """
    problems = snapshot.atlas.problems
    known = known_splits(problems)
    for name in named or ():
        if split_name(name) not in known:
            raise AtlasError(f"there is no split {quote(name)}: {splits_in_words(known)}")
    if named:
        return frozenset(map(split_name, named))
    if snapshot.seal is None:
        return snapshot.atlas.held_out
    if gone := snapshot.seal.splits.difference(map(split_of, problems.entries)):
        raise AtlasError(
            f"the seal has cases{_where(gone)}, where there is no problem now: name the splits to "
            f"seal with --split ({splits_in_words(known)})"
        )
    return snapshot.seal.splits


def _where(splits: Splits) -> str:
    """Some splits as the end of a sentence, such as ` in "test"`. It is empty for all."""
    names = [*map(quote, sorted(filter(None, splits))), *["no split"] * (None in splits)]
    return f" in {series(names)}" if names else ""


def _cases_in(snapshot: Snapshot, splits: Splits) -> Cases:
    problems = snapshot.atlas.problems.by_id
    return [
        (case, outcome)
        for case, outcome in snapshot.every_case()
        if outcome and (not splits or split_of(problems[case.problem_id or ""]) in splits)
    ]


def _possible_leaks_in(snapshot: Snapshot, seal: Json) -> list[Finding]:
    """The possible leaks in the cases, problems and cards of a new seal, even if ignored."""
    atlas = snapshot.atlas
    sealed = {atlas.cards.by_id[name].record for name in seal["card_order"]}
    for row in seal["cases"]:
        sealed.add(atlas.cases.by_id[row["case_id"]].record)
        sealed.add(atlas.problems.by_id[row["problem_id"]].record)
    return [finding for finding in possible_leaks(snapshot.context) if finding.record in sealed]


def _decided_by_hand(snapshot: Snapshot, cases: Cases) -> list[Finding]:
    """A finding for each case whose statement alone selects another card, even if ignored."""
    views = (ScoredView(snapshot.atlas, *pair) for pair in cases)
    return [
        finding
        for view in views
        if view.problem and view.problem.fields.get("formal_statement") is not None
        for finding in hand_set_decides(view)
    ]


def _cautions(snapshot: Snapshot, splits: Splits, seal: Json) -> Iterator[str]:
    """What a new seal does not fix, or fixes otherwise than its author may think."""
    rows = seal["cases"]
    dropped = snapshot.seal.splits - splits if snapshot.seal else ()
    for split in sorted(dropped, key=lambda name: name or ""):
        yield f"The cases in {split_in_words(split)} were in the earlier seal, and are not in this."
    sealed = {row["problem_id"] for row in rows}
    if caseless := [
        quote(name)
        for name, problem in snapshot.atlas.problems.by_id.items()
        if name not in sealed and (not splits or split_of(problem) in splits)
    ]:
        problems = count(len(caseless), "problem")
        yield f"Not sealed, for want of a case: {problems} ({listing(caseless)})."
    if twofold := sum("statement_scores" in row for row in rows):
        yield (
            f"Hand-set evidence or a candidate list gives {count(twofold, 'case')} other scores "
            "than `select` gives the statement alone, with the same winner. Both are sealed."
        )


def _laid_out(seal: Json) -> str:
    """The seal with a line for each row, so that a new one makes a diff that can be read."""
    encode = json.JSONEncoder(separators=(",", ":")).encode  # Most of a row is a list of scores.

    def member(key: str, value: object) -> str:
        if not (value and isinstance(value, list)):
            return f'  "{key}": {encode(value)}'
        rows = ",\n".join(f"    {encode(row)}" for row in value)
        return f'  "{key}": [\n{rows}\n  ]'

    return "{\n" + ",\n".join(member(*pair) for pair in seal.items()) + "\n}\n"
