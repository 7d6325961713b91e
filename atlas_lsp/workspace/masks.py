"""The mask that a door puts on its output."""

from functools import lru_cache

from atlas_lsp.engine.findings import RULES
from atlas_lsp.evidence.leaks.masking import Mask

# GitHub's workflow commands are plain text, and would stop working with a word of these masked.
_ANNOTATION_WORDS = (
    *("::error title=", "::warning title=", "::notice title="),
    *(",file=", ",line=", ",endLine=", ",col=", ",endColumn="),
)


@lru_cache(maxsize=64)
def mask_for(tokens: frozenset[str]) -> Mask:
    """The mask for some tokens. It leaves alone the words of ours that programs go by."""
    return Mask(tokens, (*RULES, *_ANNOTATION_WORDS))
