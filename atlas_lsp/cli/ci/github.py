"""Findings as GitHub annotations."""

import re

from atlas_lsp.cli.ci.repository import in_repository
from atlas_lsp.engine.findings import Severity
from atlas_lsp.text.display import printable
from atlas_lsp.workspace.report import Report


def render(report: Report) -> str:
    """Workflow commands that annotate. Errors come first, since a step shows only ten."""
    lines = []
    for one in sorted(report.located(), key=lambda one: one.rule.severity):
        line, column, end_line, end_column = one.region
        path = in_repository(one.path)
        properties = {"title": one.rule.code, "file": path}
        properties |= {"line": str(line), "endLine": str(end_line)}
        if line == end_line:  # GitHub accepts columns only for a single line.
            properties |= {"col": str(column), "endColumn": str(end_column)}
        listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
        level = {Severity.error: "error", Severity.warning: "warning"}.get(
            one.rule.severity, "notice"
        )
        # The log shows only the message, so the message repeats the place.
        message = f"{printable(path)}:{line}:{column}: {one.rule.code} {one.message}"
        lines.append(f"::{level} {listed}::{_escape(message)}\n")
    return "".join(lines)


def _escape(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda found: f"%{ord(found[0]):02X}", text)
