"""Why a case has its score, for a hover and for `score --case`."""

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.arithmetic import formula
from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.model import Atlas, HandSet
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
from atlas_lsp.atlas.sensitivity import MOST_TRIED, Sensitivity, sensitivity
from atlas_lsp.evidence.disclosure import UNTRUSTED, seal_note
from atlas_lsp.evidence.splits.held_out import names_in
from atlas_lsp.ide.page import Page
from atlas_lsp.ide.tag_rules import show_statement
from atlas_lsp.text.display import count

_RANKS_SHOWN = 5


def warn_if_untrusted(page: Page, snapshot: Snapshot) -> None:
    """Adds to `page` a warning about the scores, if the atlas leaks."""
    if snapshot.leaks:
        label, _, why = UNTRUSTED.partition(" ")
        page.paragraph(f"⚠ {page.strong(label)} {why}")


def note_held_out(page: Page, snapshot: Snapshot) -> None:
    """Adds to `page` a note that held-out splits are left out of its counts and examples."""
    if splits := snapshot.atlas.held_out:
        names = page.codes(names_in(splits)) or "any split, while that list has an error"
        page.paragraph(f"Held out from tuning, and so not counted or shown: {names}.")


def explain_case(page: Page, snapshot: Snapshot, case: Case, *, is_brief: bool = False) -> None:
    """Adds to `page` a case's selection and its sum.

    Unless it `is_brief`, it also adds the statement, the ranking and what would change it.
    """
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
        show_statement(page, snapshot, None if is_brief else problem)
        _explain_sum(page, best, hand_set)
        if is_open:
            _runner_up(page, ranking)
    else:
        page.paragraph(
            f"{name} is a {page.strong('miss')}: {page.code(UNKNOWN)}, score 0, {page.code(MISSED)}"
        )
        show_statement(page, snapshot, None if is_brief else problem)
        if is_open:
            _why_missed(page, atlas.scorer, evidence, hand_set)
    if snapshot.seal and snapshot.is_sealed(case):
        page.paragraph(f"This case is {page.strong('sealed')}. {seal_note(snapshot.seal)}")
    if not is_open:
        page.paragraph(
            f"Its split is {page.strong('held out')}, so the other cards' scores are withheld: "
            "nobody may tune on it."
        )
    if is_brief or not is_open:
        return
    if len(ranking) > 1 and any(score for _, score in ranking):
        rows = [f"{page.code(strategy)}: {score}" for strategy, score in ranking[:_RANKS_SHOWN]]
        cut = f", the first {len(rows)} of {len(ranking):,}" if len(ranking) > len(rows) else ""
        page.paragraph(page.strong("Ranking") + cut)
        page.numbered(rows)
    if ranking:
        _what_would_change(page, atlas, problem, evidence, ranking)


def explain_selection(page: Page, snapshot: Snapshot, evidence: Evidence, *, is_open: bool) -> None:
    """Adds to `page` the selection and the sum for a statement that has no case."""
    scorer, no_hand_set = snapshot.atlas.scorer, HandSet(set(), set())
    ranking = scorer.ranking(evidence)
    if ranking and (best := break_down(scorer.strategy(ranking[0][0]), evidence)).score > 0:
        winner, score = page.strong(page.code(best.strategy)), page.strong(f"score {best.score}")
        page.paragraph(f"It would select {winner} with {score}")
        _explain_sum(page, best, no_hand_set)
        if is_open:
            _runner_up(page, ranking)
    else:
        page.paragraph(f"It would be a {page.strong('miss')}.")
        if is_open:
            _why_missed(page, scorer, evidence, no_hand_set)
    if not is_open:
        page.paragraph(f"It is {page.strong('held out')}, so the other cards' scores are withheld.")


def _what_would_change(
    page: Page, atlas: Atlas, problem: Problem, evidence: Evidence, ranking: Ranking
) -> None:
    found = sensitivity(atlas.scorer, evidence)
    challenger, is_miss = found.challenger, ranking[0][1] <= 0
    lines = [
        f"Without the {noun} {page.code(item)}, "
        + ("it is a miss." if other == UNKNOWN else f"{page.code(other)} wins.")
        for noun, flips in (("tag", found.without_tag), ("term", found.without_term))
        for item, other in flips.items()
    ]
    if not (is_miss or lines):
        lines.append("Removing any one tag or term leaves the selection as it is.")
    if challenger and is_miss:
        short = count(1 - dict(ranking)[challenger], "point")
        lines.append(f"The nearest card, {page.code(challenger)}, is {short} short.")
    if challenger:
        lines += _ways_to_win(page, found, challenger, _derived_tags(atlas, problem))
    elif is_miss and evidence.tags:
        lines.append("A card would win with one of the problem's tags among its triggers.")
    elif is_miss:
        cure = (
            "Write a rule that tags this statement" if _derived_tags(atlas, problem) else "Tag it"
        )
        lines.append(f"{cure}, and let a card read that tag.")
    caveat = "" if found.exhaustive else f", from the first {MOST_TRIED} tags and terms"
    page.paragraph(page.strong("What would change it") + caveat)
    page.bullets(lines)


def _derived_tags(atlas: Atlas, problem: Problem) -> frozenset[str]:
    """The tags that a problem can have only by a rule."""
    tagging = atlas.tagging
    has_statement = tagging and tagging.of(problem)[0] is not None
    return tagging.vocabulary.derived if tagging and has_statement else frozenset()


def _ways_to_win(
    page: Page, found: Sensitivity, challenger: str, derived: frozenset[str]
) -> list[str]:
    """How the challenger could win. A derived tag is never added by hand, but by its rule."""
    name, lines = page.code(challenger), []
    if by_hand := [tag for tag in found.with_tag if tag not in derived]:
        which = "any one of these tags" if by_hand[1:] else "this tag"
        lines.append(f"{name} wins if {which} is added: {page.codes(by_hand)}.")
    if by_rule := [tag for tag in found.with_tag if tag in derived]:
        which = "any one of these rules" if by_rule[1:] else "this rule"
        lines.append(
            f"{name} wins if {which} is widened to cover the statement: {page.codes(by_rule)}."
        )
    if derived and found.with_trigger:
        which = "any one of these triggers" if found.with_trigger[1:] else "this trigger"
        lines.append(f"{name} wins if its card gains {which}: {page.codes(found.with_trigger)}.")
    alone = "change to a rule or trigger" if derived else "added tag"
    return lines or [f"No single {alone} lets {name} win."]


def _explain_sum(page: Page, breakdown: Breakdown, hand_set: HandSet) -> None:
    def summand(amount: str, matched: list[str], what: str, rate: str, by_hand: set[str]) -> str:
        if not matched:
            return f"0 for no {what} match"
        listed = page.codes(matched, notes=dict.fromkeys(by_hand, "hand-set"))
        matches = count(len(matched), f"{what} match", f"{what} matches")
        return f"{page.strong(amount)} for {matches}, {rate}: {listed}"

    triggers, negatives = breakdown.trigger_matches, breakdown.negative_matches
    terms, tags = breakdown.term_matches, hand_set.tags
    gain, loss = f"+{TRIGGER_WEIGHT * len(triggers)}", f"−{NEGATIVE_PENALTY * len(negatives)}"
    cap = f"{'capped at' if len(terms) > BONUS_CAP else '1 each up to the cap of'} {BONUS_CAP}"
    page.paragraph(page.code(formula(breakdown)))
    page.bullets(
        [
            summand(gain, triggers, "trigger", f"{TRIGGER_WEIGHT} each", tags),
            summand(loss, negatives, "negative-trigger", f"{NEGATIVE_PENALTY} each", tags),
            summand(f"+{breakdown.bonus}", terms, "query-term", cap, hand_set.terms),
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
        tied = list(dict.fromkeys(other for other, its in ranking if its == top))
        among = f" among {page.codes(tied, len(tied))}" if tied[2:] else ""
        text += (
            f" The {page.strong('tie')}{among} is broken by order: "
            f"{page.code(winner)} comes earlier in {page.code('strategies')}."
        )
    page.paragraph(text)


def _why_missed(page: Page, scorer: Scorer, evidence: Evidence, hand_set: HandSet) -> None:
    if not scorer.ranking(evidence):
        page.paragraph("It has no candidate with a card, so nothing can be selected.")
    elif nearest := scorer.nearest(evidence):
        its = break_down(scorer.strategy(nearest), evidence)
        page.paragraph(
            f"No candidate scores above 0. The nearest is {page.code(nearest)}, with {its.score}:"
        )
        _explain_sum(page, its, hand_set)
    else:
        tags = page.codes(sorted(evidence.tags))
        why = f"none is triggered by {tags}" if tags else "the problem has no tags"
        page.paragraph(f"No candidate scores above 0, and no card is near: {why}.")
