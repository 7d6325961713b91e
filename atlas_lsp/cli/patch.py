"""Edits to a file as a unified diff that `patch` and `git apply` take."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain
from typing import Literal

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.evidence.leaks.policy import WITHHELD
from atlas_lsp.evidence.leaks.secrets import secrets
from atlas_lsp.text.display import printable
from atlas_lsp.text.edits import Edit

# One of difflib's opcodes: what happens, the range of old lines, and the range of new lines.
Step = tuple[Literal["replace", "delete", "insert", "equal"], int, int, int, int]

# Valid JSON has none of these control characters, so escaping them never breaks its patch.
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"
_NOT_PLAIN = r"[^\t\n -~]"


def patch(
    path: str, name: str, old: Snapshot, new: Snapshot, edits: list[Edit], *, to_terminal: bool
) -> str:
    """The diff of the file `name`. For a terminal, invisible characters are escaped."""
    before, after = _lines(old, name), _lines(new, name)
    shown = printable(path) + ("\t" if " " in path else "")  # A tab tells `patch` where it ends.
    rows = [f"--- {shown}\n+++ {shown}\n"]
    steps = _steps(old.files[name].text, edits, before, after)
    for hunk in _GivenSteps(list(steps)).get_grouped_opcodes():
        (_, start, _, new_start, _), (_, _, end, _, new_end) = hunk[0], hunk[-1]
        rows.append(f"@@ -{start + 1},{end - start} +{new_start + 1},{new_end - new_start} @@\n")
        for kind, start, end, new_start, new_end in hunk:
            rows += _marked(" " if kind == "equal" else "-", before[start:end])
            rows += _marked("+", after[new_start:new_end]) if kind != "equal" else ()
    text = "".join(rows)
    if to_terminal:
        return re.sub(_NOT_PLAIN, lambda found: printable(found[0]), text.replace("\r\n", "\n"))
    return re.sub(_CONTROL, lambda found: printable(found[0]), text)


class _GivenSteps(SequenceMatcher[str]):
    """Groups given steps into hunks. difflib's own search for the steps takes quadratic time."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps

    def get_opcodes(self) -> list[Step]:
        return self._steps


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n")


def _steps(text: str, edits: list[Edit], old: list[str], new: list[str]) -> Iterator[Step]:
    """The steps from the old lines to the new. Only lines that an edit touches are compared."""
    done = new_done = 0
    for start, end, new_start, new_end in _touched(text, edits):
        while start < end and new_start < new_end and old[start] == new[new_start]:
            start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
            end, new_end = end - 1, new_end - 1
        if start < end or new_start < new_end:
            yield "equal", done, start, new_done, new_start
            yield "replace", start, end, new_start, new_end
            done, new_done = end, new_end
    yield "equal", done, len(old), new_done, len(new)


def _touched(text: str, edits: list[Edit]) -> list[tuple[int, int, int, int]]:
    """Each run of lines that holds an edit, as line numbers before the edits and after."""
    runs: list[tuple[int, int, int, int]] = []
    line = at = growth = 0
    for edit in sorted(edits):
        start = line + text.count("\n", at, edit.start)
        line, at = start + text.count("\n", edit.start, edit.end), edit.end
        new_start = start + growth
        growth += edit.text.count("\n") - (line - start)
        if runs and start <= runs[-1][1]:
            start, _, new_start, _ = runs.pop()
        runs.append((start, line + 1, new_start, line + 1 + growth))
    return runs


def _lines(snapshot: Snapshot, name: str) -> list[str]:
    """A file's lines as git counts them, with their endings and with its leaks blanked out."""
    document, has_mark = snapshot.documents[name], bool(snapshot.files[name].mark)
    text, pieces, at = document.text, [], 0
    for start, end in sorted(secrets(document, snapshot.settings.policy, 0, len(text))):
        if end > at:
            start = max(start, at)
            pieces += [text[at:start], re.sub(r"[^\r\n]+", WITHHELD, text[start:end])]
            at = end
    return re.findall(r".*\n|.+", "".join(chain("\ufeff" * has_mark, pieces, [text[at:]])))
