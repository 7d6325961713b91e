"""Tells a prover whether the answer that it gets for a statement is the one that was sealed."""

from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Evidence, Outcome
from atlas_lsp.evidence.seal.format import features_digest, sealed_features, sealed_order
from atlas_lsp.evidence.seal.standing import SealStanding
from atlas_lsp.lean.statement import Statement, tokens_of
from atlas_lsp.text.values import Json


class SealedStatements:
    """The statements of a whole seal, each with the rows of its cases."""

    def __init__(self, atlas: Atlas, seal: SealStanding | None) -> None:
        self._card_order = seal.card_order if seal and seal.fixes_orders else None
        self._rows: dict[tuple[str, str], list[Json]] = {}
        if seal and atlas.tagging:
            for row in seal.rows.values():
                statement, _ = atlas.tagging.of(atlas.problems.by_id[row.fields["problem_id"]])
                if isinstance(statement, Statement):
                    self._rows.setdefault(tokens_of(statement), []).append(row.fields)

    def fix(
        self, statement: Statement, evidence: Evidence, outcome: Outcome, ranking: Ranking
    ) -> bool:
        """Whether the seal fixes this answer to a statement. Added evidence can give another."""
        rows = self._rows.get(tokens_of(statement), ()) if self._rows else ()
        if self._card_order is None:  # Version 1 fixes only the winner.
            return any(row["selected_strategy_id"] == outcome.strategy for row in rows)
        return any(
            sealed_order(row, self._card_order, of_statement=alone) == [*dict.fromkeys(ranking)]
            and sealed_features(row, of_statement=alone) == features_digest(evidence)
            for row in rows
            for alone in (True, False)
        )
