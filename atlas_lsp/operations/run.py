"""`run` and `run_strategy_bundle`: write the reference scorer's records."""

import json
import os
import shlex
from dataclasses import dataclass
from datetime import UTC, datetime

from atlas_lsp.companions.reference import layout
from atlas_lsp.companions.reference.facts import Facts
from atlas_lsp.errors import AtlasError
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation, path_of
from atlas_lsp.operations.findings import Finding, finding_of
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.outputs import require_no_input
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.writing import write_report


@dataclass(frozen=True, slots=True)
class RunResult:
    """What `run` and `run_strategy_bundle` give.

    Attributes:
        status: "pass" or "blocked", as the main record has it.
        written: The names of the records, which are written even for a blocked atlas.
        errors: The findings that block the atlas.
        card: The reference scorer's short summary, if that was asked for.
    """

    status: str
    written: tuple[str, ...]
    errors: tuple[Finding, ...]
    card: Json | None


@operation
def run(input: AnyPath, out: AnyPath, *, card: bool = False) -> RunResult:
    """Writes the reference scorer's four records for the atlas `input` into the folder `out`."""
    return _write_records("run", input, out, card=card)


@operation
def run_strategy_bundle(input: AnyPath, out: AnyPath, *, card: bool = False) -> RunResult:
    """Writes the reference scorer's bundle record for the atlas `input` into the folder `out`."""
    return _write_records("run-strategy-bundle", input, out, card=card)


def _write_records(command: str, given: AnyPath, into: AnyPath, *, card: bool) -> RunResult:
    workspace, created_at = current_workspace(), _now()
    folder, out = atlas_of(path_of("--input", given)), path_of("--out", into)
    words = ["atlas-lsp", command, "--input", _public(folder), "--out", _public(out)]
    atlas = workspace.check(folder)
    facts = Facts(atlas.snapshot, _public(folder), bundle=command != "run")
    records = layout.records(facts, shlex.join(words + ["--card"] * card), _public(out), created_at)
    for name in records:  # Check them all first, so that a refusal writes nothing.
        require_no_input(os.path.join(out, name), workspace.files_read())
    for name, record in records.items():
        text = workspace.mask().json(record_text(record))
        write_report(os.path.join(out, name), text.encode("utf-8", "backslashreplace"))
    first = next(iter(records.values()))
    errors = tuple(map(finding_of, map(atlas.locate, facts.errors)))
    summary = (
        json.loads(workspace.mask().json(record_text(layout.card(facts, first)))) if card else None
    )
    return RunResult(first["status"], tuple(records), errors, summary)


def record_text(record: Json) -> str:
    """A record laid out as the reference scorer lays it out."""
    return json.dumps(record, indent=2, sort_keys=True) + "\n"


def _public(folder: str) -> str:
    """A folder's path for a record. Outside the working folder it is only a name, for privacy."""
    relative = shown_path(folder)
    outside = relative.split("/")[0] == ".." or os.path.isabs(relative)
    return os.path.basename(os.path.abspath(folder)) if outside else relative


def _now() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise AtlasError("SOURCE_DATE_EPOCH must be a whole number of seconds since 1970") from None
    return moment.isoformat(timespec="seconds")
