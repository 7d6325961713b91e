"""The entry point. A command's module is imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from atlas_lsp.cli.arguments import parse
from atlas_lsp.source.display import printable
from atlas_lsp.workspace.errors import AtlasError, describe_bug


def main() -> NoReturn:
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 141
    except AtlasError as error:
        status = _fail(str(error))
    except MemoryError:
        status = _fail("out of memory")
    except OSError as error:
        status = _fail(f"{error.filename or 'input or output'}: {error.strerror}")
    except Exception as error:
        status = _fail(describe_bug(error))
    # Freeing a large atlas object by object would only delay the prompt.
    os._exit(status)


def _run(words: list[str]) -> int:
    # Buffered whatever the environment says, since an unbuffered write may stop short.
    sys.stdout = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    arguments = parse(words)
    if arguments.command == "serve":
        from atlas_lsp.server.app import serve

        return serve()
    gc.disable()  # Nearly all that a command allocates lives until it ends.
    status: int = import_module(f"atlas_lsp.cli.{arguments.command}").run(arguments)
    return status


def _fail(message: str) -> int:
    print(f"atlas-lsp: error: {printable(message)}", file=sys.stderr, flush=True)
    return 2
