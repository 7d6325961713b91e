import sys
import tempfile
from pathlib import Path

from benchmarks import distances, editing, shapes, targets
from benchmarks.generate import generate, write


def memory(scratch):
    sizes = editing.memory_over_edits(write(scratch / "edited", generate(500)), 10_000)
    print("\nMiB after each 2,000 of 10,000 edits:", ", ".join(f"{size:.1f}" for size in sizes))
    return sizes[-1] < 1.1 * sizes[0]


PARTS = {
    "targets": targets.main,
    "memory": memory,
    "shapes": shapes.main,
    "distances": distances.main,
}

with tempfile.TemporaryDirectory() as folder:
    held = [PARTS[name](Path(folder)) for name in sys.argv[1:] or PARTS]
sys.exit(0 if all(held) else "A required figure was missed.")
