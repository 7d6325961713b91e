"""What is at an offset, and which fields hold which kind of name."""

from enum import Enum
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import CARD_TAG_FIELDS, CARDS, CASES, LEDGER, PROBLEMS
from atlas_lsp.rules.negative import FIXTURES
from atlas_lsp.rules.shape import without_indexes
from atlas_lsp.source.document import Document
from atlas_lsp.source.record import Record
from atlas_lsp.source.tree import Node, Path, Span


class Kind(Enum):
    strategy = "strategy"
    problem = "problem"
    case = "case"
    tag = "tag"
    claim = "claim"


class Name(NamedTuple):
    kind: Kind
    text: str


# Paths from the top of a file, with 0 for any index. Their first key tells the files apart.
SITES: dict[Path, Kind] = {
    (CARDS.key, 0, "strategy_id"): Kind.strategy,
    ("known_strategy_ids", 0): Kind.strategy,
    **{(CARDS.key, 0, field, 0): Kind.tag for field in CARD_TAG_FIELDS},
    (PROBLEMS.key, 0, "problem_id"): Kind.problem,
    (PROBLEMS.key, 0, "feature_tags", 0): Kind.tag,
    (CASES.key, 0, "case_id"): Kind.case,
    (CASES.key, 0, "problem_id"): Kind.problem,
    (CASES.key, 0, "candidate_strategy_ids", 0): Kind.strategy,
    (CASES.key, 0, "selected_strategy_id"): Kind.strategy,
    (CASES.key, 0, "expected_strategy_id"): Kind.strategy,
    (CASES.key, 0, "candidate_scores", 0, "strategy_id"): Kind.strategy,
    (LEDGER.key, 0, "claim_id"): Kind.claim,
    (CARDS.key, 0, "lemma_refs", 0, "claim_id"): Kind.claim,
}
DEFINED_IN = {Kind.strategy: CARDS, Kind.problem: PROBLEMS, Kind.case: CASES, Kind.claim: LEDGER}


def holds_names(file: str) -> bool:
    return file in FIXTURES or any(layout.file == file for layout in DEFINED_IN.values())


def site(record: Record, path: Path) -> Path:
    """`path` as `SITES` spells it."""
    return without_indexes(path if record.is_shell else (record.layout.key, 0, *path))


class Cursor(NamedTuple):
    document: Document
    record: Record
    path: Path
    node: Node
    offset: int  # Within the record.

    @property
    def on_key(self) -> bool:
        return bool(self.node.key and self.offset <= self.node.key.end)

    @property
    def span(self) -> Span:
        node = self.node.key if self.node.key and self.on_key else self.node
        return self.document.absolute(self.record, node.span)

    @property
    def name(self) -> Name | None:
        kind = SITES.get(site(self.record, self.path))
        if (
            kind
            and holds_names(self.record.layout.file)
            and self.node.kind == "string"
            and self.node.closed
            and not self.on_key
        ):
            return Name(kind, self.node.scalar)
        return None


def cursor_at(snapshot: Snapshot, file: str, offset: int) -> Cursor | None:
    document = snapshot.documents.get(file)
    if document is None:
        return None
    record, inner = document.record_at(offset)
    return Cursor(document, record, *record.tree.descend(inner), inner)
