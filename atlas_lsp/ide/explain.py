"""Why a case has its score, for a hover and for `score --case`."""

from atlas_lsp.analysis.disclosure import seal_note
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.arithmetic import formula
from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import HandSet
from atlas_lsp.atlas.scoring import (
    BONUS_CAP,
    MISSED,
    NEGATIVE_PENALTY,
    TRIGGER_WEIGHT,
    UNKNOWN,
    Breakdown,
    Evidence,
    Scorer,
    break_down,
)
from atlas_lsp.atlas.sensitivity import MOST_TRIED, sensitivity
from atlas_lsp.atlas.splits import names_in
from atlas_lsp.ide.page import Page
from atlas_lsp.ide.tag_rules import show_statement
from atlas_lsp.source.display import count

UNTRUSTED = "this atlas leaks, so its scores may not follow from public evidence alone."
_RANKS_SHOWN = 5


def warn_if_untrusted(page: Page, snapshot: Snapshot) -> None:
    """Adds to `page` a warning about the scores, if the atlas leaks."""
    if snapshot.leaks:
        page.paragraph(f"⚠ {page.strong('Untrusted:')} {UNTRUSTED}")


def note_held_out(page: Page, snapshot: Snapshot) -> None:
    """Adds to `page` that its counts and examples are of the open problems, if some are not."""
    if splits := snapshot.atlas.held_out:
        names = page.codes(names_in(splits)) or "any split, while that list has an error"
        page.paragraph(f"Held out from tuning, and so not counted or shown: {names}.")


def explain_case(page: Page, snapshot: Snapshot, case: Case) -> None:
    """Adds to `page` a case's selection, its sum, its ranking and what would change it."""
    atlas = snapshot.atlas
    name = f"Case {page.code(case.id)}" if case.id else "This case"
    evidence = atlas.evidence(case)
    if evidence is None:
        page.paragraph(
            f"{name} has {page.strong('no score')}: {atlas.why_unscored(case, page.code)}."
        )
        return
    problem, hand_set = atlas.problems.by_id[case.problem_id or ""], atlas.hand_set(case)
    ranking, is_open = atlas.scorer.ranking(evidence), not atlas.holds_out(case.problem_id)
    best = break_down(atlas.scorer.strategy(ranking[0][0]), evidence) if ranking else None
    if best and best.score > 0:
        winner = page.strong(page.code(best.strategy))
        page.paragraph(f"{name} selects {winner} with {page.strong(f'score {best.score}')}")
        show_statement(page, snapshot, problem)
        _explain_sum(page, best, hand_set)
        if is_open:
            _runner_up(page, ranking)
    else:
        page.paragraph(
            f"{name} is a {page.strong('miss')}: {page.code(UNKNOWN)}, score 0, {page.code(MISSED)}"
        )
        show_statement(page, snapshot, problem)
        if is_open:
            _why_missed(page, evidence, best, hand_set)
    if snapshot.seal and snapshot.is_sealed(case):
        page.paragraph(f"This case is {page.strong('sealed')}. {seal_note(snapshot.seal)}")
    if not is_open:
        page.paragraph(
            f"Its split is {page.strong('held out')}, so the other cards' scores are withheld: "
            "nobody may tune on it."
        )
        return
    if len(ranking) > 1:
        rows = [f"{page.code(strategy)}: {score}" for strategy, score in ranking[:_RANKS_SHOWN]]
        cut = f", the first {len(rows)} of {len(ranking):,}" if len(ranking) > len(rows) else ""
        page.paragraph(page.strong("Ranking") + cut)
        page.numbered(rows)
    if ranking:
        _what_would_change(page, atlas.scorer, evidence, ranking[0][1])


def _what_would_change(page: Page, scorer: Scorer, evidence: Evidence, top: int) -> None:
    without_tag, without_term, challenger, with_tag, exhaustive = sensitivity(scorer, evidence)
    lines = [
        f"Without the {noun} {page.code(item)}, "
        + ("it is a miss." if other == UNKNOWN else f"{page.code(other)} wins.")
        for noun, flips in (("tag", without_tag), ("term", without_term))
        for item, other in flips.items()
    ]
    if top > 0 and not lines:
        lines.append("Removing any one tag or term leaves the selection as it is.")
    if challenger and top <= 0:
        lacking = page.codes(sorted(scorer.strategy(challenger).triggers - evidence.tags))
        nearest = f"The nearest card, {page.code(challenger)}, is {count(1 - top, 'point')} short"
        lines.append(f"{nearest}, and lacks {lacking}." if lacking else f"{nearest}.")
    if challenger and with_tag:
        which = "any one of these tags" if with_tag[1:] else "this tag"
        lines.append(f"{page.code(challenger)} wins if {which} is added: {page.codes(with_tag)}.")
    elif challenger:
        lines.append(f"No one added tag lets {page.code(challenger)} win.")
    caveat = "" if exhaustive else f", from the first {MOST_TRIED} tags and terms"
    page.paragraph(page.strong("What would change it") + caveat)
    page.bullets(lines)


def _explain_sum(page: Page, breakdown: Breakdown, hand_set: HandSet) -> None:
    def summand(amount: str, hits: list[str], noun: str, rate: str) -> str:
        if not hits:
            return f"0 for no {noun}"
        marked = hand_set.terms if hits is breakdown.term_hits else hand_set.tags
        listed = page.codes(hits, notes=dict.fromkeys(marked, "hand-set"))
        return f"{page.strong(amount)} for {count(len(hits), noun)}, {rate}: {listed}"

    triggers, negatives = breakdown.trigger_hits, breakdown.negative_hits
    terms = breakdown.term_hits
    cap = "capped at" if len(terms) > BONUS_CAP else "1 each up to the cap of"
    page.paragraph(page.code(formula(breakdown)))
    page.bullets(
        [
            summand(
                f"+{TRIGGER_WEIGHT * len(triggers)}",
                triggers,
                "trigger hit",
                f"{TRIGGER_WEIGHT} each",
            ),
            summand(
                f"−{NEGATIVE_PENALTY * len(negatives)}",
                negatives,
                "negative-trigger hit",
                f"{NEGATIVE_PENALTY} each",
            ),
            summand(f"+{breakdown.bonus}", terms, "query-term hit", f"{cap} {BONUS_CAP}"),
        ]
    )


def _runner_up(page: Page, ranking: Ranking) -> None:
    winner, top = ranking[0]
    rival = next((row for row in ranking if row[0] != winner), None)
    if rival is None:
        page.paragraph("It is the only candidate, so there is no runner-up.")
        return
    name, score = rival
    text = f"Runner-up: {page.code(name)} with score {score}, a margin of {top - score}."
    if score == top:
        text += (
            f" The {page.strong('tie')} is broken by order: {page.code(winner)} comes earlier in "
            f"{page.code('strategies')}."
        )
    page.paragraph(text)


def _why_missed(page: Page, evidence: Evidence, best: Breakdown | None, hand_set: HandSet) -> None:
    if best is None:
        page.paragraph("It has no candidate with a card, so nothing can be selected.")
        return
    text = f"No candidate scores above 0. The best is {page.code(best.strategy)}, with {best.score}"
    if best.trigger_hits or best.negative_hits:
        page.paragraph(text + ":")
        _explain_sum(page, best, hand_set)
    elif evidence.tags:
        tags = page.codes(sorted(evidence.tags))
        page.paragraph(
            f"{text}: no query term hits it, and none of these tags triggers it: {tags}."
        )
    else:
        page.paragraph(f"{text}: no query term hits it, and the problem has no tags.")
