"""Other tools, given our schema, as baselines: check-jsonschema and VS Code's JSON server."""

from contextlib import contextmanager
from functools import partial

from benchmarks.generate import FILES
from benchmarks.measure import BIN, ROOT, run
from benchmarks.servers import toggle
from tests.support.client import Client

JSON_SERVER = ROOT / ".tools/peer/node_modules/.bin/vscode-json-language-server"
SCHEMA = ROOT / "atlas_lsp/schemas/hypothesis_cases.schema.json"


def check_jsonschema(folder):
    """The seconds that it takes to validate the cases file alone."""
    done = run(BIN / "check-jsonschema", "--schemafile", SCHEMA, folder / FILES["cases"])
    assert done.status == 0, done.output[-300:]
    return done.seconds


@contextmanager
def json_server(folder, case):
    """A function that times an edit of the case, until the JSON server's diagnostics arrive.

    The machine's speed drifts, so call it in the same round as the work it is compared with.
    """
    path = folder / FILES["cases"]
    client = Client([JSON_SERVER, "--stdio"])
    try:
        options = {"handledSchemaProtocols": ["file"]}
        client.initialize(
            folder, {"textDocument": {"diagnostic": {}}}, initializationOptions=options
        )
        schemas = [{"fileMatch": [path.name], "url": SCHEMA.as_uri()}]
        settings = {"json": {"validate": {"enable": True}, "schemas": schemas}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        client.open(path, wait=False)

        def pull(planted):
            document = {"textDocument": {"uri": path.as_uri()}}
            assert len(client.request("textDocument/diagnostic", document)["items"]) == planted

        edit = partial(toggle, client, path, f'"{case["case_id"]}"', "true", "7", pull)
        edit()  # The first also pays for loading the schema.
        yield edit
    finally:
        client.stop()
