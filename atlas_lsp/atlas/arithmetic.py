"""A score in words, the same in a finding, a hover and a terminal."""

from atlas_lsp.atlas.scoring import BONUS_CAP, NEGATIVE_PENALTY, TRIGGER_WEIGHT, Breakdown
from atlas_lsp.text.display import listing, quote


def formula(breakdown: Breakdown) -> str:
    """The sum behind a score, such as `4 × 2 − 3 × 0 + min(1, 2) = 9`."""
    return (
        f"{TRIGGER_WEIGHT} × {len(breakdown.trigger_matches)}"
        f" − {NEGATIVE_PENALTY} × {len(breakdown.negative_matches)}"
        f" + min({len(breakdown.term_matches)}, {BONUS_CAP}) = {breakdown.score}"
    )


def reason(breakdown: Breakdown) -> str:
    """The formula, and the matches behind it."""
    _, triggers, negatives, terms = breakdown
    if not (triggers or negatives or terms):
        return f"{formula(breakdown)} (nothing matches)"
    groups = {"triggers": triggers, "negative triggers": negatives, "terms": terms}
    named = [f"{name} {listing(map(quote, group), 4)}" for name, group in groups.items() if group]
    return f"{formula(breakdown)} ({'; '.join(named)})"
