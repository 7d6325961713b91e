"""What a forked server finds ready, and would otherwise import or build on first use."""

# ruff: noqa: F401, I001
import atlas_lsp.server.app
import tests.support.forking
import jsonschema
import lark
import atlas_lsp.pages
import pygls.progress
from lsprotocol import types

from atlas_lsp.server import language_server

USUAL_METHODS = [
    types.INITIALIZE,
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_HOVER,
    types.TEXT_DOCUMENT_COMPLETION,
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.WORKSPACE_EXECUTE_COMMAND,
]

# A converter compiles a function for each type that it meets, which is most of a short test.
converter = language_server.tolerant_converter()
language_server.tolerant_converter = lambda: converter
for method in USUAL_METHODS:
    incoming, answer, *_ = types.METHOD_TO_TYPES[method]
    converter.get_structure_hook(incoming)
    if answer:
        converter.get_unstructure_hook(answer)
converter.get_unstructure_hook(types.InitializeResult)
