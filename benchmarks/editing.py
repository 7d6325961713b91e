"""Keystrokes and requests over stdio, for atlas-lsp and for VS Code's JSON server."""

import json
import time
from statistics import median

from benchmarks.generate import FILES
from benchmarks.measure import BIN, ENVIRONMENT, ROOT, resident_mebibytes
from tests.support.client import Client

PEER = ROOT / ".tools/peer/node_modules/.bin/vscode-json-language-server"
TIMES = 21


def schema_of(name):
    return ROOT / "atlas_lsp/schemas" / name.replace(".json", ".schema.json")


def toggle(client, path, anchor, old, new, wait, times=TIMES):
    """Makes an edit and undoes it, over and over. `wait` returns once the answer is in."""
    text = client.text(path)
    at = text.index(old, text.index(anchor))
    samples = []
    for _ in range(times):
        for was, now in (old, new), (new, old):
            message = client.change_message(path, at, at + len(was), now)
            began = time.perf_counter()
            client.send(message)
            wait(now == new)
            samples.append(time.perf_counter() - began)
        client.seen.clear()
    return median(samples)


def peer_edit(folder, case):
    path = folder / FILES["cases"]
    client = Client([PEER, "--stdio"])
    try:
        options = {"handledSchemaProtocols": ["file"]}
        client.initialize(
            folder, {"textDocument": {"diagnostic": {}}}, initializationOptions=options
        )
        schemas = [{"fileMatch": [path.name], "url": schema_of(path.name).as_uri()}]
        settings = {"json": {"validate": {"enable": True}, "schemas": schemas}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        client.open(path, wait=False)

        def pull(planted):
            document = {"textDocument": {"uri": path.as_uri()}}
            assert len(client.request("textDocument/diagnostic", document)["items"]) == planted

        return toggle(client, path, f'"{case["case_id"]}"', "true", "7", pull, times=7)
    finally:
        client.stop()


def timed(action):
    samples = []
    for _ in range(TIMES):
        began = time.perf_counter()
        action()
        samples.append(time.perf_counter() - began)
    return median(samples)


def start(folder):
    markdown = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
    client = Client([BIN / "atlas-lsp", "--stdio"], ENVIRONMENT).initialize(folder, markdown)
    paths = [folder / name for name in FILES.values()]
    for path in paths:
        client.open(path)
    return client, paths


def our_times(folder, atlas, case):
    """`case` expects its winner, so that an edit to its evidence shows as an error."""
    client, (cards, problems, cases) = start(folder)
    problem = next(one for one in atlas["problems"] if one["problem_id"] == case["problem_id"])
    card = next(c for c in atlas["strategies"] if c["strategy_id"] == case["expected_strategy_id"])
    tag = next(f'"{tag}"' for tag in problem["feature_tags"] if tag in card["trigger_features"])
    in_case, in_problem = f'"{case["case_id"]}"', f'"{problem["problem_id"]}"'
    in_card = f'"{card["strategy_id"]}"'

    def edit(path, anchor, old, new, erring):
        def wait(planted):
            client.settle(path)  # An edited file is published last.
            assert bool(client.diagnostics(erring)) == planted

        return toggle(client, path, anchor, old, new, wait)

    def swap_cards():
        text = client.text(cards)
        first, second = (text.index(f'"{c["strategy_id"]}"') for c in atlas["strategies"][:2])
        end = text.index('"strategy_id"', second) + len('"strategy_id": ')
        old, new = text[first:end], text[second:end] + text[first:second]
        return toggle(client, cards, "", old, new, lambda _: client.settle(cards), times=5)

    def ask(method, params, says):
        assert says in json.dumps(client.request(method, params))
        return timed(lambda: client.request(method, params))

    try:
        on_case = client.at(cases, f"|{in_case}")
        in_id = client.at(cases, f'{in_case},\n      "problem_id": "|')
        line = on_case["position"]["line"]
        screen = {
            side: {"line": line + n, "character": 0} for side, n in (("start", 0), ("end", 80))
        }
        in_view = {"textDocument": on_case["textDocument"], "range": screen}
        return {
            "Complete a problem id": ask("textDocument/completion", in_id, "problem_1"),
            "Inlay hints for 80 lines": ask("textDocument/inlayHint", in_view, card["strategy_id"]),
            "Edit a case": edit(cases, in_case, "true", "7", cases),
            "Half-type a case": edit(cases, in_case, "true", '"tr', cases),
            "Edit a problem": edit(problems, in_problem, tag, '"other"', cases),
            "Half-type a problem": edit(problems, in_problem, tag, '"oth', problems),
            "Edit a card": edit(cards, in_card, tag, '"other"', cases),
            "Half-type a card": edit(cards, in_card, tag, '"oth', cards),
            "Add a line in a case": edit(cases, in_case, "true", "\n7", cases),
            "Move a card": swap_cards(),
            "Hover on a case": ask(
                "textDocument/hover", on_case, f"score {case['expected_score']}"
            ),
        }, resident_mebibytes(client.process)
    finally:
        client.stop()


def memory_over_edits(folder, edits):
    """The server's resident memory after each fifth of the edits, none like another."""
    client, paths = start(folder)
    sizes = []
    try:
        for number in range(edits):
            path = paths[number % 3]
            text = client.text(path)
            at = text.index('"', text.index("[", text.index("[") + 1)) + 1
            client.send(client.change_message(path, at, text.index('"', at), f"typed{number}"))
            client.settle(path)
            client.seen.clear()
            if (number + 1) % (edits // 5) == 0:
                sizes.append(resident_mebibytes(client.process))
    finally:
        client.stop()
    return sizes
