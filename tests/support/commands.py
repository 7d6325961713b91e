"""Runs a command with no child process, which is many times quicker."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from atlas_lsp.cli.arguments import parse
from atlas_lsp.cli.main import run


class Result(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


def in_process(*words):
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        status = run(parse(list(map(str, words))))
    return Result(status, stdout.getvalue(), stderr.getvalue())
