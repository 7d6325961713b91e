"""`atlas-lsp run` and `atlas-lsp run-strategy-bundle`."""

import json
import os
import shlex
import sys
from argparse import Namespace
from datetime import UTC, datetime

from atlas_lsp.analysis.scores import Json, masked
from atlas_lsp.cli.records import layout
from atlas_lsp.cli.records.facts import Facts
from atlas_lsp.cli.terminal import progress
from atlas_lsp.source.display import count, printable
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.disk import write_atomically
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import load
from atlas_lsp.workspace.report import CheckedAtlas
from atlas_lsp.workspace.settings import shown_path


def run(arguments: Namespace) -> int:
    created_at, folder = _now(), atlas_of(arguments.input)
    source, out = _public(folder), _public(arguments.out)
    words = ["atlas-lsp", arguments.name, "--input", source, "--out", out]
    with progress("Scoring and writing records"):
        snapshot = load(folder)
        facts = Facts(snapshot, source, bundle=arguments.name != "run")
        command = shlex.join([*words, "--card"] if arguments.card else words)
        records = layout.records(facts, command, out, created_at)
        os.makedirs(arguments.out, exist_ok=True)
        for name, record in records.items():
            text = _text(masked(record, snapshot))
            write_atomically(os.path.join(arguments.out, name), text.encode())

    people = sys.stderr if arguments.card else sys.stdout
    for one in map(CheckedAtlas(folder, snapshot).locate, facts.errors):
        print(f"{one.position}: {one.rule.code} {one.message}", file=people)
    result = next(iter(records.values()))
    if arguments.card:
        sys.stdout.write(_text(masked(layout.card(facts, result), snapshot)))
    else:
        written = f"{count(len(records), 'record')} to {printable(arguments.out)}"
        print(f"{result['status']}: wrote {written}")
    return int(bool(facts.errors))


def _text(record: Json) -> str:
    return json.dumps(record, indent=2, sort_keys=True) + "\n"


def _public(folder: str) -> str:
    """A record tells nothing of the machine, so a folder that is not below here is only named."""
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
