"""One typed function for each command. They are the library, and the command line calls them.

An operation prints nothing. It gives frozen dataclasses whose fields are those of the command's
JSON, and raises `AtlasError` where the command exits with 2.
"""

# Importing these declares their checks.
import atlas_lsp.companions
import atlas_lsp.importing.links.rules  # noqa: F401
