"""`atlas-lsp lemmas`: lists the ledger's claims, their verdicts, and what their searches found."""

from argparse import Namespace

from atlas_lsp.cli.console import Console
from atlas_lsp.companions.ledger import solver
from atlas_lsp.operations.lemmas import Claim, read_ledger
from atlas_lsp.text.display import count, printable, shorten


def run(arguments: Namespace, console: Console) -> int:
    """Prints the claims with their verdicts. Gives exit status 0, even if the ledger has errors."""
    with console.progress("Searching the claims"):
        ledger = read_ledger(arguments.path, binding_only=arguments.binding_only)
    if arguments.format == "json":
        console.result(ledger)
        return 0
    claims, errors = ledger.claims, ledger.error_count
    for claim in claims:
        console.line(_block(claim, whole_digest=arguments.binding_only))
    usable = sum(claim.is_binding and not claim.objection for claim in claims)
    tally = f"{count(usable, 'lemma')} may be used"
    tally += "" if arguments.binding_only else f", of {count(len(claims), 'claim')}"
    console.line(f"{tally}. Receipts are hashed, not checked, and a search can only refute.")
    if not solver.is_installed():
        console.line(f"The solver z3 is not installed, so less was searched. {solver.HOW_TO_GET}")
    if errors:
        console.line(
            f"The ledger has {count(errors, 'error')}, so do not rely on it. --check lists them."
        )
    return 0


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
