"""The manifest of copied sources, compared with the files themselves."""

from collections.abc import Iterator, Sequence
from typing import Any

from atlas_lsp.atlas.files import KIND_OF_FILE, MANIFEST
from atlas_lsp.atlas.table import Table
from atlas_lsp.companions.reference.manifest import (
    ARTIFACTS,
    Copy,
    ManifestRow,
    copies,
    manifest_rows,
)
from atlas_lsp.engine.checks import file_check, unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.leaks.rules import tokens_in_record, tokens_in_text
from atlas_lsp.rules.files import FILE_UNREADABLE, LIMIT_EXCEEDED
from atlas_lsp.text import faults
from atlas_lsp.text.display import describe, quote, series
from atlas_lsp.text.edits import Assign
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json, whole_number

PREFIX = "MATH_STRATEGY_SOURCE_"
IMPORT_CLASS = "copied_non_secret_macro_body"
MATERIAL_CLASSES = [
    f"public_macro_{kind}_body" for kind in ("pattern", "tool", "standard", "receipt", "proof")
]


def _class_rule(name: str, summary: str, example: str) -> Rule:
    why = "Only public material may be copied into an atlas, and the manifest must say that it is."
    cure = "If the material is public, state its class. Otherwise remove the copy."
    return Rule(PREFIX + name, summary, why=why, example=example, cure=cure)


def _drift_rule(name: str, summary: str, example: str, fix: Safety | None = None) -> Rule:
    why = "The manifest vouches for an exact copy, and this file is not the one that it describes."
    cure = "Restore the file, or refresh the row if the change was meant."
    return Rule(PREFIX + name, summary, why=why, example=example, cure=cure, fix=fix)


def _demand_rule(name: str, summary: str, example: str) -> Rule:
    why = "A record vouches for the copied sources, so they must exist. --check does not need them."
    cure = "Copy the files in, and list them in source_module_manifest.json."
    return Rule(PREFIX + name, summary, why=why, example=example, cure=cure)


MANIFEST_CLASS = _class_rule(
    "IMPORT_CLASS_UNSUPPORTED",
    f"The manifest's source_import_class is not {IMPORT_CLASS}.",
    '{"source_import_class": "private"}',
)
ROW_CLASS = _class_rule(
    "MODULE_IMPORT_CLASS_UNSUPPORTED",
    f"A row's source_import_class is not {IMPORT_CLASS}.",
    "A row with no source_import_class.",
)
MATERIAL = _class_rule(
    "MODULE_CLASS_UNSUPPORTED",
    f"A row's material_class is not {series(MATERIAL_CLASSES, 'or')}.",
    '{"material_class": "provider_payload"}',
)
BODY_IN_RECEIPT = Rule(
    PREFIX + "BODY_RECEIPT_EXPORT_FORBIDDEN",
    "A row's body_in_receipt is true.",
    why="Records hold metadata only, never a copied body.",
    example='{"body_in_receipt": true}',
    cure="Set it to false.",
)
ESCAPES = Rule(
    "ATLAS_SOURCE_PATH_ESCAPES",
    "A row leads outside the atlas's folder, or to something that is not a regular file.",
    why="An atlas must not make the checker read elsewhere on the machine, so this is not opened.",
    example='{"path": "../notes.txt"}',
    cure="Copy the file into the atlas, and give its relative path.",
)
TARGET_MISSING = _drift_rule("MODULE_TARGET_MISSING", "A listed file is absent.", "A renamed copy.")
ARTIFACT_MISSING = _drift_rule(
    "ARTIFACT_TARGET_MISSING",
    f"A listed file is absent, and it is {series([*ARTIFACTS], 'or')}.",
    "A renamed copy.",
)
DIGEST = _drift_rule(
    "MODULE_DIGEST_MISMATCH",
    "A row's sha256 is absent or wrong.",
    "git changed the line endings.",
    Safety.unsafe,
)
COUNTS = {
    "line_count": _drift_rule(
        "MODULE_LINE_COUNT_MISMATCH", "line_count is wrong.", "An added line.", Safety.unsafe
    ),
    "byte_count": _drift_rule(
        "MODULE_BYTE_COUNT_MISMATCH", "byte_count is wrong.", "An added word.", Safety.unsafe
    ),
}
ANCHOR = _drift_rule(
    "MODULE_REQUIRED_ANCHOR_MISSING",
    "One of required_anchors is not in the copied file.",
    "A function that the anchor names was renamed.",
)
ROW_MISSING = _demand_rule(
    "ARTIFACT_ROW_MISSING",
    f"run and run-strategy-bundle need a row for each of {series([*ARTIFACTS])}.",
    "A manifest that lists only tools.",
)
MANIFEST_MISSING = _demand_rule(
    "MODULE_MANIFEST_MISSING", "run-strategy-bundle needs a manifest.", "The three files alone."
)
ROWS_MISSING = _demand_rule(
    "MODULE_ROWS_MISSING", "run-strategy-bundle needs rows in the manifest.", '{"modules": []}'
)


def at_field(rule: Rule, envelope: Record, path: Path, field: str, detail: str) -> Finding:
    """A finding at a field of the object at `path`, or at that object where the field is absent."""
    found: Any = envelope.value
    for step in path:
        found = found[step]
    if field in found:
        return Finding(rule, envelope, (*path, field), detail)
    named = next((key for key in ("module_id", "strategy_id") if key in found), None)
    if named and path:
        return Finding(rule, envelope, path, detail, at=(*path, named))
    start = envelope.span(path)[0]
    return Finding(rule, envelope, path, detail, span=(start, start + 1))


def stated(fields: Json, field: str) -> str:
    """What a field holds, as the start of a message."""
    return f"{field} is {describe(fields[field]) if field in fields else 'absent'}"


@unrestricted_check
def tokens_in_copies(context: Context) -> Iterator[Finding]:
    """Reports forbidden tokens in the copied files. The atlas's own files are scanned anyway."""
    for copy, as_json in copies(context).items():
        if copy.name not in KIND_OF_FILE:
            yield from (_tokens_in_json if as_json else _tokens_in_text)(context, copy)


@query
def _tokens_in_json(context: Context, copy: Copy) -> tuple[Finding, ...]:
    return tuple(tokens_in_record(copy.document.envelope, context.settings.policy))


@query
def _tokens_in_text(context: Context, copy: Copy) -> tuple[Finding, ...]:
    return tuple(tokens_in_text(copy.name, copy.text, context.settings.policy))


@file_check(MANIFEST)
def manifest(context: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports forbidden values in the manifest, and rows that do not match their files."""
    envelope = table.envelope
    if envelope is None or envelope.broken or not isinstance(envelope.value, dict):
        return
    yield from _import_class(MANIFEST_CLASS, envelope, (), envelope.value)
    for row in manifest_rows(context):
        path, fields = ("modules", row.number), row.fields
        yield from _import_class(ROW_CLASS, envelope, path, fields)
        if fields.get("material_class") not in MATERIAL_CLASSES:
            message = (
                f"{stated(fields, 'material_class')}, and must be {series(MATERIAL_CLASSES, 'or')}."
            )
            yield at_field(MATERIAL, envelope, path, "material_class", message)
        if fields.get("body_in_receipt") is True:
            message = "body_in_receipt must be false: no record may hold a copied body."
            yield at_field(BODY_IN_RECEIPT, envelope, path, "body_in_receipt", message)
        if row.copy:
            yield from _drift(envelope, row, row.copy)
        else:
            yield from _unreachable(envelope, row)


def _import_class(rule: Rule, envelope: Record, path: Path, fields: Json) -> Iterator[Finding]:
    if fields.get("source_import_class") != IMPORT_CLASS:
        message = f"{stated(fields, 'source_import_class')}, and must be {IMPORT_CLASS}."
        yield at_field(rule, envelope, path, "source_import_class", message)


def _unreachable(envelope: Record, row: ManifestRow) -> Iterator[Finding]:
    name, file, escapes, _ = row.target
    if escapes:
        rules = [ESCAPES]
        message = "This leads outside the atlas, or not to a regular file. It was not opened."
    elif file:
        rules = [LIMIT_EXCEEDED if file.too_large else FILE_UNREADABLE]
        message = f"The copied file {quote(name)} cannot be read: {file.failure}."
    else:
        rules = [TARGET_MISSING, ARTIFACT_MISSING] if row.artifact else [TARGET_MISSING]
        message = "This row has no path. Give it that of the copied file."
        if name:
            message = f"The copied file {quote(name)} is absent. Restore it, or mend the path."
    field = "path" if row.fields.get("path") else "target_ref"
    for rule in rules:
        yield at_field(rule, envelope, ("modules", row.number), field, message)


def _drift(envelope: Record, row: ManifestRow, copy: Copy) -> Iterator[Finding]:
    path, fields = ("modules", row.number), row.fields
    counts = {"line_count": copy.line_count, "byte_count": copy.byte_count}
    wrong = {
        field: right
        for field, right in counts.items()
        if fields.get(field) is not None and whole_number(fields[field]) != right
    }
    refreshed: Json = dict(wrong)
    if not row.digest_matches:
        bare = row.stated_digest and not fields["sha256"].startswith("sha256:")
        refreshed["sha256"] = copy.file.sha256 if bare else f"sha256:{copy.file.sha256}"
    doubt = _why_not_refreshed(row, copy)
    refresh = Fix("Refresh the row's digest and counts", Safety.unsafe, Assign(path, refreshed))
    fix = None if doubt else refresh
    if not row.digest_matches:
        state = "wrong" if "sha256" in fields else "absent"
        message = f"sha256 is {state}: the copied file's is {copy.file.sha256}.{doubt}"
        yield at_field(DIGEST, envelope, path, "sha256", message)._replace(fix=fix)
    for field, right in wrong.items():
        message = f"{stated(fields, field)}, but the copied file has {right}."
        yield at_field(COUNTS[field], envelope, path, field, message)._replace(fix=fix)
    anchors = fields.get("required_anchors")
    for index, anchor in enumerate(anchors if isinstance(anchors, list) else ()):
        if isinstance(anchor, str) and anchor not in copy.text and anchor not in copy.unix_text:
            message = (
                f"This anchor is not in the copied file {quote(copy.name.rpartition('/')[2])}."
            )
            yield Finding(ANCHOR, envelope, (*path, "required_anchors", index), message)


def _why_not_refreshed(row: ManifestRow, copy: Copy) -> str:
    """Why to offer no fix: other clones may have other bytes, and this digest would fail there."""
    if copy.text.startswith(faults.LFS_START):
        return f" {faults.LFS_POINTER}"
    cure = "mark the file -text in .gitattributes, and check it out again"
    if not row.digest_matches and row.stated_digest in copy.digests_with_other_endings:
        return f" Only the line endings differ; {cure}."
    return f" git converts its line endings; {cure}." if row.target.is_converted else ""


def demanded(
    sibling: str, rows: Sequence[ManifestRow], *, has_manifest: bool, bundle: bool
) -> Iterator[Finding]:
    """What `run` and `run-strategy-bundle` ask for beyond `--check`."""
    where = MANIFEST.file if has_manifest else sibling
    if bundle and not has_manifest:
        yield Finding(MANIFEST_MISSING, where, (), f"A bundle needs {MANIFEST.file}.")
    elif bundle and not rows:
        yield Finding(ROWS_MISSING, where, (), "A bundle's manifest needs rows under modules.")
    for artifact in ARTIFACTS:
        if all(row.artifact != artifact for row in rows):
            message = f"{MANIFEST.file} needs a row whose source_ref ends in {artifact}."
            yield Finding(ROW_MISSING, where, (), message)
