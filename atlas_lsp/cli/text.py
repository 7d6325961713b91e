"""Findings for people: with code frames, or one line each."""

from collections import Counter
from collections.abc import Iterator

from atlas_lsp.cli.frames import frame
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.rules.base import Rule, Safety, Severity
from atlas_lsp.source.display import count, printable
from atlas_lsp.workspace.report import Located, Report

_PLENTIFUL = 10


def concise(report: Report, paint: Paint) -> str:
    return "".join(
        f"{paint('bold', one.position)}: {paint(one.rule.severity.name, one.rule.code)} "
        f"{one.message}\n"
        for one in report.located()
    )


def full(report: Report, paint: Paint) -> str:
    def is_plentiful(rule: Rule) -> bool:
        return rule.severity >= Severity.info and report.counts[rule] > _PLENTIFUL

    blocks = [
        "\n".join(_block(one, paint)) for one in report.located(lambda r: not is_plentiful(r))
    ]
    counted = [
        f"{_title(rule, paint)}: {report.counts[rule]:,} times. {rule.summary}"
        for rule in sorted(filter(is_plentiful, report.counts), key=lambda r: (r.severity, r.code))
    ]
    if counted:
        blocks.append("\n".join([*counted, paint("dim", "--format concise lists each of these.")]))
    return "".join(f"{block}\n\n" for block in blocks)


def fix_advice(report: Report, *, safe: bool) -> Iterator[str]:
    available = Counter(
        fix.safety
        for atlas in report.atlases
        for finding in atlas.snapshot.findings
        if finding.rule.fix is not None and (fix := finding.explain(atlas.snapshot.atlas).fix)
    )
    if safe and (number := available[Safety.safe]):
        yield f"A safe fix exists for {count(number, 'finding')}: use --fix."
    if number := available[Safety.unsafe]:
        yield (
            f"An unsafe fix exists for {count(number, 'finding')}: use --fix --unsafe-fixes, "
            "and add --diff to see it first."
        )


def summary(report: Report, paint: Paint) -> str:
    totals = dict.fromkeys(Severity, 0)
    for rule, number in report.counts.items():
        totals[rule.severity] += number
    tally = [
        count(number, severity.name, "info" if severity is Severity.info else "")
        for severity, number in totals.items()
        if number or severity <= Severity.warning
    ]
    cases = sum(len(atlas.snapshot.outcomes) for atlas in report.atlases)
    verdict = paint("error", "blocked") if report.blocked else paint("good", "pass")
    checked = f"{count(len(report.atlases), 'atlas', 'atlases')} with {count(cases, 'case')}"
    strictly = " (strict: warnings fail)" if report.blocked and not totals[Severity.error] else ""
    return f"{verdict}: {', '.join(tally)} in {checked}{strictly}"


def _title(rule: Rule, paint: Paint) -> str:
    return paint(rule.severity.name, f"{rule.severity.name}[{rule.code}]")


def _block(one: Located, paint: Paint) -> Iterator[str]:
    atlas, snapshot, file = one.atlas, one.atlas.snapshot, one.finding.file
    number = str(atlas.lines(file).position(one.span[0])[0] + 1)
    gutter = " " * len(number)
    yield f"{_title(one.rule, paint)}: {paint('bold', one.message)}"
    yield f"{gutter}{paint('dim', '-->')} {one.position}"
    if one.finding.record and snapshot.files[file].text:
        text, indent, length = frame(snapshot.documents[file], snapshot.settings.policy, one.span)
        marks = paint(one.rule.severity.name, "^" * length)
        yield f"{paint('dim', f'{number} |')} {text}"
        yield f"{gutter} {paint('dim', '|')} {' ' * indent}{marks}"
    for related in snapshot.related(one.finding):
        start = atlas.range(related.place)["start"]
        where = f"{printable(atlas.path(related.place.file))}:{start['line']}:{start['column']}"
        yield paint("dim", f"{gutter} = {related.label}: {where}")
