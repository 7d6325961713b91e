"""`atlas-lsp evaluate`: sets an atlas's selections beside the proofs that were found."""

from argparse import Namespace
from collections.abc import Iterator
from textwrap import fill

from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.companions.proofs.figures import SHUFFLES, CardHits, SplitEvaluation
from atlas_lsp.ide.explain import UNTRUSTED
from atlas_lsp.operations.evaluate import EvaluateResult, evaluate
from atlas_lsp.text.display import count, printable, quote, shorten

_TELLING = 0.05  # The largest p-value that is put into words as more than chance.
_TACTICS_SUGGESTED = 6
_MEANING = (
    "A hit is a case whose proof uses a tactic that its card lists. Chance is the hits to expect "
    "if the same selections were dealt to the same proofs at random, and lift is hits over chance. "
    "Lift above 1 shows that the cards foresee the tactics. It does not show that they helped to "
    "find a proof, or that any proof is right: none is checked."
)


def run(arguments: Namespace, console: Console) -> int:
    """Prints the hits of each split and card beside chance. Gives exit status 0."""
    with console.progress("Scoring"):
        result = evaluate(
            arguments.path,
            proofs=arguments.proofs,
            keyword=arguments.keywords,
            column=dict(arguments.columns or ()),
            tactics=arguments.tactics,
        )
    if arguments.format == "json":
        console.result(result, arguments.output)
    else:
        blocks = _blocks(result, Paint(to_terminal=not arguments.output))
        console.text("\n\n".join(filter(None, blocks)) + "\n", arguments.output)
    return 0


def _blocks(result: EvaluateResult, paint: Paint) -> Iterator[str]:
    if not result.trusted:
        yield paint("error", f"Untrusted: {UNTRUSTED}")
    for split in result.splits:
        title = f"Split {quote(split.split)}" if split.split else "Cases with no split"
        share = f"{split.hits:,} of {count(split.case_count, 'case')} hit"
        ends = split.lift_interval
        interval = f" (95%: {ends[0]:.2f} to {ends[1]:.2f})" if ends else ""
        lift = f"Lift {_lift(split)}{interval}, p = {split.p_value:.4g}."
        yield (
            f"{paint('bold', title)}: {share} ({split.hits / split.case_count:.0%}), "
            f"where chance gives {split.chance:,.1f}.\n"
            + fill(
                " ".join([lift, *_reading(split)]),
                100,
            )
        )
        ranked = sorted(split.strategies, key=lambda card: -card.case_count)
        rows = [("CARD", "CASES", "HITS", "CHANCE", "LIFT"), *map(_row, ranked)]
        yield table(rows, right=[1, 2, 3, 4], paint=paint)
        if split.tactics:
            cards = [card.strategy_id for card in ranked if card.strategy_id != UNKNOWN]
            heading = "Hits and chance by tactic: the card's own | others that do best"
            yield "\n".join(
                [paint("bold", heading), *(_tactic_line(split, name) for name in cards)]
            )
    notes = (
        [] if result.splits else ["No case that may be shown has a proof, so there are no figures."]
    )
    if result.status == "blocked":
        notes.append("--check blocks this atlas, so its selections may still move.")
    yield "\n".join([*notes, *result.notes])
    yield paint("dim", fill(_MEANING, 100)) if result.splits else ""


def _reading(split: SplitEvaluation) -> Iterator[str]:
    """What a split's figures do and do not show."""
    as_good = f"{round(split.p_value * SHUFFLES):,} of {SHUFFLES:,} shuffles"
    if split.p_value <= _TELLING:
        yield f"That is more than chance: only {as_good}, counting the real one, did as well."
    else:
        yield f"Chance explains that: {as_good} did as well."
    if best := split.best_single:
        lead = split.hits - best.hits
        versus = f"{abs(lead):,} {'fewer' if lead > 0 else 'more'} than" if lead else "as many as"
        yield (
            f"The best single card, {quote(best.strategy_id)}, would hit {best.hits:,} if it were "
            f"always selected: {versus} the atlas."
        )
    if split.sealed:
        yield "These selections are sealed, which counts only if the seal came before the search."
    else:
        yield "These selections are not sealed, so the cards may have been tuned on these proofs."
    for number, why in [
        (split.cases_without_proof, "with no proof"),
        (split.cases_without_score, "with no score"),
        (split.cases_of_counted_problems, "whose problem has been counted already"),
    ]:
        if number:
            yield f"Not counted: {count(number, 'case')} {why}."


def _tactic_line(split: SplitEvaluation, card: str) -> str:
    own = [one for one in split.tactics if one.strategy_id == card]
    ranked = sorted(own, key=lambda one: one.chance - one.hits)
    others = [one for one in ranked if not one.is_listed and one.hits > one.chance]
    listed, rest = (
        ", ".join(f"{printable(one.tactic)} {one.hits}/{one.chance:.1f}" for one in some)
        for some in ([one for one in ranked if one.is_listed], others[:_TACTICS_SUGGESTED])
    )
    return fill(f"{printable(shorten(card))}: {listed} | {rest}", 100, subsequent_indent="    ")


def _row(card: CardHits) -> tuple[str, ...]:
    label = "(a miss)" if card.strategy_id == UNKNOWN else printable(shorten(card.strategy_id))
    return label, f"{card.case_count:,}", f"{card.hits:,}", f"{card.chance:,.1f}", _lift(card)


def _lift(figures: CardHits | SplitEvaluation) -> str:
    return f"{figures.hits / figures.chance:.2f}" if figures.chance else "none"
