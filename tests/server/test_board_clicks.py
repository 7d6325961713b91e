"""A click on the board leads to what was clicked, however the files have changed since."""

import pytest

from tests.support import CARDS, CASES, TOKEN, card, case


def run(client, folder, name, *more):
    command = {"command": f"atlas-lsp.{name}", "arguments": [(folder / CASES).as_uri(), *more]}
    return client.request("workspace/executeCommand", command)


def test_a_click_goes_by_id(atlas, serve):
    folder = atlas(cases=[case("first"), case("second")])
    client = serve(folder)
    assert [row["id"] for row in run(client, folder, "board")["cases"]] == ["first", "second"]
    client.open(folder / CASES)
    client.replace(folder / CASES, '"first"', '"new", "problem_id": "p"}, {"case_id": "newer"')
    found = run(client, folder, "locate", "case", "second")
    assert client.covered(folder / CASES, found["range"]) == '"second"'
    assert run(client, folder, "locate", "case", "first") is None


def test_ids_that_look_alike_on_the_board_are_told_apart(atlas, serve):
    names = ["long" * 100 + "a", "long" * 100 + "b", TOKEN]
    folder = atlas([card(name, ["nat"]) for name in names])
    client = serve(folder)
    labels = [column["id"] for column in run(client, folder, "board")["strategies"]]
    assert labels[0] == labels[1] and TOKEN not in labels
    for name, label, nth in zip(names, labels, [0, 1, 0], strict=True):
        found = run(client, folder, "locate", "strategy", label, nth)
        assert client.covered(folder / CARDS, found["range"]) == f'"{name}"'


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("locate", []),
        ("locate", ["case", "c", "0"]),
        ("board", ["data", "more"]),
        ("openCase", [1]),
        ("fixAll", [True]),
        ("planRefresh", [None]),
        ("suggestChanges", [3]),
    ],
)
def test_wrong_arguments_are_refused_and_not_called_a_bug(atlas, serve, name, arguments):
    uri = (atlas() / CASES).as_uri()
    command = {"command": f"atlas-lsp.{name}", "arguments": [uri, *arguments]}
    error = serve().exchange("workspace/executeCommand", command)["error"]
    assert error["code"] == -32602 and f"atlas-lsp.{name} must be (uri: str" in error["message"]
