"""The time of one keystroke or one request in a large atlas, over stdio."""

import json
import time

from benchmarks.compare import Row, report, take_turns, timed_target
from benchmarks.generate import deciding_tag, full_of_advice, generate, with_an_expectation, write
from benchmarks.measure import mib, resident_mebibytes
from benchmarks.peers import json_server
from benchmarks.servers import paths_in, servers, toggle

CASES = 10_000
ROUNDS = 5
# What must be reached and what is aimed for, as shares of the JSON server's time for one edit.
USUAL, CARD, HOVER = (1 / 5, 1 / 20), (1, 1 / 5), (1 / 20, None)


def edit(path, anchor, old, new, erring=None):
    """A function that times this edit on a client. The new text puts an error in `erring`."""

    def sample(client):
        def wait(planted):
            client.settle(path)
            if erring:
                client.diagnostics(erring, lambda errors: bool(errors) == planted)

        return toggle(client, path, anchor, old, new, wait)

    return sample


def ask(method, params, says):
    """A function that times this request on a client. The answer must hold `says`."""

    def sample(client):
        began = time.perf_counter()
        answer = client.request(method, params)
        seconds = time.perf_counter() - began
        assert says in json.dumps(answer), (method, answer)
        client.seen.clear()
        return seconds

    return sample


def swap_first_cards(path, atlas):
    text = path.read_text()
    first, second = (text.index(f'"{card["strategy_id"]}"') for card in atlas["strategies"][:2])
    end = text.index('"strategy_id"', second) + len('"strategy_id": ')
    return edit(path, "", text[first:end], text[second:end] + text[first:second])


def kinds_of_work(client, folder, atlas, case):
    """Each kind's name, limits and sampler. An edit to the evidence for `case` is an error."""
    cards, problems, cases = paths_in(folder)
    winner, tag = case["expected_strategy_id"], f'"{deciding_tag(atlas, case)}"'
    in_case, in_problem, in_card = (f'"{n}"' for n in (case["case_id"], case["problem_id"], winner))
    on_case = client.at(cases, f"|{in_case}")
    in_id = client.at(cases, f'{in_case},\n      "problem_id": "|')
    line = on_case["position"]["line"]
    screen = {"start": {"line": line, "character": 0}, "end": {"line": line + 80, "character": 0}}
    in_view = {"textDocument": on_case["textDocument"], "range": screen}
    score = f"score {case['expected_score']}"
    return [
        ("Complete a problem id", USUAL, ask("textDocument/completion", in_id, "problem_1")),
        ("Inlay hints for 80 lines", USUAL, ask("textDocument/inlayHint", in_view, winner)),
        ("Edit a case", USUAL, edit(cases, in_case, "true", "7", cases)),
        ("Half-type a case", USUAL, edit(cases, in_case, "true", '"tr', cases)),
        ("Edit a problem", USUAL, edit(problems, in_problem, tag, '"other"', cases)),
        ("Half-type a problem", USUAL, edit(problems, in_problem, tag, '"oth', problems)),
        ("Edit a card", CARD, edit(cards, in_card, tag, '"other"', cases)),
        ("Half-type a card", CARD, edit(cards, in_card, tag, '"oth', cards)),
        ("Add a line in a case", USUAL, edit(cases, in_case, "true", "\n7", cases)),
        ("Move a card", CARD, swap_first_cards(cards, atlas)),
        ("Hover on a case", HOVER, ask("textDocument/hover", on_case, score)),
    ]


def rows(folder, atlas, case, suffix=""):
    with json_server(write(folder, atlas), case) as peer_edit, servers(folder) as clients:
        for work, limits, sample in kinds_of_work(clients["ours"], folder, atlas, case):
            figures = take_turns(
                lambda side, one=sample: {"seconds": one(clients[side])}, ROUNDS, peer_edit
            )
            target = timed_target("the JSON server", figures["baseline"]["ours"], *limits)
            yield Row(work + suffix, figures["seconds"], target)
        held = {side: [resident_mebibytes(client.process)] for side, client in clients.items()}
        yield Row(f"Memory after all that{suffix}", held, show=mib)


def main(scratch):
    declared, bare = generate(CASES), full_of_advice(CASES)
    declared_case = with_an_expectation(declared, declared)
    bare_case = with_an_expectation(bare, generate(CASES, listed=1))
    bare_case["candidate_strategy_ids"] = [bare_case["expected_strategy_id"]]
    return report(
        [
            *rows(scratch / "declared", declared, declared_case),
            *rows(scratch / "bare", bare, bare_case, ", none declared"),
        ]
    )
