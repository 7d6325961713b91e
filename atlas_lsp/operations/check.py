"""`check`: every finding in some atlases, and the verdict."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Literal

from atlas_lsp.atlas.files import SEAL
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.importing.links.rules import source_counts
from atlas_lsp.operations.calling import AnyPath, one_or_many, operation
from atlas_lsp.operations.checking import check_atlases
from atlas_lsp.operations.findings import Finding, finding_of
from atlas_lsp.workspace.report import Report


@dataclass(frozen=True, slots=True)
class SealAtPath(Seal):
    """The seal of one of several atlases, with the path of its file."""

    path: str = field(kw_only=True)


@dataclass(frozen=True, slots=True)
class SourceCounts:
    """How many problems were compared with the source that they link to, and how many were not."""

    compared: int
    not_compared: int


@dataclass(frozen=True, slots=True)
class CheckResult:
    """What `check` gives: the verdict, and the findings by path, position and code.

    `policies` are the policy files that were used, and `seals` those of the sealed atlases.
    `sources` is None if no atlas has links.
    """

    status: Literal["pass", "blocked"]
    findings: tuple[Finding, ...]
    policies: tuple[str, ...] = ()
    seals: tuple[SealAtPath, ...] = ()
    sources: SourceCounts | None = None


@operation
def check(
    path: AnyPath | Iterable[AnyPath] = ".",
    *,
    strict: bool = False,
    changed: bool = False,
    fix: bool = False,
    unsafe_fixes: bool = False,
) -> CheckResult:
    """Checks every atlas at or below one or more paths, as `atlas-lsp --check` does.

    Bad input gives findings. Raises `AtlasError` if there is no atlas or its settings are broken.
    """
    if unsafe_fixes and not fix:
        raise AtlasError("unsafe_fixes=True needs fix=True")
    if not ((paths := one_or_many(path)) or changed):
        raise AtlasError("there is no path to check: name an atlas, or a folder above some")
    report, _ = check_atlases(
        paths, changed=changed, strict=strict, fix=fix, unsafe_fixes=unsafe_fixes
    )
    return result_of(report, tuple(map(finding_of, report.located())))


def result_of(report: Report, findings: tuple[Finding, ...]) -> CheckResult:
    """The `CheckResult` of a report, with the given findings in it."""
    seals = tuple(
        SealAtPath(**asdict(seal), path=atlas.path_of(SEAL.file))
        for atlas in report.atlases
        if (seal := summary_of(atlas.snapshot.seal))
    )
    policies = tuple(filter(None, report.policies()))
    status: Literal["pass", "blocked"] = "blocked" if report.blocked else "pass"
    counts = source_counts([atlas.snapshot for atlas in report.atlases])
    return CheckResult(status, findings, policies, seals, counts and SourceCounts(*counts))
