"""Findings as JSON text, written directly: encoding dictionaries would double the time."""

import json
from functools import cache
from itertools import repeat
from json.encoder import encode_basestring_ascii as json_string

from atlas_lsp.atlas.files import SEAL
from atlas_lsp.engine.findings import Link, Rule
from atlas_lsp.evidence.disclosure import seal_json
from atlas_lsp.workspace.report import Locator, Region, Report

_path_string = cache(json_string)


def findings_json(report: Report) -> str:
    """The verdict, and every finding on a line of its own."""
    rows = []
    for path, place, finding, atlas in report.located():
        snapshot = atlas.snapshot
        message, links = snapshot.detail(finding)
        pointer = snapshot.pointer(finding.where, finding.path)
        own = _members(message, path, pointer, atlas.region(place))
        related = ", ".join(filter(None, map(_related, repeat(atlas), links)))
        rows.append(f'{{{_rule_members(finding.rule)}, {own}, "related": [{related}]}}')
    status = "blocked" if report.blocked else "pass"
    seals = [
        {"path": atlas.paths[SEAL.file], **seal}
        for atlas in report.atlases
        if (seal := seal_json(atlas.snapshot.seal))
    ]
    used = {"policies": list(filter(None, report.policies())), "seals": seals}
    about = {"version": 1, "status": status} | {key: own for key, own in used.items() if own}
    opening = f'{json.dumps(about)[:-1]}, "findings": ['
    return "".join([opening, "\n  ", ",\n  ".join(rows), "\n]}\n"] if rows else [opening, "]}\n"])


@cache
def _rule_members(rule: Rule) -> str:
    return f'"code": "{rule.code}", "severity": "{rule.severity.name}"'


@cache  # Many findings lead to one card.
def _related(atlas: Locator, link: Link) -> str | None:
    remark = atlas.related(link)
    return remark and f"{{{_members(*remark)}}}"


def _members(message: str, path: str, pointer: str, region: Region) -> str:
    line, column, end_line, end_column = region
    return (
        f'"message": {json_string(message)}, "path": {_path_string(path)}, '
        f'"pointer": {json_string(pointer)}, '
        f'"range": {{"start": {{"line": {line}, "column": {column}}}, '
        f'"end": {{"line": {end_line}, "column": {end_column}}}}}'
    )
