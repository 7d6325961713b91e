"""A check loads only what it needs, and what it leaves out can still be loaded."""

import subprocess
import sys

from tests.support import FIXTURES


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)


def test_a_clean_check_loads_no_mail_package_and_no_server():
    log = python("-X", "importtime", "-m", "atlas_lsp", "--check", FIXTURES / "clean").stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "jsonschema_rs" in loaded
    assert not loaded & {"socket", "calendar", "pygls", "lsprotocol", "jsonschema"}


def test_the_real_mail_package_loads_afterwards():
    script = (
        "from atlas_lsp.cli.start_up import load_validator; load_validator(); import email.utils; "
        "print(email.utils.parsedate_to_datetime('1 Jan 2001 00:00 +0000').year)"
    )
    assert python("-c", script).stdout == "2001\n"
