"""Writes `expected.json` from the release's own output. Run it after changing a probe.

Install commit e68cf1a with its `lemmas` and `metrics` extras in a virtual environment, and then:

    python -m tests.release.record ENVIRONMENT
"""

import json
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from tests.release.installation import EXPECTED, Installation
from tests.release.probes import PROBES


def written(value, levels=3):
    """JSON with a line for each key of the first levels: small, and still fit for a diff."""
    if not (levels and value and isinstance(value, dict)):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    lines = [f"{written(key)}:{written(item, levels - 1)}" for key, item in value.items()]
    return "{\n" + ",\n".join(lines) + "}"


def main():
    parser = ArgumentParser(description="Record what the release does.")
    parser.add_argument("environment", type=Path, help="where the release is installed")
    programs = parser.parse_args().environment.absolute() / "bin"
    seen = {}
    for name, probe in PROBES.items():
        with tempfile.TemporaryDirectory() as folder:
            seen[name] = probe(Installation(programs, Path(folder).resolve()))
    EXPECTED.write_text(written(seen) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
