"""`atlas-lsp lemmas`: lists the ledger's claims and their verdicts."""

from argparse import Namespace

from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.cli.console import Console, as_json
from atlas_lsp.cli.terminal import table
from atlas_lsp.lemmas import Verdict, verdicts
from atlas_lsp.source.display import count, printable, shorten
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.load import Workspace


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Prints the claims with their verdicts. Gives exit status 0, even if the ledger has errors."""
    snapshot = workspace.with_ledger(arguments.path)
    every = verdicts(snapshot.context.ledger)
    claims = [_to_json(one) for one in every if one.binds or not arguments.binding_only]
    errors = snapshot.error_count(LEDGER.file)
    if arguments.format == "json":
        console.json(as_json({"claims": claims, "error_count": errors}))
        return 0
    columns = ["claim_id", "status", "directive", "boundary_digest", "domain", "statement"]
    if arguments.binding_only:
        del columns[1:3]

    def cell(column: str, text: str) -> str:
        is_cut = column == "boundary_digest" and not arguments.binding_only
        return shorten(text, 12) if is_cut else printable(text)

    rows = [[cell(column, claim[column]) for column in columns] for claim in claims]
    if rows:
        heading = [column.replace("_", " ").upper() for column in columns]
        console.line(table([heading, *rows]) + "\n")
    binding = sum(claim["is_binding"] for claim in claims)
    tally = count(binding, "binding lemma")
    tally += "" if arguments.binding_only else f" among {count(len(claims), 'claim')}"
    console.line(f"{tally}. Receipts are sealed, not checked.")
    if errors:
        console.line(
            f"The ledger has {count(errors, 'error')}, so do not rely on it yet: see --check."
        )
    return 0


def _to_json(verdict: Verdict) -> Json:
    return {
        "claim_id": verdict.claim_id,
        "statement": verdict.statement,
        "domain": verdict.domain,
        "status": verdict.gate.status,
        "is_binding": verdict.binds,
        "directive": verdict.gate.directive,
        "boundary_digest": verdict.digest,
    }
