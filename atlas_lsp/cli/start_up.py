"""Loads the validator without the standard mail package, which is an eighth of a small check.

`jsonschema_rs` imports `email.utils`, and with it sockets, URLs and calendars, only to parse the
date on which it was built. This is for the command line alone, whose process is all ours.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_MAIL = "email.utils"


class _StandIn(ModuleType):
    parsedate_to_datetime = str

    def __getattr__(self, name: str) -> Any:
        """Another version of the validator may want more, and gets it from the real module."""
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(_MAIL) is self:
            del sys.modules[_MAIL]
        return getattr(import_module(_MAIL), name)


def load_validator() -> None:
    """Imports `jsonschema_rs`, and leaves no stand-in behind."""
    stand_in = _StandIn(_MAIL)
    sys.modules.setdefault(_MAIL, stand_in)
    try:
        import_module("jsonschema_rs")
    finally:
        if sys.modules.get(_MAIL) is stand_in:
            del sys.modules[_MAIL]
