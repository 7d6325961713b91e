"""Tells the user of declarations that look like problems, and that an import passed over."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from atlas_lsp.importing.statements import Origin
from atlas_lsp.lean.commands import COMMAND_WORDS, THEOREMS
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.declarations import LeanFile
from atlas_lsp.text.display import count, series

_MAY_BE_A_PROBLEM = ("example", "instance")
# A word, a name, and then a binder or a colon, at the start of a line.
_DECLARES = re.compile(r"\n([a-z]\w{2,30}+) ++[^\W\d][^\s:(\[{⦃]*+\s*+(?:[(\[{⦃]|:(?![:=]))")
# Tactics, which match `_DECLARES` in a proof that is not indented.
_NO_KEYWORDS = frozenset(
    (
        *("have", "let", "set", "obtain", "suffices", "show", "calc", "fun", "exact", "apply"),
        *("refine", "simp", "simp_all", "rcases", "replace", "specialize", "use", "intro"),
        *("by_cases", "wlog", "generalize", "nlinarith", "linarith", "cases", "convert", "rwa"),
    )
)
_ENOUGH_DECLARATIONS = 20


def hints_on(origins: Iterable[Origin], *, found_none: bool) -> Iterator[str]:
    """Sentences on what the Lean files among some sources hold besides what was taken."""
    unproved: Counter[str] = Counter()
    others: Counter[str] = Counter()
    keywords: dict[str, None] = {}
    for text, _, options in origins:
        if text.format == "lean":
            own = options.keywords or THEOREMS
            keywords |= dict.fromkeys(own)
            unproved.update(_unproved(text.text, own))
            if not options.keywords:
                others.update(_other_keywords(text.text))
    if unproved:
        what = series([count(number, word) for word, number in sorted(unproved.items())])
        flags = " ".join(f"--keyword {word}" for word in [*keywords, *sorted(unproved)])
        yield f"Left out: {what} with `sorry`. If those are problems too, add {flags}"
    for word, number in others.most_common(1):
        if found_none or number >= _ENOUGH_DECLARATIONS:
            yield (
                f"Left out: {count(number, 'declaration')} with the keyword `{word}`. If those are "
                f"the problems, import with --keyword {word}{'' if found_none else ' --prune'}"
            )


def _unproved(text: str, keywords: tuple[str, ...]) -> Iterator[str]:
    """The keyword of each `example` and `instance` with `sorry` that was not taken."""
    if wanted := [word for word in _MAY_BE_A_PROBLEM if word not in keywords and word in text]:
        file = LeanFile(text, keywords)
        for word, _, start, limit in file.commands:
            if word in wanted and "sorry" in file.source.code[start:limit]:
                yield word


def _other_keywords(text: str) -> list[str]:
    """The unknown word of each line that looks like a declaration, such as `problem p : …`."""

    def among(code: str) -> list[str]:
        words = _DECLARES.findall(f"\n{code}")
        return [word for word in words if word not in COMMAND_WORDS and word not in _NO_KEYWORDS]

    # Few files have any, and only those are worth reading again without their comments.
    return among(without_comments(text).code) if among(text) else []
