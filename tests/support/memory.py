"""Atlases that live in memory, for tests that analyse thousands of them."""

from hypothesis import strategies as st

from atlas_lsp.analysis.analyse import analyse, read_contents
from atlas_lsp.atlas.linked import Target
from atlas_lsp.engine.context import Settings
from atlas_lsp.evidence.leaks.policy import Policy
from atlas_lsp.text.file import File
from tests.support import CASES, card, case, problem

SETTINGS = Settings(Policy())


class MemoryFolder:
    path = "/atlas"

    def __init__(self, texts):
        self.texts = texts

    def read(self, name):
        return File(self.texts[name]) if name in self.texts else None

    def follow(self, reference):
        return Target(reference.path, self.read(reference.path))


def snapshot_of(texts, earlier=None):
    return analyse(read_contents(MemoryFolder(texts)), SETTINGS, earlier)


def everything_in(snapshot):
    found = [
        (
            snapshot.place(finding),
            finding.rule.code,
            snapshot.pointer(finding.where, finding.path),
            (detail := snapshot.detail(finding)).message,
            [related[:2] for related in snapshot.related(detail)],
            repr(snapshot.fix(finding)),
        )
        for finding in snapshot.findings
    ]
    urgent = [snapshot.place(finding) for finding in snapshot.most_urgent(CASES, 3)]
    return sorted(found), urgent, snapshot.outcomes


TAGS = st.lists(st.sampled_from(["nat", "sum", "even", "real", "Nat", "∀"]), max_size=4)
TERMS = st.lists(st.sampled_from(["if", "iff", " iff", "IFF", "f m", "mod", "Σ", " "]), max_size=3)
NAMES = st.sampled_from(["a", "b", "c", "d", "unknown"])
CARD_LISTS = st.lists(st.builds(card, NAMES, TAGS, TAGS, TERMS, match_features=TAGS), max_size=5)
PROBLEM_LISTS = st.tuples(*(st.builds(problem, st.just(name), TAGS, TERMS) for name in "pq"))
CASE_FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "candidate_strategy_ids": st.lists(NAMES, max_size=4),
        "retrieval_query_terms": TERMS,
        "selected_strategy_id": NAMES,
        "score": st.integers(0, 9),
        "candidate_scores": st.just([{"strategy_id": "a", "score": 4}]),
    },
)
CASE_LISTS = st.lists(st.tuples(st.sampled_from("pq"), CASE_FIELDS), min_size=1, max_size=4).map(
    lambda drawn: [case(f"c{i}", name, **fields) for i, (name, fields) in enumerate(drawn)]
)
ATLASES = st.tuples(CARD_LISTS, PROBLEM_LISTS.map(list), CASE_LISTS)
