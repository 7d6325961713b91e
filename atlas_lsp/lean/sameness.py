"""Whether two statements are the same theorem.

They are if they differ only in layout, ASCII spellings, `in` for `∈`, the names and the grouping of
their binders, and brackets that change nothing. This one notion serves proofs and twins.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.terms import read_term
from atlas_lsp.lean.tokens import LeanError

# An editor looks for twins again at each edit, and all but one statement are as before.
_MOST_KEPT = 1 << 17
# Numbers, and symbols that no change of binders or brackets adds or takes away. A number after
# a lone dot, whose code is `'2e`, is a field: `(p).1` is `p.1`.
_LANDMARK = re.compile(r"(?<! '2e) (#[0-9]++|[=≠≤≥∣↔∧∨¬+*/^%∃∑∏-])")


@lru_cache(maxsize=_MOST_KEPT)
def identity_of(statement: str) -> str:
    """A text that is equal for two bare statements just when they are the same theorem."""
    try:
        return " ".join(read_term(statement).postfix)
    except LeanError:
        return " ".join(statement.split())


@lru_cache(maxsize=_MOST_KEPT)
def _outline_of(coded: str) -> str:
    """A text that is equal for the same theorem, and for few others.

    It costs far less than `identity_of`, so a search for twins compares this first.
    """
    return "".join(dict.fromkeys(_LANDMARK.findall(coded)))


class Twins:
    """Finds which of some named statements another one is the same as."""

    def __init__(self, statements: Iterable[tuple[str, Statement]]) -> None:
        self._by_outline: dict[str, list[tuple[str, Statement]]] = {}
        self._by_identity: dict[str, str] = {}
        for named in statements:
            self._by_outline.setdefault(_outline_of(named[1].coded), []).append(named)

    def name_for(self, statement: Statement) -> str | None:
        """The name of the first that is the same theorem, if any is."""
        alike = self._by_outline.get(_outline_of(statement.coded)) if self._by_outline else None
        if alike is None:
            return None
        for name, other in alike:
            self._by_identity.setdefault(identity_of(other.text), name)
        alike.clear()
        return self._by_identity.get(identity_of(statement.text))
