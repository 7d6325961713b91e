"""`atlas-lsp evaluate`: sets an atlas's selections beside the proofs that were found."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from textwrap import fill
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.cli.console import Console, as_json
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.companions.proofs.figures import (
    SHUFFLES,
    Evaluation,
    Tally,
    Words,
    evaluate,
    every_tactic,
    tactics_of,
)
from atlas_lsp.companions.proofs.matching import MatchedProofs
from atlas_lsp.evidence.disclosure import Disclosed, disclosed, seal_json, seal_note, why_withheld
from atlas_lsp.ide.explain import UNTRUSTED
from atlas_lsp.importing.sources import files_in, not_read_note
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.text.display import count, listing, printable, quote, shorten
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.load import Workspace

_TELLING = 0.05  # The largest p-value that is put into words as more than chance.
_TACTICS_SUGGESTED = 6
_MEANING = (
    "A hit is a case whose proof uses a tactic that its card lists. Chance is the hits to expect "
    "if the same selections were dealt to the same proofs at random, and lift is hits over chance. "
    "Lift above 1 shows that the cards foresee the tactics. It does not show that they helped to "
    "find a proof, or that any proof is right: none is checked."
)


class _Split(NamedTuple):
    name: str | None
    result: Evaluation
    without_proof: int
    without_score: int
    repeated: int
    is_sealed: bool


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Prints the hits of each split and card beside chance. Gives exit status 0."""
    with console.progress("Scoring") as activity:
        snapshot = workspace.to_score(arguments.path).snapshot
        files = files_in(arguments.proofs).files
        console.refuse_to_overwrite(arguments.output, (file.path for file in files))
        keywords, columns = arguments.keywords or THEOREMS, dict(arguments.columns or ())
        proofs = MatchedProofs(snapshot.atlas, every_tactic(snapshot.atlas), keywords, columns)
        try:
            for source in arguments.proofs:
                proofs.read(source, partial(setattr, activity, "text"))
        finally:
            for place, reason in proofs.skipped:
                console.note(f"{place}: skipped: {reason}")
        cases = disclosed(snapshot.context)
        splits = list(_splits(snapshot, cases, proofs.tactics))
    if arguments.format == "json":
        console.json(as_json(_to_json(snapshot, cases, splits, proofs)), arguments.output)
    else:
        blocks = _prose(snapshot, cases, splits, proofs, arguments)
        console.text("\n\n".join(filter(None, blocks)) + "\n", arguments.output)
    return 0


def _splits(snapshot: Snapshot, cases: Disclosed, words: dict[str, Words]) -> Iterator[_Split]:
    sealed = snapshot.seal.whole_splits if snapshot.seal else ()
    for name in sorted(cases.shown, key=lambda name: (name is None, name)):
        own = sorted(cases.shown[name], key=lambda pair: pair[0].id or "")
        proved = [(case.problem_id or "", o) for case, o in own if case.problem_id in words]
        scored = [(problem, outcome.strategy) for problem, outcome in proved if outcome]
        # One proof is one observation, however many cases its problem has. The first case counts.
        selections: dict[str, str] = {}
        for problem, strategy in scored:
            selections.setdefault(problem, strategy)
        if selections:
            judged = [(strategy, words[problem]) for problem, strategy in selections.items()]
            yield _Split(
                name,
                evaluate(snapshot.atlas, judged),
                without_proof=len(own) - len(proved),
                without_score=len(proved) - len(scored),
                repeated=len(scored) - len(judged),
                is_sealed=name in sealed,
            )


def _to_json(
    snapshot: Snapshot, cases: Disclosed, splits: list[_Split], proofs: MatchedProofs
) -> Json:
    return {
        "trusted": not snapshot.leaks,
        "status": "blocked" if snapshot.is_blocked() else "pass",
        "seal": seal_json(snapshot.seal),
        "withheld_splits": cases.withheld_splits,
        "unsealed_cases": sum(cases.unsealed.values()),
        "unmatched_proofs": len(proofs.unmatched),
        "skipped_proofs": len(proofs.skipped),
        "different_statements": proofs.different_statements,
        "matched_by_id": len(proofs.by_id_alone),
        "unfinished_proofs": proofs.unfinished,
        "near_ids": proofs.near_ids(),
        "splits": [
            {
                "split": split.name,
                **split.result.overall._asdict(),
                "lift": split.result.overall.lift,
                "lift_interval": split.result.overall.lift_interval,
                "p_value": split.result.p_value,
                "best_single": split.result.best_single and split.result.best_single._asdict(),
                "sealed": split.is_sealed,
                "cases_without_proof": split.without_proof,
                "cases_without_score": split.without_score,
                "cases_of_counted_problems": split.repeated,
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
    proofs: MatchedProofs,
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
            f"where chance gives {overall.chance:,.1f}. Lift {_lift(overall)}{_interval(overall)}, "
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
    notes += why_withheld(snapshot.context, cases)
    notes += [seal_note(snapshot.seal)] if snapshot.seal else []
    notes += _on_the_proofs(proofs)
    yield "\n".join(notes)
    yield paint("dim", fill(_MEANING, 100)) if splits else ""


def _reading(split: _Split) -> Iterator[str]:
    """What a split's figures do and do not show."""
    as_good = f"{round(split.result.p_value * SHUFFLES):,} of {SHUFFLES:,} shuffles"
    if split.result.p_value <= _TELLING:
        yield f"That is more than chance: only {as_good}, counting the real one, did as well."
    else:
        yield f"Chance explains that: {as_good} did as well."
    if best := split.result.best_single:
        lead = split.result.overall.hits - best.hits
        versus = f"{abs(lead):,} {'fewer' if lead > 0 else 'more'} than" if lead else "as many as"
        yield (
            f"The best single card, {quote(best.strategy_id)}, would hit {best.hits:,} if it were "
            f"always selected: {versus} the atlas."
        )
    if split.is_sealed:
        yield "These selections are sealed, which counts only if the seal came before the search."
    else:
        yield "These selections are not sealed, so the cards may have been tuned on these proofs."
    if split.without_proof:
        yield f"Not counted, for want of a proof: {count(split.without_proof, 'case')}."
    if split.without_score:
        yield f"Not counted, for want of a score: {count(split.without_score, 'case')}."
    if split.repeated:
        yield f"Not counted, as each proof counts once: {count(split.repeated, 'further case')}."


def _on_the_proofs(proofs: MatchedProofs) -> Iterator[str]:
    """What the sources held that was not counted, or was counted on trust."""
    if different := proofs.different_statements:
        yield (
            f"Not counted: the proofs for {count(len(different), 'problem')}, which prove another "
            f"statement than the atlas has: {listing(map(quote, different))}."
        )
    if proofs.unfinished:
        yield f"Not counted: {count(proofs.unfinished, 'failed or unfinished attempt')}."
    if proofs.unmatched:
        number, example = len(proofs.unmatched), proofs.example_of(proofs.unmatched)
        yield f"No problem has the id of {count(number, 'proof')}, such as {example}."
    if proofs.by_id_alone:
        yield (
            f"Matched by id alone, with no statement to compare: "
            f"{count(len(proofs.by_id_alone), 'proof')}."
        )
    if proofs.not_read:
        yield not_read_note(proofs.not_read)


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


def _interval(tally: Tally) -> str:
    ends = tally.lift_interval
    return f" (95%: {ends[0]:.2f} to {ends[1]:.2f})" if ends else ""


def _lift(tally: Tally) -> str:
    return "none" if tally.lift is None else f"{tally.lift:.2f}"
