"""Ctrl-C while the solver runs, as a real signal, and the library on other threads."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import atlas_lsp
from tests.support import COMMAND
from tests.support.ledger import LEDGER, stating

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

# Python runs this at start-up. It sends Ctrl-C while z3's own code runs: in a search, or in a
# destructor, where an exception would be lost.
PRESS_CTRL_C = """
import os, signal, threading, z3

def press():
    os.kill(os.getpid(), signal.SIGINT)

owner, name = {"check": (z3.Solver, "check"), "del": (z3.AstRef, "__del__")}[os.environ["DURING"]]
usual = getattr(owner, name)

def once(self):
    setattr(owner, name, usual)
    if name == "check":
        # Fourteen pigeons in thirteen holes keep it searching until it is stopped.
        pigeons = [[z3.Bool(f"p{p}h{h}", self.ctx) for h in range(13)] for p in range(14)]
        self.add(*map(z3.Or, pigeons))
        for hole in zip(*pigeons):
            self.add(*(z3.Not(z3.And(a, b)) for at, a in enumerate(hole) for b in hole[:at]))
        self.set(rlimit=0)
        threading.Timer(0.1, press).start()
    else:
        press()
    return usual(self)

setattr(owner, name, once)
"""

HOST = """
import atlas_lsp, signal, sys, time

try:
    print("handed on", atlas_lsp.read_ledger(sys.argv[1], binding_only=True).claims)
except KeyboardInterrupt:
    print("interrupted")
print(atlas_lsp.read_ledger(sys.argv[1]).claims[0].search_summary)
try:
    signal.raise_signal(signal.SIGINT)
    time.sleep(5)
except KeyboardInterrupt:
    print("and Ctrl-C still works")
"""

# A handler that the solver had swapped out and put back would let the read start again.
HOST_THAT_WAITS = """
import atlas_lsp, os, signal, sys, threading

atlas_lsp.read_ledger(sys.argv[1])
threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
try:
    os.read(os.pipe()[0], 1)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.fixture
def ledger(tmp_path):
    """A folder with a false claim that only the solver refutes."""
    (tmp_path / LEDGER).write_text(json.dumps({"claims": [stating("7 * n ≠ 86415", "n ∈ ℕ")]}))
    return tmp_path


def run(command, folder, during=None):
    env = dict(os.environ)
    if during:
        (folder / "sitecustomize.py").write_text(PRESS_CTRL_C)
        env |= {"PYTHONPATH": str(folder), "DURING": during}
    done = subprocess.run([*command, folder], env=env, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


@posix_only
@pytest.mark.parametrize("during", ["check", "del"])
def test_ctrl_c_ends_the_command_and_nothing_is_handed_on(ledger, during):
    command = [COMMAND, "lemmas", "--binding-only", "--format", "json"]
    assert run(command, ledger, during) == (128 + signal.SIGINT, "", "")


@posix_only
@pytest.mark.parametrize("during", ["check", "del"])
def test_ctrl_c_reaches_a_host_of_the_library_which_can_then_go_on(ledger, during):
    said = "interrupted\nrefuted at n = 12345\nand Ctrl-C still works\n"
    assert run([sys.executable, "-c", HOST], ledger, during) == (0, said, "")


@posix_only
def test_ctrl_c_still_ends_a_hosts_wait_after_a_search(ledger):
    assert run([sys.executable, "-c", HOST_THAT_WAITS], ledger) == (0, "interrupted\n", "")


def test_threads_may_search_at_once(ledger):
    with ThreadPoolExecutor(4) as threads:
        ledgers = list(threads.map(atlas_lsp.read_ledger, [ledger] * 8))
    assert {one.claims[0].search_summary for one in ledgers} == {"refuted at n = 12345"}
