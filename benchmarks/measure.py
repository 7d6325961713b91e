"""Taking one measurement, and printing what was measured."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]
COMMANDS = {"ours": BIN / "atlas-lsp"}
# `make bench AGAINST=REV` installs that git revision, as a second side.
if AGAINST := os.environ.get("AGAINST"):
    COMMANDS["other"] = ROOT / ".tools/against/bin/atlas-lsp"
# Every side may keep its byte code, and the other revision must not import this checkout.
_WITHHELD = {"PYTHONDONTWRITEBYTECODE", "PYTHONPATH"}
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in _WITHHELD}

# A child starts with its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - began
print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Run(NamedTuple):
    seconds: float
    mebibytes: float
    status: int
    output: str


def run(*command):
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launcher, capture_output=True, text=True, env=ENVIRONMENT, check=True)
    seconds, peak, status = done.stderr.split()[-3:]
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Run(float(seconds), int(peak) / unit, int(status), done.stdout)


def timed(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def resident_mebibytes(process):
    shown = subprocess.run(["ps", "-o", "rss=", "-p", str(process.pid)], capture_output=True)
    return int(shown.stdout) / 1024


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def mib(mebibytes):
    return f"{mebibytes:,.1f} MiB"


def table(heading, rows):
    print("\n| " + " | ".join(heading) + " |\n|" + "---|" * len(heading))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
