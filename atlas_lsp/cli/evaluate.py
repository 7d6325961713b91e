"""`atlas-lsp evaluate`: sets an atlas's selections beside the proofs that were found."""

from argparse import Namespace
from collections.abc import Iterator
from textwrap import fill
from typing import NamedTuple

from atlas_lsp.analysis.disclosure import Disclosed, disclosed, seal_json, seal_note, why_withheld
from atlas_lsp.analysis.evaluation import SHUFFLES, Evaluation, Tally, Words, evaluate, tactics_of
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.cli.console import Activity, Console, as_json
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.ide.explain import UNTRUSTED
from atlas_lsp.importing.proofs import read_proofs
from atlas_lsp.importing.sources import Skipped, files_in
from atlas_lsp.lean.declarations import THEOREMS
from atlas_lsp.lean.proofs import UNFINISHED
from atlas_lsp.source.display import count, printable, quote, shorten
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace

_TELLING = 0.05  # The largest p-value that is put into words as more than chance.
_TACTICS_SUGGESTED = 6
_MEANING = (
    "A hit is a case whose proof uses a tactic that its card lists. Chance is the hits to expect "
    "if the same selections were dealt to the same proofs at random, and lift is hits over chance. "
    "Lift above 1 shows that the cards foresee the tactics. It does not show that they helped to "
    "find a proof, or that any proof is right: none is checked."
)


class _Proofs(NamedTuple):
    """The words of each problem's first proof, and what else the sources held."""

    words: dict[str, Words]
    unmatched: set[str]
    skipped: list[Skipped]


class _Split(NamedTuple):
    name: str | None
    result: Evaluation
    without_proof: int
    without_score: int
    is_sealed: bool


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Prints the hits of each split and card beside chance. Gives exit status 0."""
    with console.progress("Scoring") as activity:
        snapshot = workspace.to_score(arguments.path).snapshot
        console.refuse_to_overwrite(arguments.output, (f.path for f in files_in(arguments.proofs)))
        proofs = _read(arguments, snapshot, activity, console)
        cases = disclosed(snapshot)
        splits = list(_splits(snapshot, cases, proofs.words))
    if arguments.format == "json":
        console.json(as_json(_to_json(snapshot, cases, splits, proofs)), arguments.output)
    else:
        blocks = _prose(snapshot, cases, splits, proofs, arguments)
        console.text("\n\n".join(filter(None, blocks)) + "\n", arguments.output)
    return 0


def _read(
    arguments: Namespace, snapshot: Snapshot, activity: Activity, console: Console
) -> _Proofs:
    """Raises `AtlasError` if one of the sources has no proof of any problem."""
    problems, found = snapshot.atlas.problems.by_id, _Proofs({}, set(), [])
    for source in arguments.proofs:
        names = set()
        for file in files_in([source]):
            activity.text = f"Reading proofs: {len(found.words):,} so far"
            for one in read_proofs(file, arguments.keywords or THEOREMS):
                if isinstance(one, Skipped):
                    console.note(f"{one.place}: skipped: {one.reason}")
                    found.skipped.append(one)
                elif UNFINISHED.isdisjoint(one.words):
                    names.add(one.name)
                    if one.name in problems:
                        found.words.setdefault(one.name, one.words)
        if not names:
            raise AtlasError(
                f"{source} has no finished proof, so none matches: no theorem without sorry, and "
                "no row with a formal_proof"
            )
        if names.isdisjoint(problems):
            raise AtlasError(
                f"no proof in {source} matches a problem: the atlas has no id such as "
                f"{quote(min(names))}"
            )
        found.unmatched.update(names.difference(problems))
    return found


def _splits(snapshot: Snapshot, cases: Disclosed, words: dict[str, Words]) -> Iterator[_Split]:
    sealed = snapshot.seal.whole_splits if snapshot.seal else ()
    for name in sorted(cases.shown, key=lambda name: (name is None, name)):
        own = sorted(cases.shown[name], key=lambda pair: pair[0].id or "")
        proved = [(words[c.problem_id], o) for c, o in own if c.problem_id in words]
        if judged := [(outcome.strategy, proof) for proof, outcome in proved if outcome]:
            result = evaluate(snapshot.atlas, judged)
            yield _Split(
                name, result, len(own) - len(proved), len(proved) - len(judged), name in sealed
            )


def _to_json(snapshot: Snapshot, cases: Disclosed, splits: list[_Split], proofs: _Proofs) -> Json:
    return {
        "trusted": not snapshot.leaks,
        "status": "blocked" if snapshot.is_blocked() else "pass",
        "seal": seal_json(snapshot.seal),
        "withheld_splits": cases.withheld_splits,
        "unsealed_cases": sum(cases.unsealed.values()),
        "unmatched_proofs": len(proofs.unmatched),
        "skipped_proofs": len(proofs.skipped),
        "splits": [
            {
                "split": split.name,
                **split.result.overall._asdict(),
                "lift": split.result.overall.lift,
                "p_value": split.result.p_value,
                "sealed": split.is_sealed,
                "cases_without_proof": split.without_proof,
                "cases_without_score": split.without_score,
                "strategies": [
                    {"strategy_id": name, **tally._asdict()}
                    for name, tally in split.result.strategies.items()
                ],
            }
            for split in splits
        ],
    }


def _prose(
    snapshot: Snapshot,
    cases: Disclosed,
    splits: list[_Split],
    proofs: _Proofs,
    arguments: Namespace,
) -> Iterator[str]:
    paint = Paint(to_terminal=not arguments.output)
    if snapshot.leaks:
        yield paint("error", f"Untrusted: {UNTRUSTED}")
    for split in splits:
        overall = split.result.overall
        title = f"Split {quote(split.name)}" if split.name else "Cases with no split"
        share = f"{overall.hits:,} of {count(overall.case_count, 'case')} hit"
        yield (
            f"{paint('bold', title)}: {share} ({overall.hits / overall.case_count:.0%}), "
            f"where chance gives {overall.chance:,.1f}. Lift {_lift(overall)}, "
            f"p = {split.result.p_value:.4g}.\n" + fill(" ".join(_reading(split)), 100)
        )
        ranked = sorted(split.result.strategies.items(), key=lambda pair: -pair[1].case_count)
        rows = [("CARD", "CASES", "HITS", "CHANCE", "LIFT"), *map(_row, ranked)]
        yield table(rows, right=[1, 2, 3, 4], paint=paint)
        if arguments.tactics:
            cards = [name for name, _ in ranked if name != UNKNOWN]
            heading = paint(
                "bold", "Hits and chance by tactic: the card's own | others that do best"
            )
            yield "\n".join([heading, *(_tactic_line(snapshot, split, name) for name in cards)])
    notes = [] if splits else ["No case that may be shown has a proof, so there are no figures."]
    notes += [
        "--check blocks this atlas, so its selections may still move."
    ] * snapshot.is_blocked()
    notes += why_withheld(snapshot, cases)
    notes += [seal_note(snapshot.seal)] if snapshot.seal else []
    if proofs.unmatched:
        such = quote(min(proofs.unmatched))
        notes.append(
            f"No problem has the id of {count(len(proofs.unmatched), 'proof')}, such as {such}."
        )
    yield "\n".join(notes)
    yield paint("dim", fill(_MEANING, 100)) if splits else ""


def _reading(split: _Split) -> Iterator[str]:
    """What a split's figures do and do not show."""
    as_good = f"{round(split.result.p_value * SHUFFLES):,} of {SHUFFLES:,} shuffles"
    if split.result.p_value <= _TELLING:
        yield f"That is more than chance: only {as_good}, counting the real one, did as well."
    else:
        yield f"Chance explains that: {as_good} did as well."
    if split.is_sealed:
        yield "These selections are sealed, which counts only if the seal came before the search."
    else:
        yield "These selections are not sealed, so the cards may have been tuned on these proofs."
    if split.without_proof:
        yield f"Not counted, for want of a proof: {count(split.without_proof, 'case')}."
    if split.without_score:
        yield f"Not counted, for want of a score: {count(split.without_score, 'case')}."


def _tactic_line(snapshot: Snapshot, split: _Split, card: str) -> str:
    own, tallies = tactics_of(snapshot.atlas, card), split.result.tactics[card]
    ranked = sorted(tallies, key=lambda word: tallies[word].chance - tallies[word].hits)
    others = [
        word for word in ranked if word not in own and tallies[word].hits > tallies[word].chance
    ]
    listed, rest = (
        ", ".join(
            f"{printable(word)} {tallies[word].hits}/{tallies[word].chance:.1f}" for word in words
        )
        for words in ([word for word in ranked if word in own], others[:_TACTICS_SUGGESTED])
    )
    return fill(f"{printable(shorten(card))}: {listed} | {rest}", 100, subsequent_indent="    ")


def _row(pair: tuple[str, Tally]) -> tuple[str, ...]:
    name, tally = pair
    label = "(a miss)" if name == UNKNOWN else printable(shorten(name))
    return label, f"{tally.case_count:,}", f"{tally.hits:,}", f"{tally.chance:,.1f}", _lift(tally)


def _lift(tally: Tally) -> str:
    return "none" if tally.lift is None else f"{tally.lift:.2f}"
