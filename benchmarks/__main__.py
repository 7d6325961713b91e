"""Runs the parts that are named, or all of them, and fails if any misses a required figure."""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

PARTS = [
    "checks",
    "edits",
    "responsiveness",
    "memory",
    "shapes",
    "statements",
    "attempts",
    "suggest",
    "lemmas",
    "distances",
    "running",
]

chosen = sys.argv[1:] or PARTS
if unknown := [name for name in chosen if name not in PARTS]:
    sys.exit(f"No such part: {', '.join(unknown)}. The parts are: {', '.join(PARTS)}.")
missed = []
for name in chosen:
    print(f"\n## {name.capitalize()}", flush=True)
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        if not import_module(f"benchmarks.{name}").main(Path(folder)):
            missed.append(name)
    print(f"\nThat took {time.perf_counter() - began:.0f} s.", flush=True)
sys.exit(f"A required figure was missed in: {', '.join(missed)}." if missed else 0)
