"""A token is in no output, however a format spells it, and the output stays well formed."""

import json
import re
from xml.etree import ElementTree

import pytest

import atlas_lsp
from tests.support import CASES, card, case, cli, problem, write_atlas

TOKENS = [
    "HERON",
    'HER"ON',
    "HER\\ON",
    "HER&<ON>",
    "HERéON😀",
    "HER/ON~",
    "HER{ON}[1](",
    "HER%, ON",
]
COMMANDS = [
    *(
        ["--check", "--format", form]
        for form in ["text", "concise", "json", "github", "sarif", "junit"]
    ),
    ["--check", "--diff", "--unsafe-fixes"],
    ["score", "--format", "json"],
    ["score", "--case", "c"],
    ["board", "--output", "-"],
]


def served_page(client, folder):
    command = {"command": "atlas-lsp.board", "arguments": [(folder / CASES).as_uri(), "page"]}
    return client.request("workspace/executeCommand", command)


def write_leak(root, token, padding=""):
    policy = {"classes": [{"terms": [{"token": token}]}]}
    (root / "tokens.json").write_text(json.dumps(policy))
    (root / "atlas-lsp.toml").write_text('policy = "tokens.json"')
    name = padding + token
    return write_atlas(root / "atlas", [card(name, ["nat"])], cases=[case(score=1, **{name: 1})])


@pytest.mark.parametrize("token", TOKENS)
def test_no_command_repeats_a_token(tmp_path, token):
    folder = write_leak(tmp_path, token)
    for words in COMMANDS:
        output = cli(*words, cwd=folder).stdout
        assert "HER" not in output and "[withheld]" in output, words
        if "json" in words or "sarif" in words:
            assert json.loads(output)
        elif "junit" in words:
            assert ElementTree.fromstring(output).tag == "testsuites"
    assert "HER" not in repr((atlas_lsp.check(folder), atlas_lsp.score(folder)))


@pytest.mark.parametrize("token", TOKENS)
def test_the_server_repeats_no_token_whole_or_cut_short(tmp_path, serve, token):
    for padding in "", "x" * 116:
        folder = write_leak(tmp_path, token, padding)
        client = serve(folder)
        assert "[withheld]" in client.hover(folder / CASES, '"|c"')
        client.request("workspace/symbol", {"query": ""})
        assert "[withheld]" in served_page(client, folder)
        assert "HER" not in json.dumps(client.seen)


@pytest.mark.parametrize("token", ["PRIVATE", "1", "class", "status", "error"])
def test_a_token_that_our_own_output_holds_breaks_nothing(tmp_path, serve, token):
    folder = write_leak(tmp_path, token, "a_")
    report = json.loads(cli("--check", "--format", "json", cwd=folder).stdout)
    assert (report["version"], report["status"]) == (1, "blocked")
    assert cli("--check", "--format", "github", cwd=folder).stdout.startswith("::error title=")
    assert "ATLAS_PRIVATE_STATE_LEAK" in {finding["code"] for finding in report["findings"]}
    clean = write_atlas(tmp_path.with_name(f"{tmp_path.name}-clean"))
    pages = [cli("board", one, "--output", "-").stdout for one in (folder, clean)]
    code = r'(?s)content="default-src[^"]*"|<style>.*</style>|<script type="module">.*'
    assert re.findall(code, pages[0]) == re.findall(code, pages[1])
    assert served_page(serve(folder), folder) == pages[0]


@pytest.mark.parametrize("token", TOKENS)
def test_no_completion_repeats_a_token(tmp_path, serve, token):
    folder = write_leak(tmp_path, token)
    write_atlas(folder, [card(token, ["nat"], expansion=[token])], [problem(statement_shape=token)])
    client = serve(folder)
    for place in '"|case_id"', '"problem_id": "|p"':
        assert client.request("textDocument/completion", client.at(folder / CASES, place))["items"]
    assert "HER" not in json.dumps(client.seen)
