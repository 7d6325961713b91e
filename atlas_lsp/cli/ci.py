"""Findings for machines: GitHub annotations, SARIF and JUnit."""

import hashlib
import json
import os
import re
from collections import Counter
from functools import cache
from urllib.parse import quote as percent_encode
from xml.etree import ElementTree

from atlas_lsp._version import __version__
from atlas_lsp.engine.findings import RULES, Rule, Severity
from atlas_lsp.source.display import printable
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.paths import ancestors, shown_path
from atlas_lsp.workspace.report import Located, Locator, Remark, Report


@cache
def _in_repository(path: str) -> str:
    """A path from the top of the repository, as GitHub wants it wherever the step ran."""
    for folder in ancestors(os.getcwd()):
        if os.path.exists(os.path.join(folder, ".git")) or folder == os.environ.get(
            "GITHUB_WORKSPACE"
        ):
            return os.path.relpath(path, folder).replace(os.sep, "/")
    return path


def github(report: Report) -> str:
    """Workflow commands that annotate. Errors come first, since a step shows only ten."""
    lines = []
    for one in sorted(report.located(), key=lambda one: one.rule.severity):
        line, column, end_line, end_column = one.region
        properties = {"title": one.rule.code, "file": _in_repository(one.path)}
        properties |= {"line": str(line), "endLine": str(end_line)}
        if line == end_line:  # GitHub takes columns only then.
            properties |= {"col": str(column), "endColumn": str(end_column)}
        listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
        level = {Severity.error: "error", Severity.warning: "warning"}.get(
            one.rule.severity, "notice"
        )
        # The log shows only the message, so the message repeats the place.
        lines.append(
            f"::{level} {listed}::{_escape(f'{one.position}: {one.rule.code} {one.message}')}\n"
        )
    return "".join(lines)


def _escape(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda found: f"%{ord(found[0]):02X}", text)


def sarif(report: Report) -> str:
    """A SARIF 2.1.0 log, for code scanning."""
    codes = sorted(RULES)
    seen: Counter[str] = Counter()
    results = []
    for one in report.located():
        own, *related = one.remarks()
        identity = _identity(one)
        seen[identity] += 1
        result = {
            "ruleId": one.rule.code,
            "ruleIndex": codes.index(one.rule.code),
            "level": _level(one.rule),
            "message": _message(own.message),
            "locations": [_location(own)],
            "relatedLocations": [
                {"id": number, "message": _message(remark.message)} | _location(remark)
                for number, remark in enumerate(related)
            ],
            "partialFingerprints": {"atlasFinding/v1": f"{identity}:{seen[identity]}"},
        }
        results.append(result)
    driver = {
        "name": "atlas-lsp",
        "version": __version__,
        "rules": [_rule(RULES[c]) for c in codes],
    }
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _identity(one: Located) -> str:
    """A finding's fingerprint. It goes by the record's id, so it survives edits around it."""
    record = one.finding.record
    parts = [one.rule.code, _in_repository(one.path), record and record.id, *one.finding.path]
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
    uri = percent_encode(_in_repository(remark.path), errors="surrogateescape")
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


def junit(report: Report) -> str:
    """JUnit XML: a suite for each atlas, and a test for each finding, which fails if it blocks."""
    root = ElementTree.Element("testsuites", name="atlas-lsp")
    suites: dict[Locator, ElementTree.Element] = {
        atlas: ElementTree.SubElement(root, "testsuite", name=printable(shown_path(atlas.folder)))
        for atlas in report.atlases
    }
    for one in report.located():
        names = {"name": f"{one.rule.code} at {one.position}", "classname": printable(one.path)}
        test = ElementTree.SubElement(suites[one.atlas], "testcase", names)
        if one.atlas.snapshot.blocks(one.rule, strict=report.strict):
            body = ElementTree.SubElement(test, "failure", type=one.rule.code, message=one.message)
        else:
            body = ElementTree.SubElement(test, "system-out")
        body.text = f"{one.position}: {one.message}"
    for suite in suites.values():
        if not len(suite):
            ElementTree.SubElement(
                suite, "testcase", name="no findings", classname=suite.attrib["name"]
            )
    for element in root, *suites.values():
        counts = {"tests": ".//testcase", "failures": ".//failure"}
        element.attrib |= {key: str(len(element.findall(path))) for key, path in counts.items()}
        element.set("errors", "0")
    ElementTree.indent(root)
    body_text = ElementTree.tostring(root, "us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body_text}\n'
