"""`atlas-lsp lemmas`: lists the ledger's claims, their verdicts, and what their searches found."""

from collections.abc import Iterator

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.companions.ledger import solver
from atlas_lsp.operations.lemmas import Claim, Ledger, read_ledger
from atlas_lsp.text.display import count, printable, shorten


def run(call: Call, console: Console) -> int:
    """Prints the claims with their verdicts. Gives exit status 0, even if the ledger has errors."""
    with console.progress("Searching the claims"):
        ledger = read_ledger(**call.options)
    console.report(ledger, _lines(ledger, binding_only="binding_only" in call.options))
    return 0


def _lines(ledger: Ledger, *, binding_only: bool) -> Iterator[str]:
    claims, errors = ledger.claims, ledger.error_count
    yield from (_block(claim, whole_digest=binding_only) for claim in claims)
    usable = sum(claim.is_binding and not claim.objection for claim in claims)
    among = "" if binding_only else f", of {count(len(claims), 'claim')}"
    yield (
        f"{count(usable, 'lemma')} may be used{among}. "
        "Receipts are hashed, not checked, and a search can only refute."
    )
    if not solver.is_installed():
        yield f"The solver z3 is not installed, so less was searched. {solver.HOW_TO_GET}"
    if errors:
        yield f"The ledger has {count(errors, 'error')}, so do not rely on it. --check lists them."


def _block(claim: Claim, *, whole_digest: bool) -> str:
    digest = claim.boundary_digest if whole_digest else shorten(claim.boundary_digest, 12)
    lines = [
        f"{claim.claim_id}  {claim.status}  {claim.directive}  {digest}",
        f"  statement  {claim.statement}",
        f"  domain     {claim.domain}",
        f"  search     {claim.search_summary}",
    ]
    if claim.objection:
        lines.append(f"  not usable, since {claim.objection_reason} ({claim.objection})")
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)
