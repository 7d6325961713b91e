"""What an editor shows and offers in a Lean file, and the way there from a problem."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.scoring import Evidence, Outcome, break_down
from atlas_lsp.engine.findings import Place
from atlas_lsp.ide.cursor import cursor_at
from atlas_lsp.ide.explain import explain_case, explain_selection, warn_if_untrusted
from atlas_lsp.ide.extensions import CASE_PARTS, LENS_PARTS
from atlas_lsp.ide.hover import Hover
from atlas_lsp.ide.page import Page
from atlas_lsp.ide.tag_rules import explain_tags
from atlas_lsp.importing.links.format import LINK_KEY
from atlas_lsp.importing.links.theorems import ShownTheorem, theorem_of, theorems_in
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.text.display import printable, quote, shorten
from atlas_lsp.text.edits import Edit
from atlas_lsp.text.lines import LINE_BREAK
from atlas_lsp.text.tree import Span

_ONLY_SORRY = re.compile(r"\s*+:=\s*+(?P<by>by\s++)?(?P<sorry>sorry)\s*+")
_BLOCK_COMMENT = re.compile(r" *+/-")


class Lens(NamedTuple):
    """The words over a theorem, and the id of the case that they open, if it has one."""

    span: Span
    text: str
    case_id: str | None


def lenses(snapshot: Snapshot, file: str) -> Iterator[Lens]:
    """Over each theorem: its selection, or that it is a miss, held out or sealed."""
    pairs = [(theorem, theorem.case(snapshot)) for theorem in theorems_in(snapshot, file)]
    current = [case for theorem, case in pairs if case and theorem.is_current]
    more = [words_for(snapshot, current) for words_for in LENS_PARTS]
    for theorem, case in pairs:
        parts = ["held out" if theorem.is_held_out else _selection(snapshot, theorem)]
        if theorem.is_sealed:
            parts.append("sealed")
        if not theorem.is_current:
            parts.append("differs from the atlas" if theorem.problem else "not imported")
        elif case and not theorem.is_held_out:
            parts += [words[case] for words in more if case in words]
        if snapshot.leaks:
            parts.append("untrusted")
        yield Lens(theorem.found.span, " · ".join(parts), case.id if case else None)


def _outcome(snapshot: Snapshot, theorem: ShownTheorem) -> Outcome | None:
    evidence = theorem.evidence(snapshot)
    return evidence and snapshot.atlas.scorer.select(evidence)


def _selection(snapshot: Snapshot, theorem: ShownTheorem) -> str:
    if (outcome := _outcome(snapshot, theorem)) is None:
        return "no score"
    if not outcome.score:
        return "miss: no strategy scores" if theorem.is_current else "would be a miss"
    verb = "selects" if theorem.is_current else "would select"
    return f"{verb} {printable(shorten(outcome.strategy))} · score {outcome.score}"


def hover(snapshot: Snapshot, file: str, offset: int, *, markdown: bool) -> Hover | None:
    """Explains the theorem whose name is at an offset. Anywhere else, Lean's hover stands alone."""
    theorems = theorems_in(snapshot, file)
    theorem = next((t for t in theorems if t.found.span[0] <= offset < t.found.span[1]), None)
    if theorem is None:
        return None
    page, problem, case = Page(markdown=markdown), theorem.problem, theorem.case(snapshot)
    evidence = theorem.evidence(snapshot)
    if theorem.is_current and case:
        explain_case(page, snapshot, case, is_brief=True)
        for add_to_case in () if theorem.is_held_out else CASE_PARTS:
            add_to_case(page, snapshot, case)
    else:
        if not problem:
            state = "is not in the atlas yet"
        elif theorem.is_current:
            state = f"is problem {page.code(problem.id or '')}, which has no case"
        else:
            state = f"differs from problem {page.code(problem.id or '')}"
        page.paragraph(f"This statement {state}.")
        if evidence:
            explain_selection(page, snapshot, evidence, is_open=not theorem.is_held_out)
    if evidence:
        deciding = _deciding_tags(snapshot, evidence)
        explain_tags(page, snapshot, theorem.found.statement, evidence.tags, deciding)
    warn_if_untrusted(page, snapshot)
    # An editor joins this to Lean's own hover, where "case" means something else.
    return Hover(f"{page.strong('Atlas:')} {page.text()}", theorem.found.span)


def _deciding_tags(snapshot: Snapshot, evidence: Evidence) -> list[str]:
    """The tags that count for or against the selected card."""
    outcome = snapshot.atlas.scorer.select(evidence)
    if not (outcome and outcome.score):
        return []
    found = break_down(snapshot.atlas.scorer.strategy(outcome.strategy), evidence)
    return [*found.trigger_matches, *found.negative_matches]


def script_for_sorry(snapshot: Snapshot, file: str, span: Span) -> Iterator[tuple[str, Edit]]:
    """The title and edit that try the selected card on a theorem whose proof is only `sorry`."""
    for theorem in theorems_in(snapshot, file):
        text, name_at = snapshot.sources[file].text, theorem.found.span[0]
        start, end = theorem.found.proof_span
        if span[0] > end or span[1] < name_at - len(_line_before(text, name_at)):
            continue
        proof = _ONLY_SORRY.fullmatch(without_comments(text[start:end]).text)
        outcome = _outcome(snapshot, theorem) if proof else None
        if not (proof and outcome and outcome.score):
            continue
        card = snapshot.atlas.cards.by_id[outcome.strategy]
        script, what = card.fields.get("lean_script") or "", "its script"
        if not script.strip():
            script = next(filter(str.strip, card.items("lean_tactic_affordances")), "")
            what = f"its first tactic, {quote(script)}"
        if script and not (card.is_redacted or snapshot.settings.policy.find(script)):
            sorry = start + proof.start("sorry"), start + proof.end("sorry")
            edit = _in_place_of(text, sorry, name_at, script, has_by=bool(proof["by"]))
            yield f"Try {quote(outcome.strategy)}: replace sorry with {what}", edit
            return


def _in_place_of(text: str, sorry: Span, name_at: int, script: str, *, has_by: bool) -> Edit:
    """The edit that puts a script where a `sorry` is. Lean needs its lines in one column."""
    lines = dedent(LINE_BREAK.sub("\n", script)).strip("\n").rstrip().split("\n")
    start, end = sorry
    before = _line_before(text, start)
    line_break = found[0] if (found := LINE_BREAK.search(text)) else "\n"
    # A comment at the script's end would swallow the start of one that follows.
    tail = line_break if "--" in lines[-1] and _BLOCK_COMMENT.match(text, end) else ""

    def below(indent: str, rest: list[str]) -> str:
        return "".join(line_break + (line and indent + line) for line in rest) + tail

    if len(lines) == 1 or (has_by and not before.strip()):
        first = lines[0] if has_by else f"by {lines[0]}"
        return Edit(start, end, first + below(before, lines[1:]))
    own = before if not before.strip() else _line_before(text, name_at)
    block = below(" " * (len(own) - len(own.lstrip()) + 2), lines)
    spaces = len(before) - len(before.rstrip())
    return Edit(start - spaces, end, block) if has_by else Edit(start, end, f"by{block}")


def _line_before(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at].rpartition("\r")[2]


def theorem_at(snapshot: Snapshot, file: str, offset: int) -> Place | None:
    """The theorem of the problem whose id or link is at an offset."""
    cursor = cursor_at(snapshot, file, offset) if file == PROBLEMS.file else None
    if cursor is None or cursor.path[:1] not in ((PROBLEMS.id_key,), (LINK_KEY,)):
        return None
    problem = snapshot.atlas.problems.entry_of(cursor.record)
    theorem = theorem_of(snapshot, problem) if problem else None
    return Place(theorem.origin.link or "", theorem.span) if theorem else None
