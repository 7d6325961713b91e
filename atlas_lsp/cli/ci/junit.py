"""Findings as JUnit XML."""

from collections import Counter
from xml.etree import ElementTree

from atlas_lsp.text.display import printable
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import Locator, Report


def render(report: Report) -> str:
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
    _number_repeated_names(root)
    for element in root, *suites.values():
        counts = {"tests": ".//testcase", "failures": ".//failure"}
        element.attrib |= {key: str(len(element.findall(path))) for key, path in counts.items()}
        element.set("errors", "0")
    ElementTree.indent(root)
    body_text = ElementTree.tostring(root, "us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body_text}\n'


def _number_repeated_names(root: ElementTree.Element) -> None:
    """GitLab shows only the first test of a name, and two findings can share a code and a place."""
    seen: Counter[str] = Counter()
    for test in root.iter("testcase"):
        name = test.attrib["name"]
        seen[name] += 1
        if seen[name] > 1:
            test.set("name", f"{name} ({seen[name]})")
