"""Failures that are no finding."""

import os


class AtlasError(Exception):
    """There is no atlas at a path, or it cannot be worked on. The message says why."""


def describe_bug(error: BaseException) -> str:
    """Names the place and not the exception's text, which might hold a leak."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{os.path.basename(f.filename)}:{f.lineno}" for f in reversed(frames))
    return f"a bug in atlas-lsp, please report it: {type(error).__name__} at {places}"
