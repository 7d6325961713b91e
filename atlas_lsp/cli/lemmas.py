"""`atlas-lsp lemmas`."""

from argparse import Namespace

from atlas_lsp.cli.terminal import as_json, table
from atlas_lsp.source.display import count, printable, shorten
from atlas_lsp.workspace.load import ledger_report


def run(arguments: Namespace) -> int:
    report = ledger_report(arguments.path, arguments.binding_only)
    if arguments.format == "json":
        print(as_json(report))
        return 0
    columns = ["claim_id", "status", "directive", "boundary_digest", "domain", "statement"]
    if arguments.binding_only:
        del columns[1:3]

    def cell(column: str, text: str) -> str:
        is_cut = column == "boundary_digest" and not arguments.binding_only
        return shorten(text, 12) if is_cut else printable(text)

    claims = report["claims"]
    rows = [[cell(column, claim[column]) for column in columns] for claim in claims]
    if rows:
        print(table([[column.replace("_", " ").upper() for column in columns], *rows]), end="\n\n")
    binding = sum(claim["is_binding"] for claim in claims)
    tally = count(binding, "binding lemma")
    tally += "" if arguments.binding_only else f" among {count(len(claims), 'claim')}"
    print(f"{tally}. Receipts are sealed, not checked.")
    if errors := report["error_count"]:
        print(f"The ledger has {count(errors, 'error')}, so do not rely on it yet: see --check.")
    return 0
