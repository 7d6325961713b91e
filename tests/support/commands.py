"""Runs a command with no child process, which is many times quicker."""

import io
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import NamedTuple

from atlas_lsp.cli.arguments import parse
from atlas_lsp.cli.console import Console
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace


class Result(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


def in_process(*words):
    arguments, workspace = parse(list(map(str, words))), Workspace()
    console, command = Console(workspace), import_module(f"atlas_lsp.cli.{arguments.module}")
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        try:
            status = command.run(arguments, workspace, console)
        except AtlasError as error:
            console.error(str(error))
            status = 2
    return Result(status, stdout.getvalue(), stderr.getvalue())
