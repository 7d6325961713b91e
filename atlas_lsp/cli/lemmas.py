"""`atlas-lsp lemmas`: lists the ledger's claims, their verdicts, and what their searches found."""

from argparse import Namespace

from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.cli.console import Console, as_json
from atlas_lsp.companions.ledger import Verdict, solver
from atlas_lsp.companions.ledger.results import Search
from atlas_lsp.companions.ledger.searches import searched_claims
from atlas_lsp.text.display import count, printable, shorten
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.load import Workspace


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Prints the claims with their verdicts. Gives exit status 0, even if the ledger has errors."""
    with console.progress("Searching the claims"):
        snapshot = workspace.with_ledger(arguments.path)
    claims = searched_claims(snapshot.context, usable_only=arguments.binding_only)
    errors = snapshot.error_count(LEDGER.file)
    if arguments.format == "json":
        console.json(as_json({"claims": [_to_json(*one) for one in claims], "error_count": errors}))
        return 0
    for verdict, found in claims:
        console.line(_block(verdict, found, whole_digest=arguments.binding_only))
    usable = sum(verdict.binds and not found.objection for verdict, found in claims)
    tally = f"{count(usable, 'lemma')} may be used"
    tally += "" if arguments.binding_only else f", of {count(len(claims), 'claim')}"
    console.line(f"{tally}. Receipts are sealed, not checked, and a search can only refute.")
    if not solver.is_installed():
        console.line(f"The solver z3 is not installed, so less was searched. {solver.HOW_TO_GET}")
    if errors:
        console.line(
            f"The ledger has {count(errors, 'error')}, so do not rely on it yet: see --check."
        )
    return 0


def _block(verdict: Verdict, found: Search, *, whole_digest: bool) -> str:
    status, directive, _ = verdict.gate
    digest = verdict.digest if whole_digest else shorten(verdict.digest, 12)
    lines = [
        f"{verdict.claim_id}  {status}  {directive}  {digest}",
        f"  statement  {verdict.statement}",
        f"  domain     {verdict.domain}",
        f"  search     {found.summary}",
    ]
    if found.objection:
        lines.append(f"  not usable, since {found.why_unusable} ({found.objection})")
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)


def _to_json(verdict: Verdict, found: Search) -> Json:
    return {
        "claim_id": verdict.claim_id,
        "statement": verdict.statement,
        "domain": verdict.domain,
        "status": verdict.gate.status,
        "is_binding": verdict.binds,
        "directive": verdict.gate.directive,
        "boundary_digest": verdict.digest,
        "search": found.result,
        "search_summary": found.summary,
        "objection": found.objection,
    }
