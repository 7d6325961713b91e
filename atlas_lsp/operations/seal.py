"""`seal`: fixes selections before the search, under one digest."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.files import SEAL, TAG_RULES
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine import findings
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.evidence.leaks.careless_rules import possible_leaks
from atlas_lsp.evidence.seal.format import laid_out, new_seal
from atlas_lsp.evidence.seal.rules import NOT_SEALED, SEAL_BROKEN, split_in_words
from atlas_lsp.evidence.splits.held_out import known_splits, split_name, split_of
from atlas_lsp.evidence.splits.rules import splits_in_words
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation, words_of
from atlas_lsp.operations.findings import Finding, finding_of
from atlas_lsp.rules.hand_set import hand_set_decides
from atlas_lsp.text.display import count, listing, printable, quote, series
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import require_lists, require_unchanged
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import CheckedAtlas, in_order
from atlas_lsp.workspace.writing import locked, write_together

Splits = frozenset[str | None]  # None stands for the problems with no split. Empty means all.
Cases = list[tuple[Case, Outcome]]


@dataclass(frozen=True, slots=True)
class SealResult:
    """What `seal` gives.

    Attributes:
        status: "sealed", or "blocked" if findings barred that and nothing was written.
        digest: The digest to publish. None if it is blocked.
        number: Which seal of the atlas this is, from 1.
        path: The seal's file.
        splits: The splits that were sealed. None stands for the problems with no split.
        case_count: How many cases were sealed.
        message: What was done, or why not, in a sentence.
        cautions: What the seal leaves out, or fixes in a way that may surprise its author.
        findings: Those that barred the seal.
    """

    status: Literal["sealed", "blocked"]
    digest: str | None
    number: int
    path: str
    splits: tuple[str | None, ...]
    case_count: int
    message: str
    cautions: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


@operation
def seal(
    path: AnyPath = ".", *, split: str | Iterable[str] | None = None, reseal: bool = False
) -> SealResult:
    """Fixes the selections of the held-out splits, or of those in `split`, under one digest.

    If findings bar that, the result's `status` is "blocked". Raises `AtlasError` if there is no
    case to seal, or if there is a seal already and `reseal` is false.
    """
    workspace, folder = current_workspace(), atlas_of(os.fspath(path))
    with locked(folder, tell=workspace.tell):
        return _seal(workspace.check(folder), words_of("split", split), reseal=reseal)


def _seal(checked: CheckedAtlas, named: list[str], *, reseal: bool) -> SealResult:
    snapshot, path = checked.snapshot, os.path.join(checked.folder, SEAL.file)
    shown = shown_path(path)
    earlier = _earlier_digests(snapshot, shown, reseal=reseal)
    number = len(earlier) + 1

    def blocked(why: str, found: list[findings.Finding]) -> SealResult:
        located = in_order(map(checked.locate, found))
        message = f"nothing was sealed, as {why}: {located[0].position}: {located[0].message}"
        barring = tuple(map(finding_of, located))
        return SealResult("blocked", None, number, shown, (), 0, message, findings=barring)

    mended_by_sealing = SEAL_BROKEN, NOT_SEALED
    if found := snapshot.findings_of(lambda r: snapshot.blocks(r) and r not in mended_by_sealing):
        return blocked(f"--check blocks on {count(len(found), 'finding')}", found)
    require_lists(checked, "the atlas")
    splits = _splits(snapshot, named)
    if not (cases := _cases_in(snapshot, splits)):
        raise AtlasError(f"nothing was sealed, as there is no case{_where(splits)}")
    new = new_seal(snapshot.atlas, snapshot.context.table(TAG_RULES).entries, cases, earlier)
    if found := _possible_leaks_in(snapshot, new):
        why = f"it would seal {count(len(found), 'possible leak')}, to remove or rename first"
        return blocked(why, found)
    if found := _decided_by_hand(snapshot, cases):
        why = f"`select` would give a prover another card for {count(len(found), 'case')}"
        return blocked(f"{why} (see ATLAS_HAND_SET_DECIDES)", found)
    require_unchanged(checked.examined, "sealed")
    write_together({path: laid_out(new).encode()})

    again = f" This is seal {number}, and reports will say so." if earlier else ""
    message = f"Sealed {count(len(cases), 'case')}{_where(splits)}, in {printable(shown)}.{again}"
    sealed = tuple(sorted({row["split"] for row in new["cases"]}, key=lambda name: name or ""))
    cautions = tuple(_cautions(snapshot, splits, new))
    return SealResult("sealed", new["digest"], number, shown, sealed, len(cases), message, cautions)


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


def _possible_leaks_in(snapshot: Snapshot, seal: Json) -> list[findings.Finding]:
    """The possible leaks in the cases, problems and cards of a new seal, even if ignored."""
    atlas = snapshot.atlas
    sealed = {atlas.cards.by_id[name].record for name in seal["card_order"]}
    for row in seal["cases"]:
        sealed.add(atlas.cases.by_id[row["case_id"]].record)
        sealed.add(atlas.problems.by_id[row["problem_id"]].record)
    return [finding for finding in possible_leaks(snapshot.context) if finding.record in sealed]


def _decided_by_hand(snapshot: Snapshot, cases: Cases) -> list[findings.Finding]:
    """A finding for each case whose statement alone selects another card, even if ignored."""
    views = (ScoredView(snapshot.atlas, *pair) for pair in cases)
    return [
        finding
        for view in views
        if view.problem and view.problem.fields.get("formal_statement") is not None
        for finding in hand_set_decides(view)
    ]


def _cautions(snapshot: Snapshot, splits: Splits, seal: Json) -> Iterator[str]:
    """What a new seal leaves out, or fixes in a way that may surprise its author."""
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
        yield f"Not sealed: {problems} with no case ({listing(caseless)})."
    if twofold := sum("statement_scores" in row for row in rows):
        yield (
            f"Hand-set evidence or a candidate list gives {count(twofold, 'case')} other scores "
            "than `select` gives the statement alone, with the same winner. Both are sealed."
        )
