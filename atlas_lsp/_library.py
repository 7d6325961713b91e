"""The public names, gathered from their modules."""

from atlas_lsp._version import __version__
from atlas_lsp.analysis.scores import CandidateScore, ScoredCase
from atlas_lsp.analysis.selector import OrderedCard, Selection
from atlas_lsp.companions.attempts.results import AttemptFigures
from atlas_lsp.companions.attempts.suggesting.results import SuggestedEdit, SuggestResult
from atlas_lsp.companions.metrics.results import MetricsResult
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.seal.summary import Seal
from atlas_lsp.operations.attempt import AttemptResult, attempt
from atlas_lsp.operations.board import BoardResult, board
from atlas_lsp.operations.check import CheckResult, check
from atlas_lsp.operations.declare import DeclareResult, declare
from atlas_lsp.operations.diff import DiffResult, diff
from atlas_lsp.operations.evaluate import EvaluateResult, evaluate
from atlas_lsp.operations.findings import Finding, Position, Range, RelatedLocation
from atlas_lsp.operations.import_statements import ImportResult, import_statements
from atlas_lsp.operations.init import InitResult, init
from atlas_lsp.operations.lemmas import Claim, Ledger, read_ledger
from atlas_lsp.operations.metrics import metrics
from atlas_lsp.operations.rules import RuleDescription, list_rules
from atlas_lsp.operations.run import RunResult, run, run_strategy_bundle
from atlas_lsp.operations.score import ScoreResult, UnscoredCase, score
from atlas_lsp.operations.seal import SealResult, seal
from atlas_lsp.operations.select import LoadedAtlas, load
from atlas_lsp.operations.stats import stats
from atlas_lsp.operations.suggest import suggest
from atlas_lsp.tuning.statistics import StatsResult

__all__ = [
    "AtlasError",
    "AttemptFigures",
    "AttemptResult",
    "BoardResult",
    "CandidateScore",
    "CheckResult",
    "Claim",
    "DeclareResult",
    "DiffResult",
    "EvaluateResult",
    "Finding",
    "ImportResult",
    "InitResult",
    "Ledger",
    "LoadedAtlas",
    "MetricsResult",
    "OrderedCard",
    "Position",
    "Range",
    "RelatedLocation",
    "RuleDescription",
    "RunResult",
    "ScoreResult",
    "ScoredCase",
    "Seal",
    "SealResult",
    "Selection",
    "StatsResult",
    "SuggestResult",
    "SuggestedEdit",
    "UnscoredCase",
    "__version__",
    "attempt",
    "board",
    "check",
    "declare",
    "diff",
    "evaluate",
    "import_statements",
    "init",
    "list_rules",
    "load",
    "metrics",
    "read_ledger",
    "run",
    "run_strategy_bundle",
    "score",
    "seal",
    "stats",
    "suggest",
]
