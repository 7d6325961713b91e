"""`attempt`: tries each card on each problem in Lean, and writes a table of what came of it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.searches import problems_to_try
from atlas_lsp.evidence.splits.held_out import split_name, split_of
from atlas_lsp.operations.calling import (
    AnyPath,
    current_workspace,
    operation,
    path_of,
    words_of,
)
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.workspace.outputs import require_no_input
from atlas_lsp.workspace.paths import shown_path

if TYPE_CHECKING:
    from atlas_lsp.companions.attempts.running.batch import Batch


@dataclass(frozen=True, slots=True)
class NotRun:
    """The problems on which nothing could be tried for one cause."""

    cause: str
    problem_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AttemptResult:
    """What `attempt` gives. It counts the rows that were asked for, whichever run wrote them.

    Attributes:
        written: How many rows this run wrote.
        kept: How many were up to date.
        statuses: How many rows have each status.
        solved_problems: How many problems some card solves.
        solved_by_card: How many each card solves.
        notes: What was left out or mended, in sentences.
    """

    output: str
    lean_versions: tuple[str, ...]
    problem_count: int
    written: int
    kept: int
    statuses: Mapping[str, int]
    solved_problems: int
    solved_by_card: Mapping[str, int]
    not_run: tuple[NotRun, ...]
    notes: tuple[str, ...]


@operation
def attempt(
    path: AnyPath = ".",
    *,
    output: AnyPath,
    split: str | Iterable[str] | None = None,
    card: str | Iterable[str] | None = None,
    heartbeats: int = 20_000,
    timeout: float = 60,
    memory: int = 8192,
    jobs: int = 1,
    shard: str = "1/1",
    header: str = "",
    lean: AnyPath | None = None,
) -> AttemptResult:
    """Runs Lean for each row that is absent from the table `output`, or is stale.

    One attempt may take `heartbeats` thousand heartbeats, `timeout` seconds and `memory` megabytes.
    Lean files and scripts are programs, so call it only on those that you trust.
    """
    # No other operation needs these, and they are slow to import.
    from atlas_lsp.companions.attempts.running.batch import Batch, problems_of
    from atlas_lsp.companions.attempts.running.output import Output
    from atlas_lsp.companions.attempts.running.places import places
    from atlas_lsp.companions.attempts.running.prover import Limits
    from atlas_lsp.companions.attempts.scripts import scripts_of

    _require_positive(heartbeats=heartbeats, timeout=timeout, memory=memory, jobs=jobs)
    part, workspace, target = _part(shard), current_workspace(), path_of("--output", output)
    checked = workspace.to_score(os.fspath(path))
    context, atlas = checked.snapshot.context, checked.snapshot.atlas
    named = _cards(atlas, words_of("card", card))
    cards = [name for name in named if scripts_of(atlas.cards.by_id[name])]
    if not cards:
        raise AtlasError(
            "there is nothing to try: give a card a lean_script, or lean_tactic_affordances"
        )
    seals = problems_to_try(context, words_of("split", split))
    own = places(context, [atlas.problems.by_id[name] for name in seals], header)[part]
    require_no_input(target, workspace.files_read())
    table = Output(target, workspace.mask().json if workspace.met_token else str)
    run = Batch(atlas, cards, seals, Limits(heartbeats, timeout, memory))
    workspace.show("Looking for Lean")
    run.find_lean(own, context.folder or "", os.fspath(lean) if lean else None)
    with table.opened():
        run.fill(table, own, jobs, workspace)

    problems = [problem for place in own for problem in problems_of(place)]
    latest = table.rows | run.unwritten
    rows = [latest[problem, name] for problem in problems for name in cards]
    statuses = Counter(row["status"] for row in rows)
    solved = [row for row in rows if row["status"] == "solved"]
    by_card = Counter(row["strategy_id"] for row in solved)
    causes: dict[str, dict[str, None]] = {}
    for row in rows:
        if row["status"] == "not_run":
            causes.setdefault(row["cause"], {})[row["problem_id"]] = None
    notes = []
    if table.was_cut:
        notes.append(f"The last line of {table.path} was cut short, and was dropped.")
    if not split and (closed := len(atlas.problems.by_id) - len(seals)):
        cure = "Once a split is sealed, name it with --split"
        notes.append(f"Left out: {count(closed, 'held-out problem')}. {cure}.")
    asked = {split_name(name) for name in words_of("split", split)} - {None}
    if unsealed := sum(
        split_of(one) in asked and name not in seals for name, one in atlas.problems.by_id.items()
    ):
        notes.append(f"Left out: {count(unsealed, 'problem')} that the seal does not fix.")
    if spared := len(run.unwritten):
        notes.append(
            f"Left in the table: {count(spared, 'earlier verdict')} made with another header, "
            "budget, Lean or seal. Those attempts could not be run again now."
        )
    if native := sum(bool(row.get("cause")) for row in solved):
        trust = "trust Lean's compiler, through native_decide or bv_decide"
        notes.append(f"Counted as solved, though such proofs {trust}: {count(native, 'attempt')}.")
    if idle := [quote(name) for name in named if name not in cards]:
        notes.append(f"Not tried: {listing(idle)}. Give each a lean_script or a tactic.")
    return AttemptResult(
        output=table.path,
        lean_versions=tuple(run.lean_versions),
        problem_count=len(problems),
        written=run.added,
        kept=run.kept,
        statuses={one: statuses[one] for one in ("solved", "failed", "out_of_budget", "not_run")},
        solved_problems=len({row["problem_id"] for row in solved}),
        solved_by_card={name: by_card[name] for name in cards},
        not_run=tuple(NotRun(cause, tuple(names)) for cause, names in causes.items()),
        notes=(*notes, *_what_lean_refused(run)),
    )


def _require_positive(**numbers: float) -> None:
    for name, number in numbers.items():
        kind = "number" if name == "timeout" else "whole number"
        is_right = type(number) is int or (name == "timeout" and type(number) is float)
        if not (is_right and 0 < number <= 10**9):
            raise AtlasError(f"--{name} must be a {kind} above 0, and at most 1,000,000,000")


def _part(shard: str) -> slice:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", str(shard))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise AtlasError(f"{quote(str(shard))} is not a shard: write I/N, with I from 1 to N")
    return slice(int(found[1]) - 1, None, int(found[2]))


def _cards(atlas: Atlas, names: list[str]) -> list[str]:
    for name in names:
        if name not in atlas.cards.by_id:
            near = atlas.cards.speller.nearest(name)
            cure = f"did you mean {quote(near)}?" if near else "give a card's strategy_id"
            raise AtlasError(f"the atlas has no card {quote(name)}: {cure}")
    return [name for name in atlas.cards.by_id if not names or name in names]


def _what_lean_refused(run: "Batch") -> Iterator[str]:
    if scripts := sorted(set[str]().union(*run.unparsed.values())):
        yield (
            "Counted as failures, since Lean does not parse them as a tactic block: "
            f"{', '.join(map(quote, scripts))}. Import what declares the tactics, or write a "
            f"lean_script that parses for {listing(map(quote, sorted(run.unparsed)), 3)}."
        )
    places = [
        f"{shown_path(path)}:{line}" if path else f"line {line} of a header"
        for path, line in sorted(run.errors.items())
    ]
    if places:
        yield (
            f"Lean reports an error at {listing(places)}. What follows was tried all the same, "
            "and no proof that rests on a failed one counts."
        )
