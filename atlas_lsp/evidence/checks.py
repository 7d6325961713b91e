"""Declares the checks of this package, and gives the engine its guard."""

from atlas_lsp.engine.guard import Guard
from atlas_lsp.evidence.leaks import careless_rules
from atlas_lsp.evidence.leaks import rules as leak_rules
from atlas_lsp.evidence.leaks.policy import WITHHELD_KEYS
from atlas_lsp.evidence.leaks.redaction import redact
from atlas_lsp.evidence.seal import rules as seal_rules
from atlas_lsp.evidence.splits import overlap_rules
from atlas_lsp.evidence.splits import rules as split_rules
from atlas_lsp.evidence.splits.held_out import held_out_splits, is_held_out, misplaced_splits

__all__ = ["GUARD", "careless_rules", "leak_rules", "overlap_rules", "seal_rules", "split_rules"]

GUARD = Guard(WITHHELD_KEYS, redact, misplaced_splits, held_out_splits, is_held_out)
