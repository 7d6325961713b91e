"""The entry point. A command's module is imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from atlas_lsp.cli.arguments import Call, parse


def main() -> NoReturn:
    """Runs the command line, and ends the process."""
    # Buffered whatever the environment says, since an unbuffered write may stop short.
    # Line endings stay as they are, since a patch must have its file's own.
    sys.stdout = open(  # noqa: SIM115
        1, "w", encoding="utf-8", errors="backslashreplace", newline="", closefd=False
    )
    try:
        if (call := parse(sys.argv[1:])) is None:
            from atlas_lsp.server.app import serve

            serve()
            sys.exit()
        gc.disable()  # Nearly all that a command allocates lives until it ends.
        status = run(call)
    except KeyboardInterrupt:
        status = 130
    # Freeing a large atlas object by object would only delay the prompt.
    os._exit(status)


def run(call: Call) -> int:
    """Runs one command, and gives its exit status."""
    from atlas_lsp.cli.console import Console
    from atlas_lsp.errors import AtlasError, describe_bug
    from atlas_lsp.operations.calling import working_in
    from atlas_lsp.workspace.load import Workspace

    workspace = Workspace(call.output)
    console = Console(workspace, call.format)
    try:
        if call.output is not None and (not call.output or os.path.isdir(call.output)):
            raise AtlasError("--output must name a file, or be - for standard output")
        with working_in(workspace):
            status: int = import_module(f"atlas_lsp.cli.{call.module}").run(call, console)
        return status
    except BrokenPipeError:
        return 141
    except AtlasError as error:
        console.error(str(error))
    except MemoryError:
        console.error("out of memory")
    except OSError as error:
        console.error(f"{error.filename or 'input or output'}: {error.strerror}")
    except Exception as error:
        console.error(describe_bug(error))
    return 2
