"""Failures that stop an operation, as opposed to findings, which an operation reports."""

import os
import sys


class AtlasError(Exception):
    """There is no atlas at a path, or it cannot be worked on. The message says why."""


def describe_bug(error: BaseException) -> str:
    """A message for an unexpected exception. It omits the exception's text, which may be a leak."""
    import traceback  # Slow to import, and needed only after a bug.

    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{os.path.basename(f.filename)}:{f.lineno}" for f in reversed(frames))
    return f"a bug in atlas-lsp, please report it: {type(error).__name__} at {places}"


def log_bug(error: BaseException) -> str:
    """Writes `describe_bug` to standard error, and gives it back."""
    message = describe_bug(error)
    sys.stderr.write(f"{message}\n")
    sys.stderr.flush()
    return message
