"""`atlas-lsp run` and `run-strategy-bundle`: write the reference scorer's records."""

import json
import os
import shlex
from argparse import Namespace
from datetime import UTC, datetime

from atlas_lsp.cli.console import Console
from atlas_lsp.companions.reference import layout
from atlas_lsp.companions.reference.facts import Facts
from atlas_lsp.text.display import count, printable
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.paths import shown_path


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Writes the records, even of a blocked atlas. Gives exit status 1 if it is blocked."""
    created_at, folder = _now(), atlas_of(arguments.input)
    source, out = _public(folder), _public(arguments.out)
    words = ["atlas-lsp", arguments.name, "--input", source, "--out", out]
    with console.progress("Scoring and writing records"):
        atlas = workspace.check(folder)
        facts = Facts(atlas.snapshot, source, bundle=arguments.bundle)
        command = shlex.join([*words, "--card"] if arguments.card else words)
        records = layout.records(facts, command, out, created_at)
        for name in records:  # One refusal must leave no other record written.
            console.refuse_to_overwrite(os.path.join(arguments.out, name))
        for name, record in records.items():
            console.json(_text(record), os.path.join(arguments.out, name))

    tell = console.note if arguments.card else console.line
    for one in map(atlas.locate, facts.errors):
        tell(f"{one.position}: {one.rule.code} {one.message}")
    result = next(iter(records.values()))
    if arguments.card:
        console.json(_text(layout.card(facts, result)))
    else:
        written = f"{count(len(records), 'record')} to {printable(arguments.out)}"
        console.line(f"{result['status']}: wrote {written}")
    return int(bool(facts.errors))


def _text(record: Json) -> str:
    return json.dumps(record, indent=2, sort_keys=True) + "\n"


def _public(folder: str) -> str:
    """A folder as a record shows it. One that is not below here is only named, for privacy."""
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
