"""`atlas-lsp evaluate`: sets an atlas's selections beside attempts, or the proofs found."""

import os
from collections.abc import Iterator
from textwrap import fill

from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.companions.attempts import wording
from atlas_lsp.companions.attempts.page import report_page
from atlas_lsp.companions.attempts.plot import plot
from atlas_lsp.companions.proofs.figures import SHUFFLES, CardHits, SplitEvaluation
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.disclosure import UNTRUSTED
from atlas_lsp.operations.evaluate import EvaluateResult, ProvedSplit, evaluate
from atlas_lsp.text.display import count, printable, quote, shorten

_TACTICS_SUGGESTED = 6
_NO_VERDICT = (
    "Proofs do not tell whether an atlas helps: those found under its guidance agree with it, "
    "whatever its worth. For that, try every card on every problem, and use --attempts."
)
_MEANING = (
    "A hit is a case whose proof uses a tactic that its card lists. Chance is the hits to expect "
    "if the same selections were dealt to the same proofs at random, and lift is hits over chance. "
    "An atlas that chose at random gets a high lift too, from a prover that follows it. No proof "
    "is checked."
)


def run(call: Call, console: Console) -> int:
    """Writes the report. Gives exit status 0, whatever the verdict."""
    form, with_proofs = call.format, "proofs" in call.options
    if form in ("html", "svg") and "attempts" not in call.options:
        raise AtlasError(f"the {form} report draws attempts: give --attempts, or --format text")
    with console.progress("Scoring"):
        result = evaluate(**call.options)
    left_out = len(result.cards_without_attempts)
    judged = wording.by_weight(
        wording.Judged(one.split, one.attempts, left_out) for one in result.splits if one.attempts
    )
    warning = "" if result.trusted else UNTRUSTED
    notes = _notes(result, with_proofs=with_proofs)
    if form == "json":
        console.report(result)
    elif form == "html":
        name = os.path.basename(os.path.abspath(call.options["path"]))
        if with_proofs:
            notes.append("The figures of the proofs are in the text and the JSON.")
        console.markup(report_page(name, judged, warning, notes))
    elif form == "svg":
        if warning or not (judged and judged[0].figures.case_count):
            why = [warning] if warning else [*map(wording.headline, judged[:1]), *notes]
            raise AtlasError(f"there is no plot. {' '.join(why).removesuffix('.')}")
        console.markup(plot(judged[0], stands_alone=True))
    else:
        paint = console.paint
        proved = [one for one in result.splits if isinstance(one, ProvedSplit)]
        blocks = [
            paint("error", warning),
            *(block for one in judged for block in _attempt_blocks(one, paint)),
            paint("dim", fill(wording.MEANING, 100)) if judged else "",
            _NO_VERDICT if with_proofs else "",
            *(block for one in proved for block in _proof_blocks(one, paint)),
            paint("dim", fill(_MEANING, 100)) if proved else "",
            "\n".join(notes),
        ]
        console.blocks(blocks)
    return 0


def _notes(result: EvaluateResult, *, with_proofs: bool) -> list[str]:
    notes = []
    if with_proofs and not any(isinstance(one, ProvedSplit) for one in result.splits):
        notes.append("No case that may be shown has a proof, so there are no figures of proofs.")
    elif not result.splits:
        notes.append("There is no verdict, since no case may be shown.")
    if result.status == "blocked":
        notes.append("--check blocks this atlas, so its selections may still move.")
    return [*notes, *result.notes]


def _attempt_blocks(judged: wording.Judged, paint: Paint) -> Iterator[str]:
    figures = judged.figures
    yield paint("bold", wording.headline(judged))  # On one line, so that it can be copied.
    if figures.case_count:
        tries, cards = wording.try_rows(figures), wording.card_rows(figures)
        for (heading, *rows), numbers in (tries, range(3)), (cards, range(1, len(cards[0]))):
            yield table([[*map(str.upper, heading)], *rows], right=numbers, paint=paint)
    lines = [*wording.remarks(figures)]
    if lost := len(figures.lost_cases):
        lines.append(
            f"In {count(lost, 'case')} the first try fails and another card works. "
            "--format html lists them."
        )
    yield "\n".join(lines)


def _proof_blocks(split: SplitEvaluation, paint: Paint) -> Iterator[str]:
    title = f"Split {quote(split.split)}" if split.split else "Cases with no split"
    share = f"{split.hits:,} of {count(split.case_count, 'case')} hit"
    ends = split.lift_interval
    interval = f" (95%: {ends[0]:.2f} to {ends[1]:.2f})" if ends else ""
    yield (
        f"{paint('bold', title)}: {share} ({split.hits / split.case_count:.0%}), "
        f"where chance gives {split.chance:,.1f}.\n"
        + fill(" ".join([f"Lift {_lift(split)}{interval}.", *_reading(split)]), 100)
    )
    ranked = sorted(split.strategies, key=lambda card: -card.case_count)
    rows = [("CARD", "CASES", "HITS", "CHANCE", "LIFT"), *map(_row, ranked)]
    yield table(rows, right=[1, 2, 3, 4], paint=paint)
    if split.tactics:
        cards = [card.strategy_id for card in ranked if card.strategy_id != UNKNOWN]
        heading = "Hits and chance by tactic: the card's own | others that do best"
        yield "\n".join([paint("bold", heading), *(_tactic_line(split, name) for name in cards)])


def _reading(split: SplitEvaluation) -> Iterator[str]:
    """What a split's figures do and do not show."""
    yield (
        f"Of {SHUFFLES:,} shuffles, counting the real one, {round(split.p_value * SHUFFLES):,} hit "
        f"as often (p = {split.p_value:.4g})."
    )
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
