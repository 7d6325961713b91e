"""Was the move that the atlas chose the one that worked?"""

from collections import Counter
from collections.abc import Iterable

from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.moves.openings import is_held_out, is_hit
from atlas_lsp.moves.tactics import family
from atlas_lsp.source.values import Json


def _rate(hits: int, cases: int) -> Json:
    return {"hits": hits, "cases": cases, "hit_rate": round(hits / cases, 3) if cases else None}


def join(
    atlas: Atlas, cases: Iterable[tuple[Case, Outcome | None]], openings: dict[str, str | None]
) -> Json:
    """`openings` has the first tactic of each theorem's wild-type solution, if it was solved."""
    rows, unmatched, held_out, used = [], [], 0, set()
    for case, outcome in cases:
        used.add(case.problem_id)
        tactic = openings.get(case.problem_id or "")
        ids = {"case_id": case.id, "problem_id": case.problem_id}
        if is_held_out(atlas, case.problem_id):
            held_out += 1
        elif outcome and tactic:
            hit = is_hit(atlas, outcome.strategy, tactic)
            chosen = {"selected_strategy_id": outcome.strategy, "first_tactic": tactic}
            rows.append(ids | chosen | {"family": family(tactic), "hit": hit})
        elif outcome is None:
            unmatched.append(ids | {"reason": "the case has no score"})
        else:
            why = "no wild-type solution" if case.problem_id in openings else "no readable theorem"
            unmatched.append(ids | {"reason": f"the run has {why} for it"})

    def hits_of(strategy: str, among: list[Json]) -> int:
        tactics = Counter(row["first_tactic"] for row in among)
        return sum(times for tactic, times in tactics.items() if is_hit(atlas, strategy, tactic))

    best = (
        max(atlas.scorer.ids, key=lambda name: hits_of(name, rows), default=None) if rows else None
    )
    chosen_in: dict[str, list[Json]] = {}
    for row in rows:
        chosen_in.setdefault(str(row["selected_strategy_id"]), []).append(row)
    return {
        "cases": rows,
        "strategies": [
            {"strategy_id": name}
            | _rate(hits_of(name, own), len(own))
            | {"best_single_card_hits": hits_of(best or "", own)}
            for name, own in sorted(chosen_in.items())
        ],
        "overall": _rate(sum(row["hit"] is True for row in rows), len(rows)),
        "best_single_card": {"strategy_id": best} | _rate(hits_of(best or "", rows), len(rows)),
        "unmatched_cases": unmatched,
        "unmatched_theorems": [n for n in openings if n not in used and not is_held_out(atlas, n)],
        "test_cases_left_out": held_out,
    }
