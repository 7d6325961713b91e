"""Check and score strategy atlases. The names in `__all__` are public, and nothing else is."""

from importlib import import_module
from typing import TYPE_CHECKING

from atlas_lsp._version import __version__ as __version__

if TYPE_CHECKING:
    from atlas_lsp._library import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # The library is loaded on first use, so that a command loads only what it needs.
        if name == "__all__" or not name.startswith("_"):
            library = import_module("atlas_lsp._library")
            if name in ("__all__", *library.__all__):
                return getattr(library, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
