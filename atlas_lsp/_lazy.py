"""Regular expressions that are compiled when they are first used.

Compiling them all adds a fifth to the time of a small check, which meets no broken JSON or Lean.
"""

import re
from typing import Any, cast


class _Pattern:
    def __init__(self, source: str) -> None:
        self._source = source

    def __reduce__(self) -> tuple[type["_Pattern"], tuple[str]]:
        return _Pattern, (self._source,)

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self._source), name)
        setattr(self, name, method)
        return method


def regex(source: str) -> re.Pattern[str]:
    """What `re.compile` gives, at no cost until one of its methods is asked for."""
    return cast("re.Pattern[str]", _Pattern(source))
