"""The main job, through pytest-lsp, which also checks what it receives against the protocol."""

import pytest
import pytest_lsp
from lsprotocol import types

from tests.support import CASES, COMMAND, FIXTURES, PROBLEMS, SHARED, copy_atlas, needs_shared

# The tests share one run of the installed program.
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_lsp.fixture(scope="module", config=pytest_lsp.ClientServerConfig(server_command=[COMMAND]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _: None)
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest.mark.parametrize(
    ("sources", "tag", "line", "sums"),
    [
        ([FIXTURES / "clean"], ', "finite_sum"', 3, ["min(2, 2) = 10", "min(2, 2) = 6"]),
        pytest.param(
            [SHARED / "real/atlas-v2", SHARED / "real/records-stale"],
            '"equivalence",',
            4,
            ["min(3, 2) = 14", "min(3, 2) = 10"],
            marks=needs_shared,
        ),
    ],
)
async def test_a_tag_removed_in_one_file_makes_another_stale(
    client, tmp_path, sources, tag, line, sums
):
    for source in sources:
        copy_atlas(source, tmp_path)
    problems, cases = (tmp_path / PROBLEMS).as_uri(), (tmp_path / CASES).as_uri()
    text = (tmp_path / PROBLEMS).read_text(encoding="utf-8")

    async def observe():
        """The stale scores in the closed file, and the hover on its first case."""
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        at = types.HoverParams(types.TextDocumentIdentifier(cases), types.Position(line, 8))
        hover = await client.text_document_hover_async(at)
        stale = [d for d in client.diagnostics[cases] if d.code.endswith("DECLARED_SCORE_STALE")]
        assert all(d.source == "atlas-lsp" for d in stale)
        return len(stale), hover.contents.value

    def change(version, new):
        document = types.VersionedTextDocumentIdentifier(version=version, uri=problems)
        whole = types.TextDocumentContentChangeWholeDocument(new)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [whole]))

    item = types.TextDocumentItem(problems, "json", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    at_first, hover = await observe()
    assert sums[0] in hover
    change(2, text.replace(tag, "", 1))
    stale, hover = await observe()
    assert stale == at_first + 1 and sums[1] in hover
    change(3, text)
    assert (await observe())[0] == at_first
