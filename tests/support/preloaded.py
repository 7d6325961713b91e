"""What a forked server finds imported. The last three are otherwise loaded on first use."""

# ruff: noqa: F401, I001
import atlas_lsp.server.app
import tests.support.forking
import jsonschema
import lark
import atlas_lsp.pages
