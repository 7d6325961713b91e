"""Check and score strategy atlases. The names in `__all__` are public, and nothing else is."""

from typing import TYPE_CHECKING

from atlas_lsp._version import __version__

if TYPE_CHECKING:
    from atlas_lsp._api import AtlasError, LoadedAtlas, check, load, read_ledger, score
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
else:

    def __getattr__(name: str) -> object:
        # On first use, so that the command line loads only what it needs.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from atlas_lsp import _api

        return getattr(_api, name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AtlasError",
    "CandidateScore",
    "CheckResult",
    "Claim",
    "Finding",
    "Ledger",
    "LoadedAtlas",
    "Position",
    "Range",
    "RelatedLocation",
    "ScoreResult",
    "ScoredCase",
    "Seal",
    "Selection",
    "UnscoredCase",
    "__version__",
    "check",
    "load",
    "read_ledger",
    "score",
]
