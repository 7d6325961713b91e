"""Claims and citations, and shortcuts to what the checks say of them."""

import json
import sys
from contextlib import contextmanager

import pytest

import atlas_lsp
from atlas_lsp.companions.ledger import solver
from tests.support import card

LEDGER = "lemma_claims.json"
CITED = "/strategies/0/lemma_refs/0"
EXHAUSTIVE = "EXHAUSTIVE_VERIFICATION"


def claim(**changes):
    usual = {
        "claim_id": "sq",
        "symbolic_statement": "0 ≤ x²",
        "domain_of_validity": "x ∈ ℝ",
        "proof_type": "deductive_proof",
        "proof_receipt": "HUSH",
    }
    return {key: value for key, value in (usual | changes).items() if value is not ...}


def stating(statement, domain, **changes):
    return claim(symbolic_statement=statement, domain_of_validity=domain, **changes)


def citing(**changes):
    return [card("a", ["nat"], lemma_refs=[{"claim_id": "sq", "target_domain": "x ∈ ℝ"} | changes])]


def searched(folder, *parts, **changes):
    """A claim as the library gives it."""
    (folder / LEDGER).write_text(json.dumps({"claims": [stating(*parts, **changes)]}))
    (found,) = atlas_lsp.read_ledger(folder).claims
    return found


@contextmanager
def without_solver():
    """Within this, z3 cannot be imported in this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "z3", None)
        solver.is_installed.cache_clear()
        try:
            yield
        finally:
            solver.is_installed.cache_clear()


def citation_findings(atlas, own, target, statement="a remark"):
    """What is said of a citation. The statement that is usual here draws nothing of its own."""
    folder = atlas(citing(target_domain=target), lemma_claims=[stating(statement, own)])
    return [found for found in atlas_lsp.check(folder).findings if found.pointer == CITED]
