"""Atlases for `attempt`, and the Lean that tests run it with."""

import json
import os
import tempfile
from pathlib import Path

import pytest

import atlas_lsp
from tests.lean.against_lean import LEAN
from tests.support import CARDS, card

needs_lean = pytest.mark.skipif(not LEAN, reason="Lean is not installed: run `make lean`")


@pytest.fixture(scope="module", autouse=True)
def driver_cache():
    """Keeps the compiled driver out of the user's own cache, and from one test run to the next."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", f"{tempfile.gettempdir()}/atlas-lsp-tests-{os.getuid()}")
        yield


def set_cards(atlas, scripts):
    """A card for each script. A list is a card's tactics."""
    cards = [
        card(
            name,
            [],
            [],
            **{"lean_script" if isinstance(one, str) else "lean_tactic_affordances": one},
        )
        for name, one in scripts.items()
    ]
    (atlas / CARDS).write_text(json.dumps({"strategies": cards}))


def imported(folder, files, scripts, **flags):
    """Writes some files, and gives an atlas of those under `src`."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    result = atlas_lsp.import_statements(folder / "src", folder / "atlas", **flags)
    assert not (result.skipped or result.merged)
    set_cards(folder / "atlas", scripts)
    return folder / "atlas"


def rows_of(path):
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    by_pair = {(row["problem_id"], row["strategy_id"]): row for row in rows}
    assert len(by_pair) == len(rows)
    return by_pair


def attempted(atlas, name="table.jsonl", **options):
    """The result of a run, and its rows."""
    result = atlas_lsp.attempt(atlas, output=atlas.parent / name, lean=LEAN, **options)
    return result, rows_of(result.output)


def solved_in(rows):
    assert all(row["solved"] == (row["status"] == "solved") for row in rows.values())
    return {pair for pair, row in rows.items() if row["solved"]}
