"""The files that an import starts an atlas with, or adds to one that has no tag rules."""

import json
from collections.abc import Set
from importlib.resources import files
from typing import Any

from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.atlas.vocabulary import read_vocabulary
from atlas_lsp.engine.tables import read_table
from atlas_lsp.lean.tagger import tags_named_in
from atlas_lsp.text.appending import append_records
from atlas_lsp.text.edits import apply
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind

STARTERS = MATHEMATICS, PROGRAMS = "mathematics", "programs"


def starter(name: str, kind: FileKind[Any]) -> File:
    """A starter's cards or its rules."""
    # Under their usual names, a check of a folder above would take the files for an atlas.
    resource = files(__package__) / "starter" / f"{name}_{kind.file}"
    return File(resource.read_text(encoding="utf-8"))


def empty(kind: FileKind[Any]) -> File:
    """A file with no records."""
    return File(f'{{\n  "{kind.list_key}": []\n}}\n')


def rules_around(name: str, used: Set[str], *, with_terms: bool) -> tuple[File, list[str]]:
    """A starter's rules for an atlas that sets some tags by hand, and the rules left out.

    A tag in use stays hand-set, so a rule of its name goes, and so does each that depends on one.
    """
    file = starter(name, TAG_RULES)
    vocabulary, _ = read_vocabulary(read_table(TAG_RULES, file, None))
    dropped = set(used)
    for tag, condition in vocabulary.rules.items():
        if not dropped.isdisjoint(tags_named_in(condition)):
            dropped.add(tag)
    records = [{"tag_id": tag, "description": "Set by hand."} for tag in sorted(used) if tag]
    for rule in json.loads(file.text)[TAG_RULES.list_key]:
        if rule["tag_id"] not in dropped:
            records.append({key: rule[key] for key in rule if with_terms or key != "terms"})
    document = read_table(TAG_RULES, empty(TAG_RULES), None).document
    assert document
    left_out = vocabulary.in_order(dropped - used)
    return File(apply(document.text, append_records(document, records))), left_out
