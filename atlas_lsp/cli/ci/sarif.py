"""Findings as SARIF 2.1.0, within the limits of GitHub's code scanning."""

import hashlib
import json
import re
from collections import Counter
from urllib.parse import quote as percent_encode

from atlas_lsp._version import __version__
from atlas_lsp.cli.ci.repository import in_repository
from atlas_lsp.engine.findings import RULES, Rule, Severity
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.report import Located, Remark, Report

# GitHub refuses the whole file if it exceeds either limit.
_MOST_RESULTS = 25_000
_MOST_LOCATIONS = 1000  # Of one result.


def render(report: Report) -> str:
    """A SARIF log. If it cannot hold every finding, it has the most severe, and says so."""
    codes = sorted(RULES)
    driver = {
        "name": "atlas-lsp",
        "version": __version__,
        "rules": [_rule(RULES[code]) for code in codes],
    }
    run: Json = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints"}
    findings = report.located()
    if note := cut_note(report):
        findings = sorted(findings, key=lambda one: one.rule.severity)[:_MOST_RESULTS]
        notification = {"level": "warning", "message": _message(note)}
        run["invocations"] = [
            {"executionSuccessful": True, "toolExecutionNotifications": [notification]}
        ]
    seen: Counter[str] = Counter()
    results = []
    for one in findings:
        identity = _identity(one)
        seen[identity] += 1
        fingerprint = f"{identity}:{seen[identity]}"
        results.append(_result(one, codes.index(one.rule.code), fingerprint))
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    log = {"$schema": schema, "version": "2.1.0", "runs": [run | {"results": results}]}
    return json.dumps(log) + "\n"  # An indent would make `json` use its slow encoder.


def cut_note(report: Report) -> str | None:
    """Says how many findings the log leaves out, if it leaves out any."""
    total = report.counts.total()
    if total <= _MOST_RESULTS:
        return None
    return (
        f"The SARIF report has the {_MOST_RESULTS:,} most severe of {total:,} findings, "
        "since GitHub refuses more. --format json has them all."
    )


def _result(one: Located, rule_index: int, fingerprint: str) -> Json:
    own, *related = one.remarks()[:_MOST_LOCATIONS]
    return {
        "ruleId": one.rule.code,
        "ruleIndex": rule_index,
        "level": _level(one.rule),
        "message": _message(own.message),
        "locations": [_location(own)],
        "relatedLocations": [
            {"id": number, "message": _message(remark.message)} | _location(remark)
            for number, remark in enumerate(related)
        ],
        # GitHub reads only the second.
        "partialFingerprints": {
            "atlasFinding/v1": fingerprint,
            "primaryLocationLineHash": fingerprint,
        },
    }


def _identity(one: Located) -> str:
    """A finding's fingerprint. It goes by the record's id, so it survives edits around it."""
    record = one.finding.record
    parts = [one.rule.code, in_repository(one.path), record and record.id, *one.finding.path]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _level(rule: Rule) -> str:
    return rule.severity.name if rule.severity <= Severity.warning else "note"


def _message(text: str) -> Json:
    """A SARIF message, escaped: SARIF reads `[text](target)` as a link, and `{` as a slot."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}


def _location(remark: Remark) -> Json:
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    uri = percent_encode(in_repository(remark.path), errors="surrogateescape")
    region = dict(zip(keys, remark.region, strict=True))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.code,
        "name": rule.code.title().replace("_", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} {rule.why}"},
        "help": {"text": f"{rule.why}\n\nExample: {rule.example}\n\nCure: {rule.cure}"},
        "defaultConfiguration": {"level": _level(rule)},
    }
