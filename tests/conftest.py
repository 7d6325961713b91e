import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

import atlas_lsp.operations  # noqa: F401  (It declares checks, and some tests analyse by themselves.)
from tests.support import COMMAND, write_atlas
from tests.support.client import USUAL, Client, merged
from tests.support.forking import stop_forking

# A shell starts a background job with SIGINT ignored, and each command would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The tests take every core already, so numpy's idle threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Commands run in this process. The program itself turns the garbage collector off, and here
    # it would walk every imported module again and again.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


def pytest_sessionfinish():
    stop_forking()


@pytest.fixture
def atlas(tmp_path):
    """Writes an atlas, and gives its folder."""
    return lambda *parts, **named: write_atlas(tmp_path / "atlas", *parts, **named)


@pytest.fixture
def launch():
    """Starts servers that are not yet initialized. None of them may log a bug.

    They are forks, unless a command is given. `[COMMAND, "--stdio"]` is the installed program.
    """
    clients = []

    def start(command=None, env=None):
        clients.append(Client(command, env))
        return clients[-1]

    yield start
    for client in clients:
        client.stop()
        assert "Traceback" not in client.stderr()
        assert client.process.args[0] != COMMAND or "a bug in" not in client.stderr()


@pytest.fixture
def serve(launch):
    def start(root=None, encoding="utf-16", capabilities=None, **more):
        usual = USUAL | {"general": {"positionEncodings": [encoding]}}
        return launch().initialize(root, merged(usual, capabilities or {}), **more)

    return start
