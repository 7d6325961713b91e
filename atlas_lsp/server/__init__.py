"""The language server. Only this package imports pygls or lsprotocol."""

# Importing these adds their checks, and their parts of hovers and completion.
import atlas_lsp.companions.attempts.editor
import atlas_lsp.companions.ledger.editor
import atlas_lsp.companions.metrics.editor
import atlas_lsp.importing.links.rules  # noqa: F401
