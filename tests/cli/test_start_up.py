"""A check loads only what it needs."""

import subprocess
import sys

from tests.support import FIXTURES


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)


def test_a_clean_check_loads_no_server():
    log = python("-X", "importtime", "-m", "atlas_lsp", "--check", FIXTURES / "clean").stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "jsonschema_rs" in loaded
    assert not loaded & {"pygls", "lsprotocol", "jsonschema"}
