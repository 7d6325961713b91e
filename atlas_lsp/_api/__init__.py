"""The library's calls: each reads from disk, and gives plain results with no token in them."""

import os
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from itertools import starmap
from typing import Any, TypeVar, cast

from atlas_lsp._api.results import (
    CandidateScore,
    CheckResult,
    Claim,
    Finding,
    Ledger,
    Position,
    Range,
    RelatedLocation,
    ScoredCase,
    ScoreResult,
    Seal,
    Selection,
    UnscoredCase,
)
from atlas_lsp.analysis.scores import CaseScore, case_score, scored_by_id, unscored
from atlas_lsp.analysis.selector import Selector, Unselectable
from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.companions.ledger.searches import searched_claims
from atlas_lsp.evidence.seal import standing as sealing
from atlas_lsp.workspace.errors import AtlasError as AtlasError
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.report import Located, Region, Report

T = TypeVar("T")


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
        lists = (
            _strings("tags", tags),
            _strings("terms", terms) or (),
            _strings("candidates", candidates),
        )
        try:
            choice = self._selector.select(statement, *lists)
        except Unselectable as error:
            raise AtlasError(str(error)) from None
        return Selection(
            selected_strategy_id=choice.outcome.strategy,
            score=choice.outcome.score,
            classifier=choice.outcome.classifier,
            retrieval_bonus=choice.outcome.bonus,
            feature_overlap_count=choice.overlap,
            trigger_feature_hits=tuple(choice.hits.trigger_hits),
            negative_trigger_hits=tuple(choice.hits.negative_hits),
            retrieval_term_hits=tuple(choice.hits.term_hits),
            retrieval_term_additions=choice.advice.term_additions,
            candidate_scores=tuple(starmap(_candidate_score, choice.ranking)),
            feature_tags=tuple(choice.tags),
            retrieval_query_terms=tuple(choice.terms),
            proof_plan_template=choice.advice.plan,
            lean_tactic_affordances=choice.advice.tactics,
            seal_digest=self.seal_digest,
            sealed=choice.is_sealed,
            lean_script=choice.advice.script,
        )


def load(path: str | os.PathLike[str] = ".") -> LoadedAtlas:
    """Reads one atlas, to select from it for new problems.

    Raises `AtlasError` if there is no atlas, or if it leaks, has an error in its cards or rules, or
    has a broken seal.
    """
    return _at_the_door(lambda workspace: LoadedAtlas(workspace.selector(os.fspath(path))))


def check(path: str | os.PathLike[str] = ".", *, strict: bool = False) -> CheckResult:
    """Checks every atlas at or below `path`, as `atlas-lsp --check` does.

    Bad input gives findings. Raises `AtlasError` if there is no atlas or its settings are broken.
    """

    def work(workspace: Workspace) -> CheckResult:
        folders = workspace.atlases_below([os.fspath(path)])
        report = Report([workspace.check(folder) for folder in folders], strict=strict)
        findings = tuple(map(_finding, report.located()))
        return CheckResult("blocked" if report.blocked else "pass", findings)

    return _at_the_door(work)


def score(path: str | os.PathLike[str] = ".") -> ScoreResult:
    """Scores the cases of one atlas, sorted by id, as `atlas-lsp score` does.

    Raises `AtlasError` if there is no atlas, its settings are broken, or a file cannot be read.
    """

    def work(workspace: Workspace) -> ScoreResult:
        snapshot = workspace.to_score(os.fspath(path)).snapshot
        atlas = snapshot.atlas
        return ScoreResult(
            not snapshot.leaks,
            tuple(_scored_case(case_score(snapshot, *pair)) for pair in scored_by_id(snapshot)),
            tuple(UnscoredCase(case.id, atlas.why_unscored(case)) for case in unscored(snapshot)),
            _seal(snapshot.seal) if snapshot.seal else None,
        )

    return _at_the_door(work)


def read_ledger(path: str | os.PathLike[str] = ".", *, binding_only: bool = False) -> Ledger:
    """The claims and their verdicts, as `atlas-lsp lemmas` gives them.

    Raises `AtlasError` if there is no ledger, or its list of claims cannot be read.
    """

    def work(workspace: Workspace) -> Ledger:
        snapshot = workspace.with_ledger(os.fspath(path))
        claims = tuple(
            Claim(
                claim_id=one.claim_id,
                statement=one.statement,
                domain=one.domain,
                status=one.gate.status,
                is_binding=one.binds,
                directive=one.gate.directive,
                boundary_digest=one.digest,
                search=found.result,
                search_summary=found.summary,
                objection=found.objection,
            )
            for one, found in searched_claims(snapshot.context, usable_only=binding_only)
        )
        return Ledger(claims, snapshot.error_count(LEDGER.file))

    return _at_the_door(work)


def _at_the_door(work: Callable[[Workspace], T]) -> T:
    """Does the work of a call, and masks its result or its error on the way out."""
    workspace = Workspace()
    try:
        result = work(workspace)
    except AtlasError as error:
        raise AtlasError(workspace.mask().text(str(error))) from None
    return cast(T, _masked(result, workspace.mask().text)) if workspace.met_token else result


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, tuple):
        return tuple(_masked(item, mask) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{f.name: _masked(getattr(value, f.name), mask) for f in fields(value)}
        )
    return mask(value) if isinstance(value, str) else value


def _strings(name: str, given: Iterable[str] | None) -> list[str] | None:
    if given is None:
        return None
    # A set is sorted, so that the same call gives the same result in every process.
    items = sorted(given) if isinstance(given, set | frozenset) else list(given)
    if isinstance(given, str) or not all(isinstance(item, str) for item in items):
        raise TypeError(f"{name} must be a list of strings")
    return items


# A ranking is mostly the same few rows, and making each anew would double a selection's time.
_candidate_score = lru_cache(maxsize=1 << 14)(CandidateScore)


def _range(region: Region) -> Range:
    return Range(Position(*region[:2]), Position(*region[2:]))


def _finding(located: Located) -> Finding:
    own, *others = located.remarks()
    return Finding(
        code=located.rule.code,
        severity=cast(Any, located.rule.severity.name),
        message=own.message,
        path=own.path,
        pointer=own.pointer,
        range=_range(own.region),
        related=tuple(
            RelatedLocation(one.message, one.path, one.pointer, _range(one.region))
            for one in others
        ),
    )


def _seal(seal: sealing.Seal) -> Seal:
    return Seal(
        digest=seal.digest,
        number=seal.number,
        earlier_digests=tuple(seal.earlier_digests),
        case_count=len(seal.rows),
        is_whole=seal.is_whole,
        format_version=seal.version,
        files_to_mend=tuple(seal.files_to_mend),
    )


def _scored_case(score: CaseScore) -> ScoredCase:
    return ScoredCase(
        case_id=score.case.id or "",
        problem_id=score.case.problem_id or "",
        selected_strategy_id=score.outcome.strategy,
        score=score.outcome.score,
        classifier=score.outcome.classifier,
        retrieval_bonus=score.outcome.bonus,
        feature_overlap_count=score.overlap,
        trigger_feature_hits=tuple(score.hits.trigger_hits),
        negative_trigger_hits=tuple(score.hits.negative_hits),
        retrieval_term_hits=tuple(score.hits.term_hits),
        retrieval_term_additions=tuple(score.term_additions),
        expectation_met=score.expectation_met,
        candidate_scores=tuple(starmap(_candidate_score, score.ranking)),
        held_out=score.is_held_out,
        sealed=score.is_sealed,
    )
