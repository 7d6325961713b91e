"""The mask that hides forbidden tokens in the output of the command line, server and library."""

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
    """The mask for some tokens. It leaves rule codes and other words that programs parse intact."""
    return Mask(tokens, (*RULES, *_ANNOTATION_WORDS))
