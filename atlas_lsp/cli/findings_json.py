"""The JSON of `--check`, with its findings written directly.

The text equals `as_json(check(…))`. Making a dataclass of each finding and range first would
take `--check --format json` past its limit in the benchmark.
"""

from functools import cache
from itertools import repeat
from json.encoder import encode_basestring_ascii as json_string

from atlas_lsp.cli.serialising import as_json
from atlas_lsp.engine.findings import Link, Rule
from atlas_lsp.importing.links.rules import source_counts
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
    frame, listed = as_json(_without_findings(report)), ",\n  ".join(rows)
    return frame.replace('"findings": []', f'"findings": [\n  {listed}\n]', 1) if rows else frame


def _without_findings(report: Report) -> object:
    """The rest of the result. Its classes take a tenth of a small check to load."""
    snapshots = [atlas.snapshot for atlas in report.atlases]
    if source_counts(snapshots) or any(snapshot.seal for snapshot in snapshots):
        from atlas_lsp.operations.check import result_of

        return result_of(report, ())
    status, policies = "blocked" if report.blocked else "pass", [*filter(None, report.policies())]
    return {"status": status, "findings": [], "policies": policies, "seals": [], "sources": None}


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
