"""The language server. Only this package imports pygls or lsprotocol."""

# Importing these adds the companions' checks, and their parts of hovers and completion.
import atlas_lsp.companions.ledger.editor
import atlas_lsp.companions.metrics.editor  # noqa: F401
