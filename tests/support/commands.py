"""Runs the command line: in this process, which is many times quicker, or as it is installed."""

import io
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

from atlas_lsp.cli.arguments import parse
from atlas_lsp.cli.ci.repository import in_repository
from atlas_lsp.cli.main import run

COMMAND = str(Path(sys.executable).with_name("atlas-lsp"))


def cli(*words, cwd=".", env=None, input=""):
    """Runs a command in this process. `env` adds to the environment."""
    words = list(map(str, words))
    stdin, stdout, stderr = _stream(input), _stream(), _stream()
    in_repository.cache_clear()  # It assumes one working folder and environment for the process.
    with (
        chdir(cwd or "."),
        mock.patch.dict(os.environ, env or {}),
        mock.patch.object(sys, "stdin", stdin),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        try:
            call = parse(words)
        except SystemExit as ending:  # A wrong call, --help or --version.
            status = ending.code
        else:
            assert call, "a server needs a process of its own"
            status = run(call)
    return _without_bug(subprocess.CompletedProcess(words, status, _text(stdout), _text(stderr)))


def installed(*words, env=None, input="", **options):
    """Runs the installed program, for what depends on a process: its limits, streams or imports."""
    result = subprocess.run(
        [COMMAND, *map(str, words)],
        env=os.environ | (env or {}),
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **options,
    )
    return _without_bug(result)


def _stream(text=""):
    """A standard stream that encodes as the program's own do."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", "backslashreplace")


def _text(stream):
    stream.seek(0)
    return stream.read()


def _without_bug(result):
    assert "Traceback" not in result.stderr and "a bug in" not in result.stderr, result.stderr
    return result
