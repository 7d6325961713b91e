"""What a new seal takes in, and what its author must hear of before it is published."""

from collections.abc import Iterator

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.leaks.careless_rules import possible_leaks
from atlas_lsp.evidence.seal.rules import split_in_words
from atlas_lsp.evidence.seal.standing import seal_of
from atlas_lsp.evidence.splits.held_out import known_splits, split_name, split_of
from atlas_lsp.evidence.splits.rules import splits_in_words
from atlas_lsp.text.display import count, listing, quote, series
from atlas_lsp.text.values import Json

Splits = frozenset[str | None]  # None stands for the problems with no split. Empty means all.
Cases = list[tuple[Case, Outcome]]


def earlier_digests(context: Context, path: str, *, reseal: bool) -> list[str]:
    """The digests that a new seal must keep. Raises `AtlasError` if there may be no new one."""
    if (seal := seal_of(context)) is None:
        return []
    if seal.damage or seal.digest is None:
        fault = "does not match its digest" if seal.damage == "digest" else "cannot be read"
        cure = "upgrade atlas-lsp" if seal.damage == "version" else "restore it from git"
        raise AtlasError(f"{path} {fault}, so a new seal could not keep its history: {cure}")
    if not reseal:
        raise AtlasError(f"{path} is there already; --reseal replaces it, and keeps its digest")
    return [*seal.earlier_digests, seal.digest]


def splits_to_seal(context: Context, named: list[str]) -> Splits:
    """The splits to seal: those that were named, or else the earlier seal's, or the held-out ones.

    Sealing a split lets reports show it, so a new seal takes in no split unasked.
    """
    problems, seal = context.atlas.problems, seal_of(context)
    known = known_splits(problems)
    for name in named:
        if split_name(name) not in known:
            raise AtlasError(f"there is no split {quote(name)}: {splits_in_words(known)}")
    if named:
        return frozenset(map(split_name, named))
    if seal is None:
        return context.atlas.held_out
    if gone := seal.splits.difference(map(split_of, problems.entries)):
        raise AtlasError(
            f"the seal has cases{in_splits(gone)}, where there is no problem now: name the splits "
            f"to seal with --split ({splits_in_words(known)})"
        )
    return seal.splits


def in_splits(splits: Splits) -> str:
    """Some splits as the end of a sentence, such as ` in "test"`. It is empty for all."""
    names = [*map(quote, sorted(filter(None, splits))), *["no split"] * (None in splits)]
    return f" in {series(names)}" if names else ""


def cases_in(context: Context, splits: Splits) -> Cases:
    """The cases of some splits that have a score."""
    problems = context.atlas.problems.by_id
    return [
        (case, outcome)
        for case, outcome in context.case_results.every_case()
        if outcome and (not splits or split_of(problems[case.problem_id or ""]) in splits)
    ]


def possible_leaks_in(context: Context, seal: Json) -> list[Finding]:
    """The possible leaks in the cases, problems and cards of a new seal, even if ignored."""
    atlas = context.atlas
    sealed = {atlas.cards.by_id[name].record for name in seal["card_order"]}
    for row in seal["cases"]:
        sealed.add(atlas.cases.by_id[row["case_id"]].record)
        sealed.add(atlas.problems.by_id[row["problem_id"]].record)
    return [finding for finding in possible_leaks(context) if finding.record in sealed]


def cautions(context: Context, splits: Splits, seal: Json) -> Iterator[str]:
    """What a new seal leaves out, or fixes in a way that may surprise its author."""
    rows, earlier = seal["cases"], seal_of(context)
    dropped = earlier.splits - splits if earlier else ()
    for split in sorted(dropped, key=lambda name: name or ""):
        yield f"The cases in {split_in_words(split)} were in the earlier seal, and are not in this."
    sealed = {row["problem_id"] for row in rows}
    if caseless := [
        quote(name)
        for name, problem in context.atlas.problems.by_id.items()
        if name not in sealed and (not splits or split_of(problem) in splits)
    ]:
        problems = count(len(caseless), "problem")
        yield f"Not sealed: {problems} with no case ({listing(caseless)})."
    if twofold := sum("statement_scores" in row for row in rows):
        yield (
            f"Hand-set evidence or a candidate list gives {count(twofold, 'case')} other scores "
            "than `select` gives the statement alone, with the same winner. Both are sealed."
        )
