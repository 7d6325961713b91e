"""Starts language servers as forks of a process that has imported the server already.

Importing pygls and lsprotocol costs far more than most tests do. A fork is still a process of its
own, which runs the program's `main` on real pipes.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
from multiprocessing import forkserver
from multiprocessing.connection import Connection

from atlas_lsp.cli.main import main
from tests.support.commands import COMMAND

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])


class ForkedServer:
    """`atlas-lsp --stdio`, with as much of the interface of `subprocess.Popen` as tests use."""

    def __init__(self, log, env=None, patch=""):
        """`patch` is Python code that the server runs first. It may then log a bug."""
        self.args = ("patched" if patch else COMMAND, "--stdio")
        (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
        # A `Connection` is what multiprocessing can hand a descriptor over in.
        streams = [Connection(one) for one in (its_input, its_output, os.dup(log.fileno()))]
        given = streams, dict(env or os.environ), patch
        self._process = _FORKS.Process(target=_serve, args=given)
        self._process.start()
        for stream in streams:
            stream.close()
        self.pid = self._process.pid
        self.stdin, self.stdout = os.fdopen(our_input, "wb"), os.fdopen(our_output, "rb")

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def kill(self):
        self._process.kill()


def _serve(streams, env, patch):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    os.environ.clear()
    os.environ.update(env)
    sys.argv = [COMMAND, "--stdio"]
    exec(patch, {})  # noqa: S102
    gc.freeze()  # A collection would touch, and so copy, all the memory that the fork shares.
    main()


def stop_forking():
    """Waits for the process that forks, so that `time` counts the servers' work as the tests'."""
    forkserver._forkserver._stop()
