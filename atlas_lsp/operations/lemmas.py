"""`read_ledger`: the ledger's claims, their verdicts, and what their searches found."""

import os
from dataclasses import dataclass

from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.companions.ledger import Directive, Status
from atlas_lsp.companions.ledger.results import Objection, Result
from atlas_lsp.companions.ledger.searches import searched_claims
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import require_list


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim of the ledger, with its verdict. Its receipt goes only into the digest.

    `search` says how the search for a counterexample ended. `objection` is the code of an
    error that forbids using the claim, even if `is_binding` is true.
    """

    claim_id: str
    statement: str
    domain: str
    status: Status
    is_binding: bool
    directive: Directive
    boundary_digest: str
    search: Result = "not_searched"
    search_summary: str = "not searched"
    objection: Objection | None = None
    objection_reason: str | None = None


@dataclass(frozen=True, slots=True)
class Ledger:
    """What `read_ledger` gives: the claims that can be read, in file order.

    `error_count` counts the errors that `check` finds in the ledger. It should be 0.
    """

    claims: tuple[Claim, ...]
    error_count: int

    def may_use(self, claim_id: str, domain: str) -> bool:
        """Whether the claim binds, has no objection, and is shown to cover all of `domain`."""
        from atlas_lsp.companions.ledger.containment import in_full  # It loads a parser.

        return any(
            in_full(claim.domain, domain).fault is None
            for claim in self.claims
            if claim.claim_id == claim_id and claim.is_binding and not claim.objection
        )


@operation
def read_ledger(path: AnyPath = ".", *, binding_only: bool = False) -> Ledger:
    """The claims and their verdicts, as `atlas-lsp lemmas` gives them.

    Raises `AtlasError` if there is no ledger, or its list of claims cannot be read.
    """
    atlas = current_workspace().check(atlas_of(os.fspath(path), holding=LEDGER.file))
    require_list(atlas, LEDGER, "the ledger cannot be read")
    claims = tuple(
        Claim(
            claim_id=one.claim_id,
            statement=one.statement,
            domain=one.domain,
            status=one.gate.status,
            is_binding=one.binds,
            directive=one.gate.directive,
            boundary_digest=one.digest,
            search=found.result,
            search_summary=found.summary,
            objection=found.objection,
            objection_reason=found.why_unusable if found.objection else None,
        )
        for one, found in searched_claims(atlas.snapshot.context, usable_only=binding_only)
    )
    return Ledger(claims, atlas.snapshot.error_count(LEDGER.file))
