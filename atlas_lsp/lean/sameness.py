"""Whether two statements are the same theorem.

They are if they differ only in layout, ASCII spellings, `in` for `∈`, the names and the grouping of
their binders, and brackets that change nothing. This one notion serves proofs and twins.
"""

from collections.abc import Iterable
from functools import lru_cache

from atlas_lsp._lazy import regex
from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.terms import read_term
from atlas_lsp.lean.tokens import LeanError

# Numbers, and symbols that no change of binders or brackets adds or takes away. A number after
# a lone dot, whose code is `'2e`, is a field: `(p).1` is `p.1`.
_LANDMARK = regex(r"(?<! '2e) (#[0-9]++|[=≠≤≥∣↔∧∨¬+*/^%∃∑∏-])")


@lru_cache(maxsize=1 << 15)
def identity_of(statement: str) -> str:
    """A text that is equal for two bare statements just when they are the same theorem."""
    try:
        return " ".join(read_term(statement).postfix)
    except LeanError:
        return " ".join(statement.split())


def _outline_of(statement: Statement) -> tuple[str, ...]:
    """A value that is equal for the same theorem, and for few others.

    It costs far less than `identity_of`, so a search for twins compares this first.
    """
    return tuple(dict.fromkeys(_LANDMARK.findall(statement.coded)))


class Twins:
    """Finds which of some named statements another one is the same as."""

    def __init__(self, statements: Iterable[tuple[str, Statement]]) -> None:
        self._by_outline: dict[tuple[str, ...], list[tuple[str, Statement]]] = {}
        self._by_identity: dict[str, str] = {}
        for named in statements:
            self._by_outline.setdefault(_outline_of(named[1]), []).append(named)

    def name_for(self, statement: Statement) -> str | None:
        """The name of the first that is the same theorem, if any is."""
        alike = self._by_outline.get(_outline_of(statement)) if self._by_outline else None
        if alike is None:
            return None
        for name, other in alike:
            self._by_identity.setdefault(identity_of(other.text), name)
        alike.clear()
        return self._by_identity.get(identity_of(statement.text))
