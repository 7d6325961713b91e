"""Puts into words why a derived tag holds of a statement, or why it does not."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.ide.page import Page
from atlas_lsp.lean.patterns import Pattern, read_pattern
from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.tagger import Contains, GoalIs, Witness, witnesses

_SHOWN = 10
_HAS = {"statement": "the statement has", "binders": "the binders have", "goal": "the goal has"}


class Reasons:
    """The reasons for the tags of one statement. `tags` are those that hold of it."""

    def __init__(
        self, page: Page, snapshot: Snapshot, statement: Statement, tags: frozenset[str]
    ) -> None:
        assert snapshot.atlas.tagging
        self._page = page
        self._rules = snapshot.context.table(TAG_RULES).by_id
        self._conditions = snapshot.atlas.tagging.vocabulary.rules
        self._statement = statement
        self._tags = tags

    def sentence(self, tag: str) -> str:
        """All that decides a tag, as clauses. It is empty for a rule that tests nothing."""
        found, written = self._facts(tag)
        clauses = list(self._of_the_text(found, written))
        if absent := [one.text for one in found if isinstance(one.test, str) and not one.holds]:
            names = self._page.codes(absent, _SHOWN)
            clauses.append(
                f"none of the tags {names} holds" if absent[1:] else self._fails(*absent)
            )
        return "; ".join(clauses)

    def _fails(self, tag: str) -> str:
        """A clause that says that another tag does not hold, and why not."""
        why = " and ".join(self._of_the_text(*self._facts(tag)))
        return f"the tag {self._page.code(tag)} does not hold" + (f" ({why})" if why else "")

    def _facts(self, tag: str) -> tuple[list[Witness], dict[Pattern, str]]:
        """The tests that decide a tag and the tags it reads, and their patterns as written."""
        found: dict[Witness, None] = {}
        written: dict[Pattern, str] = {}
        due = [tag]
        for name in due:
            written |= {read_pattern(t): t for t in _patterns_in(self._rules[name].fields["when"])}
            condition, holds = self._conditions[name], name in self._tags
            for one in witnesses(condition, self._statement, self._tags, holds=holds) or ():
                if isinstance(one.test, str) and one.holds and one not in found:
                    due.append(one.test)
                found[one] = None
        return list(found), written

    def _of_the_text(self, found: list[Witness], written: dict[Pattern, str]) -> Iterator[str]:
        """The clauses on what the statement has, what it concludes, and what it lacks."""
        present: dict[str, list[str]] = {}
        absent: dict[str, list[str]] = {}
        for test, holds, text in found:
            if isinstance(test, Contains) and holds:
                present.setdefault(_HAS[test.part], []).append(text)
            elif isinstance(test, GoalIs) and holds:
                present["the conclusion is"] = [text]
            elif isinstance(test, Contains):
                absent.setdefault(_HAS[test.part], []).append(written[test.pattern])
            elif isinstance(test, GoalIs):
                absent.setdefault("the conclusion is", []).append(written.get((test.code,), "?"))
        for subject, texts in present.items():
            yield f"{subject} {self._listed(texts)}"
        for subject, texts in absent.items():
            denial = "none of" if texts[1:] else "not" if subject.endswith(" is") else "no"
            yield f"{subject} {denial} {self._listed(texts)}"

    def _listed(self, texts: list[str]) -> str:
        return self._page.codes(list(dict.fromkeys(texts)), _SHOWN)


def _patterns_in(condition: Any) -> Iterator[str]:
    """Each pattern and conclusion of a condition, as its author wrote it."""
    if isinstance(condition, str):
        yield condition
    elif isinstance(condition, list):
        for part in condition:
            yield from _patterns_in(part)
    elif isinstance(condition, dict):
        yield from _patterns_in([part for key, part in condition.items() if key != "tag"])
