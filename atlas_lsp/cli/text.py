"""Findings for people: with code frames, or one line each."""

from collections import Counter
from collections.abc import Iterator

from atlas_lsp.cli.frames import frame
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.engine.findings import Rule, Safety, Severity
from atlas_lsp.evidence.splits.open_cases import open_outcomes, rates_of
from atlas_lsp.importing.links.rules import source_counts
from atlas_lsp.text.display import count, listing, printable
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import Located, Report, in_order

_MOST_ADVICE = 10  # Above this many, the infos or hints of one code are only counted.
_MOST_IN_FULL = 20  # Of the errors or warnings of one code.


def concise(report: Report, paint: Paint) -> str:
    """One line for each finding."""
    return "".join(
        f"{paint('bold', one.position)}: {paint(one.rule.severity.name, one.rule.code)} "
        f"{one.message}\n"
        for one in report.located()
    )


def full(report: Report, paint: Paint) -> str:
    """The first findings of each code with their code frames, and a count of the rest."""
    shown: list[Located] = []
    counted = []
    for rule in sorted(report.counts, key=lambda rule: (rule.severity, rule.code)):
        number = report.counts[rule]
        if rule.severity >= Severity.info and number > _MOST_ADVICE:
            counted.append(f"{_title(rule, paint)}: {number:,} times. {rule.summary}")
            continue
        shown += report.first_of(rule, _MOST_IN_FULL)
        if number > _MOST_IN_FULL:
            counted.append(
                f"{_title(rule, paint)}: {number - _MOST_IN_FULL:,} more. {rule.summary}"
            )
    blocks = ["\n".join(_block(one, paint)) for one in in_order(shown)]
    if counted:
        blocks.append("\n".join([*counted, paint("dim", "--format concise lists each of these.")]))
    return "".join(f"{block}\n\n" for block in blocks)


def fix_advice(report: Report, *, safe: bool) -> Iterator[str]:
    """Says how many findings have an unsafe fix, and with `safe` how many have a safe one."""
    available = Counter(
        fix.safety
        for atlas in report.atlases
        for finding in atlas.snapshot.findings_of(lambda rule: rule.fix is not None)
        if (fix := atlas.snapshot.fix(finding))
    )
    if safe and (number := available[Safety.safe]):
        yield f"A safe fix exists for {count(number, 'finding')}: use --fix."
    if number := available[Safety.unsafe]:
        yield (
            f"An unsafe fix exists for {count(number, 'finding')}: use --fix --unsafe-fixes, "
            "and add --diff to see it first."
        )


def policies(report: Report) -> Iterator[str]:
    """Says which leak policy was used, since a pass covers only its tokens."""
    if used := report.policies():
        names = [printable(path) if path else "the built-in tokens only" for path in used]
        yield f"Leak policy: {names[0]}" if len(used) == 1 else f"Leak policies: {listing(names)}"


def sources(report: Report) -> Iterator[str]:
    """Says how many statements are known to be their sources', if any atlas has links."""
    if counts := source_counts([atlas.snapshot for atlas in report.atlases]):
        compared = count(counts[0], "problem")
        yield f"Sources: {compared} compared with a source, {counts[1]:,} not compared."


def seals(report: Report) -> Iterator[str]:
    """Says which seal each sealed atlas has."""
    for atlas in report.atlases:
        if atlas.snapshot.seal:
            from atlas_lsp.evidence.disclosure import seal_note

            where = f"{printable(shown_path(atlas.folder))}: " if len(report.atlases) > 1 else ""
            yield where + seal_note(atlas.snapshot.seal)


def summary(report: Report, paint: Paint) -> str:
    """The last line: the verdict, and what was found in how much."""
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
    outcomes = [one for atlas in report.atlases for one in open_outcomes(atlas.snapshot.context)]
    held_out = f", {cases - len(outcomes):,} held out" if cases > len(outcomes) else ""
    checked += f" ({count(rates_of(outcomes).misses, 'miss', 'misses')}{held_out})"
    strictly = " (strict: warnings fail)" if report.blocked and not totals[Severity.error] else ""
    return f"{verdict}: {', '.join(tally)} in {checked}{strictly}"


def _title(rule: Rule, paint: Paint) -> str:
    return paint(rule.severity.name, f"{rule.severity.name}[{rule.code}]")


def _block(one: Located, paint: Paint) -> Iterator[str]:
    snapshot, record = one.atlas.snapshot, one.finding.record
    own, *related = one.remarks()
    number = str(own.region[0])
    gutter = " " * len(number)
    yield f"{_title(one.rule, paint)}: {paint('bold', own.message)}"
    yield f"{gutter}{paint('dim', '-->')} {one.position}"
    if record and (document := snapshot.document_of(record)).text:
        text, indent, length = frame(document, snapshot.settings.policy, one.place.span)
        marks = paint(one.rule.severity.name, "^" * length)
        yield f"{paint('dim', f'{number} |')} {text}"
        yield f"{gutter} {paint('dim', '|')} {' ' * indent}{marks}"
    for label, path, _, (line, column, _, _) in related:
        yield paint("dim", f"{gutter} = {label}: {printable(path)}:{line}:{column}")
