"""Describes what is still stale or unchecked after a refresh of tags and declarations."""

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import DECLARED_FIELDS, Entry
from atlas_lsp.atlas.files import REQUIRED, TAG_RULES
from atlas_lsp.text.display import count, series


def unrefreshed(refreshed: Snapshot) -> str:
    """Says what is unchecked or still stale after a refresh. Empty if all is known to be fresh."""
    sentences = []
    cases, problems = _unchecked_cases(refreshed), _unchecked_problems(refreshed)
    unchecked = [count(cases, "case")] if cases else []
    unchecked += [f"the tags of {count(problems, 'problem')}"] if problems else []
    if unchecked:
        sentence = f"{series(unchecked)} could not be checked."
        sentences.append(sentence[0].upper() + sentence[1:])
    if files := _unread_files(refreshed):
        sentences.append(f"{series(files)} cannot be read in full, so more may be stale.")
    counts = refreshed.counts  # No refresh mends a stale lemma, so only its code says "stale".
    if stale := sum(
        counts[rule] for rule in counts if rule.is_stale or rule.code.endswith("_STALE")
    ):
        sentences.append(f"{count(stale, 'stale value')} could not be refreshed.")
    return " ".join(sentences)


def _unchecked_cases(snapshot: Snapshot) -> int:
    pairs = zip(snapshot.atlas.cases.entries, snapshot.outcomes, strict=True)
    return sum(outcome is None or _has_rejected(case, *DECLARED_FIELDS) for case, outcome in pairs)


def _unchecked_problems(snapshot: Snapshot) -> int:
    """How many problems' tags are unchecked. A problem with no statement has none to check."""
    if (tagging := snapshot.atlas.tagging) is None:
        return 0
    rows = zip(tagging.problems.entries, tagging.statements, tagging.derived, strict=True)
    return sum(
        _has_rejected(problem, "formal_statement")
        if statement is None
        else derived is None or not tagging.vocabulary.is_whole
        for problem, statement, derived in rows
    )


def _has_rejected(entry: Entry, *fields: str) -> bool:
    """Whether one of these fields may have a value that no check saw, as it is malformed."""
    written = entry.record.value
    if entry.record.broken or not isinstance(written, dict):
        return True
    return any(written.get(field) is not None and field not in entry.fields for field in fields)


def _unread_files(snapshot: Snapshot) -> list[str]:
    """The files that cannot be read in full. A folder with only a ledger has none."""
    tables = [snapshot.context.table(kind) for kind in (*REQUIRED, TAG_RULES)]
    if not any(table.file for table in tables):
        return []
    return [
        table.kind.file
        for table in tables
        if (table.file or table.kind.required) and not table.knows_every_id
    ]
