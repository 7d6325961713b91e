"""What a forked server finds ready, and would otherwise import or build on first use."""

# ruff: noqa: F401, I001
import re
import tempfile
from pathlib import Path

import atlas_lsp.server.app
import tests.support.forking
import attrs
import jsonschema
import lark
import atlas_lsp.companions.attempts.suggesting.proposal
import pygls.progress
from lsprotocol import types

from atlas_lsp.server import language_server
from tests.support import case
from tests.support.lean import write_lean_atlas

# A converter compiles a function for each type that it meets, which is most of a short test.
# So it meets each type and method that the server's code names, and the two sides' capabilities.
converter = language_server.tolerant_converter()
language_server.tolerant_converter = lambda: converter
server = Path(language_server.__file__).parent
code = "".join(path.read_text("utf-8") for path in server.glob("*.py"))
names = {*re.findall(r"\btypes\.(\w+)", code), "InitializeResult", "ServerCapabilities"}
named = [getattr(types, name) for name in sorted(names)]
methods = [one for one in named if isinstance(one, str) and one in types.METHOD_TO_TYPES]
messages = [types.METHOD_TO_TYPES[method][0] for method in methods]
every = {name: one for name, one in types.ALL_TYPES_MAP.items() if attrs.has(one)}
incoming = messages + [every[name] for name in every if "Client" in name]
outgoing = messages + [every[name] for name in every if name in names or name.endswith("Options")]
for _ in range(2):  # Meeting a new kind of list makes it forget what it has compiled.
    for one in incoming:
        converter.get_structure_hook(one)
    for one in outgoing:
        converter.get_unstructure_hook(one)

# A first check compiles the schemas and the patterns.
with tempfile.TemporaryDirectory() as folder:
    atlas_lsp.check(write_lean_atlas(Path(folder), cases=[case(score=1), case("d", score="")]))
