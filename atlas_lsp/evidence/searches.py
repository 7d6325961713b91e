"""Which problems a prover may be run on, and whose searches and attempts may be shown."""

from collections.abc import Callable, Iterable

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.engine.context import Context
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.disclosure import may_disclose, seal_state
from atlas_lsp.evidence.seal.standing import seal_of
from atlas_lsp.evidence.splits.held_out import (
    HELD_OUT_KEY,
    is_held_out,
    known_splits,
    split_name,
    split_of,
)
from atlas_lsp.text.display import listing, quote


def attemptable(context: Context) -> dict[str, str | None]:
    """The problems that may be tried. A held-out one has the digest of the seal that opens it."""
    atlas, seal, is_shown = context.atlas, seal_of(context), _by_problem(context, may_disclose)
    return {
        name: seal.digest if seal and atlas.holds_out(name) else None
        for name in atlas.problems.by_id
        if is_shown.get(name, not atlas.holds_out(name))
    }


def problems_to_try(context: Context, names: list[str]) -> dict[str, str | None]:
    """The `attemptable` problems of the named splits, or else the open ones."""
    atlas, seal = context.atlas, seal_of(context)
    splits, known = {split_name(name) or name for name in names}, known_splits(atlas.problems)
    for name in sorted(splits):
        if name not in known:
            has = f"it has {listing(map(quote, known))}" if known else "leave out --split"
            raise AtlasError(f"the atlas has no split {quote(name)}: {has}")
        if name in atlas.held_out and not (seal and name in seal.whole_splits):
            why = "it is not sealed. Run `atlas-lsp seal` first"
            if seal and not seal.is_whole:
                why = f"its seal {seal_state(seal)}. See `atlas-lsp --check`"
            raise AtlasError(f"the split {quote(name)} is held out, and {why}")
    chosen = {
        name: digest
        for name, digest in attemptable(context).items()
        if (split_of(atlas.problems.by_id[name]) in splits if splits else not atlas.holds_out(name))
    }
    if not chosen:
        raise AtlasError(
            "the atlas has no open problem to try. Import some, or seal a held-out split and "
            "name it with --split"
        )
    return chosen


def may_tune_on(context: Context, case: Case) -> bool:
    """Whether a case's attempts may guide an edit. Once sealed as held out, they never may."""
    return not context.atlas.holds_out(case.problem_id) and may_disclose(context, case)


def tunable(context: Context) -> list[str]:
    """The problems whose attempts may guide an edit."""
    return [name for name in attemptable(context) if not context.atlas.holds_out(name)]


def shows_search(context: Context, case: Case) -> bool:
    """Whether a search of a case's problem may be shown, and so be tuned on."""
    if (seal := seal_of(context)) and seal.vouches_for(case):
        return True
    return may_disclose(context, case) and not _is_closed(context.atlas, case.problem_id)


def withheld_searches(context: Context, theorems: Iterable[str]) -> set[str]:
    """The theorems of whose searches a report may show nothing."""
    atlas, seal, is_shown = context.atlas, seal_of(context), _by_problem(context, shows_search)

    def is_withheld(name: str) -> bool:
        if name not in atlas.problems.by_id:
            # A syntax error may hide a held-out problem, and deleting a sealed one opens nothing.
            was_sealed = seal is not None and name in seal.problem_ids
            return was_sealed or not atlas.problems.knows_every_id
        return not is_shown.get(name, not _is_closed(atlas, name))

    return set(filter(is_withheld, theorems))


def _by_problem(context: Context, shows: Callable[[Context, Case], bool]) -> dict[str | None, bool]:
    """For each problem that has a case, whether some case of it is shown."""
    found: dict[str | None, bool] = {}
    for case, _ in context.case_results.every_case():
        found[case.problem_id] = found.get(case.problem_id) or shows(context, case)
    return found


def _is_closed(atlas: Atlas, problem_id: str | None) -> bool:
    """Whether a problem is held out. Where the atlas does not say which splits are, `test` is."""
    says_nothing = atlas.problems.top_level.get(HELD_OUT_KEY) is None
    splits = atlas.held_out | ({"test"} if says_nothing else frozenset())
    return is_held_out(atlas.problems.by_id.get(problem_id or ""), splits)
