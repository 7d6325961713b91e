"""What worked with the release still works."""

import os
import sys
from pathlib import Path

import pytest

from tests.release.compare import losses
from tests.release.installation import ENVIRONMENT, EXPECTED, Installation, read_json
from tests.release.probes import PROBES
from tests.support import cli
from tests.support.client import Client
from tests.support.one_thread import quick_workers  # noqa: F401

RELEASE = read_json(EXPECTED)
THROUGH_THE_PROGRAM = {"exit_codes", "capabilities"}


class InProcess(Installation):
    """Runs its commands in this process, and forks its servers."""

    def run(self, line, cwd=".", input=""):
        return cli(*line.split(), cwd=self.folder / cwd, env=ENVIRONMENT, input=input)

    def client(self, *words):
        assert words in ((), ("--stdio",)), "a fork takes no other arguments"
        return Client()


@pytest.mark.parametrize("name", list(RELEASE | PROBES))
def test_nothing_of_the_release_is_lost(tmp_path, monkeypatch, name):
    for variable in [one for one in os.environ if one.startswith("GIT")]:
        monkeypatch.delenv(variable)  # A commit hook's would point git at the project itself.
    kind = Installation if name in THROUGH_THE_PROGRAM else InProcess
    tool = kind(Path(sys.executable).parent, tmp_path, RELEASE["codes"])
    lost = losses(RELEASE[name], PROBES[name](tool), name)
    assert not lost, "\n".join(lost)


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ({"a": [{"b": 1, "more": 2}], "more": 3}, []),
        ({"a": [{}]}, ["/a/0/b is gone"]),
        ({"a": [{"b": 2}]}, ["/a/0/b was 1, and is 2"]),
        ({"a": [{"b": True}]}, ["/a/0/b was 1, and is true"]),
        ({"a": [{"b": 1}, 2]}, ['/a was [{"b": 1}], and is [{"b": 1}, 2]']),
    ],
)
def test_only_keys_may_be_added(new, lost):
    assert losses({"a": [{"b": 1}]}, new) == lost
