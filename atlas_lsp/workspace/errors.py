"""Failures that are no finding."""

import os
import sys


class AtlasError(Exception):
    """There is no atlas at a path, or it cannot be worked on. The message says why."""


def describe_bug(error: BaseException) -> str:
    """What to say of an exception: its place, and not its text, which might hold a leak."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{os.path.basename(f.filename)}:{f.lineno}" for f in reversed(frames))
    return f"a bug in atlas-lsp, please report it: {type(error).__name__} at {places}"


def log_bug(error: BaseException) -> str:
    """Writes `describe_bug` to standard error, and gives it back."""
    message = describe_bug(error)
    sys.stderr.write(f"{message}\n")
    sys.stderr.flush()
    return message
