"""What worked with the release still works."""

import sys
from pathlib import Path

import pytest

from tests.release.compare import losses
from tests.release.installation import EXPECTED, Installation, read_json
from tests.release.probes import PROBES

RELEASE = read_json(EXPECTED)


@pytest.mark.parametrize("name", list(RELEASE | PROBES))
def test_nothing_of_the_release_is_lost(tmp_path, name):
    tool = Installation(Path(sys.executable).parent, tmp_path, RELEASE["codes"])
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
