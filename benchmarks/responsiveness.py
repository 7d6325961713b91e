"""Whether the server keeps a user waiting for work that the user did not ask about."""

import json
import time
from itertools import pairwise
from statistics import median

from benchmarks.compare import Row, constant_target, report, take_turns, timed_target
from benchmarks.generate import deciding_tag, generate, stale, with_an_expectation, write
from benchmarks.measure import timed
from benchmarks.servers import find, paths_in, server, servers

CASES = 10_000
ATLASES = 500
KEYSTROKES = 20
ROUNDS = 7
ROUNDS_WHEN_LARGE = 3
HOVER_GAP_SECONDS = 0.05
# Enough for the server to start on a request. At a typist's pace, we would time only the pauses.
KEYSTROKE_GAP_SECONDS = 0.002
# Work that a server goes on with after its answer must not be charged to the next sample.
REST_SECONDS = 0.25
CANCELLED, CONTENT_MODIFIED = -32800, -32801


def small_atlas(folder):
    """Writes an atlas, and gives a function that hovers on its first case and checks the answer."""
    atlas = generate(20, cards=10)
    cases, case = paths_in(write(folder, atlas))[2], atlas["cases"][0]

    def hover(client):
        assert f"score {case['score']}" in client.hover(cases, f'|"{case["case_id"]}"')

    return hover


def hover_beside_a_large_atlas(scratch):
    """Hovers throughout the analysis and counts the slowest, since one alone could be lucky."""
    hover = small_atlas(scratch / "small")
    large = generate(10 * CASES)
    large["cases"][-1]["score"] += 1
    cards, _, cases = paths_in(write(scratch / "large", large))

    def sample(side):
        with server(side, scratch / "small") as client:
            hover(client)
            waits, began = [], time.perf_counter()
            client.open(cards, wait=False)
            while not client.published.get(cases.as_uri(), {}).get("diagnostics"):
                assert time.perf_counter() - began < 120, "The large atlas was never analysed."
                time.sleep(HOVER_GAP_SECONDS)
                waits.append(timed(hover, client))
            analysis = time.perf_counter() - began
            assert len(client.diagnostics(cases)) == 1
        return {"seconds": max(waits), "typical": median(waits), "analysis": analysis}

    figures = take_turns(sample, ROUNDS_WHEN_LARGE)
    beside = f"hover beside an analysis of {10 * CASES:,} cases"
    analysis = "that analysis", figures["analysis"]["ours"]
    yield Row(f"Slowest {beside}", figures["seconds"], timed_target(*analysis, 1 / 5, 1 / 50))
    yield Row(f"Median {beside}", figures["typical"], timed_target(*analysis))


def cancelled_requests(scratch):
    """Types over a card's trigger, with and without a hover on it after each keystroke."""
    atlas = generate(CASES)
    case = with_an_expectation(atlas, atlas)
    cards, _, cases = paths_in(write(scratch, atlas))
    tag, in_card = deciding_tag(atlas, case), f'"{case["expected_strategy_id"]}"'
    words = ["x" * length for length in range(1, KEYSTROKES + 1)]

    def type_words(client, asking):
        at = find(client, cards, in_card, f'"{tag}"') + 1
        on_tag = client.at(cards, f"{client.text(cards)[:at]}|")
        keystrokes, asked = [], []
        for was, now in pairwise([tag, *words]):
            messages = [client.change_message(cards, at, at + len(was), now)]
            if asked:
                messages.insert(0, {"method": "$/cancelRequest", "params": {"id": asked[-1]}})
            if asking:
                client.last_id += 1
                asked.append(client.last_id)
                messages.append({"id": asked[-1], "method": "textDocument/hover", "params": on_tag})
            keystrokes.append(messages)

        def answers():
            return {message["id"]: message for message in client.seen if "method" not in message}

        client.seen.clear()
        began = time.perf_counter()
        for messages in keystrokes:
            for message in messages:
                client.send(message)
            time.sleep(KEYSTROKE_GAP_SECONDS)
        client.settle(cards)
        client.diagnostics(cases, bool)
        client.until(lambda: not asked or asked[-1] in answers())
        seconds = time.perf_counter() - began

        client.until(lambda: answers().keys() == set(asked))
        for number, word in zip(asked, words, strict=False):
            answer = answers()[number]
            if "error" in answer and number != asked[-1]:
                assert answer["error"]["code"] in (CANCELLED, CONTENT_MODIFIED), answer
            else:
                assert f"`{word}`" in json.dumps(answer.get("result")), answer
        client.replace(cards, f'"{words[-1]}"', f'"{tag}"')
        client.diagnostics(cases, lambda errors: not errors)
        time.sleep(REST_SECONDS)
        return seconds

    def sample(side):
        alone = type_words(clients[side], asking=False)
        return {"seconds": type_words(clients[side], asking=True), "alone": alone}

    with servers(scratch) as clients:
        figures = take_turns(sample, ROUNDS)
    target = timed_target("the edits alone", figures["alone"]["ours"], 2, 1.2)
    work = f"{KEYSTROKES} edits, each with a request that the next cancels"
    yield Row(work, figures["seconds"], target)


def among_many_atlases(scratch):
    """Times a notification by the hover that follows it, since it has no answer of its own."""
    folders = [scratch / f"atlas_{number}" for number in range(ATLASES)]
    hovers = [small_atlas(folder) for folder in folders]
    hover, cases, unrelated = hovers[0], paths_in(folders[0])[2], scratch / "package.json"
    unrelated.write_text("{}\n")

    def with_hover(client, notify):
        time.sleep(REST_SECONDS)
        return timed(lambda: (notify(), hover(client)))

    def edit(client):
        at = find(client, cases, '"case_1"', "true")
        change = client.change_message(cases, at, at + len("true"), "7")
        seconds = with_hover(client, lambda: client.send(change))
        client.diagnostics(cases, bool)
        client.send(client.change_message(cases, at, at + len("7"), "true"))
        client.diagnostics(cases, lambda errors: not errors)
        return seconds

    def save(client):
        saved = {"textDocument": {"uri": cases.as_uri()}}
        cases.write_text(client.text(cases))
        return with_hover(client, lambda: client.notify("textDocument/didSave", saved))

    def open_unrelated(client):
        seconds = with_hover(client, lambda: client.open(unrelated, wait=False))
        client.close(unrelated)
        return seconds

    def row(work, action):
        figures = take_turns(
            lambda side: {"edit": edit(clients[side]), "seconds": action(clients[side])}, ROUNDS
        )
        target = timed_target("an edit", figures["edit"]["ours"], 3, 1)
        return Row(f"{work} among {ATLASES} atlases", figures["seconds"], target)

    with servers(folders[0], root=scratch) as clients:
        for client in clients.values():
            for folder in folders:
                assert not client.diagnostics(paths_in(folder)[2])
        yield row("A save", save)
        yield row("Opening an unrelated file", open_unrelated)


def edits_of(action):
    edit = action.get("edit") or {}
    by_document = [change["edits"] for change in edit.get("documentChanges", [])]
    return [one for own in [*edit.get("changes", {}).values(), *by_document] for one in own]


def code_actions(scratch):
    """Asks what an editor asks whenever the cursor moves: for the actions of any kind."""
    atlas = stale(generate(CASES))
    cases, declared = paths_in(write(scratch, atlas))[2], atlas["cases"][0]["score"]

    def ask(client, **context):
        at = client.at(cases, f'"score": |{declared}')
        where = {"start": at["position"], "end": at["position"]}
        params = {"textDocument": at["textDocument"], "range": where}
        params["context"] = {"diagnostics": []} | context
        began = time.perf_counter()
        actions = client.request("textDocument/codeAction", params)
        return time.perf_counter() - began, actions

    def sample(side):
        client = clients[side]
        seconds, actions = ask(client)
        quick = next(action for action in actions if action["kind"] == "quickfix")
        mended = json.loads(client.edited(client.text(cases), edits_of(quick)))
        assert mended["cases"][0]["score"] == declared - 1
        client.seen.clear()
        return {
            "seconds": seconds,
            "bytes": len(json.dumps(actions, separators=(",", ":"))),
            "edits": max(len(edits_of(action)) for action in actions),
        }

    with servers(scratch) as clients:
        figures = take_turns(sample, ROUNDS_WHEN_LARGE)
        _, (refresh,) = ask(clients["ours"], only=["source.refreshStale"])
        assert len(edits_of(refresh)) >= CASES, "A whole-atlas edit is due when asked for."
    yield Row(f"Code actions without `resolveSupport`, {CASES:,} stale cases", figures["seconds"])
    yield Row("Their size", figures["bytes"], show="{:,.0f} bytes".format)
    # An action that keeps to the case at hand has no more edits than the case has fields.
    target = constant_target("the fields of one case", len(atlas["cases"][0]), figures["edits"], 1)
    yield Row("The most edits in one of them", figures["edits"], target, "{:,.0f}".format)


def main(scratch):
    groups = hover_beside_a_large_atlas, cancelled_requests, among_many_atlases, code_actions
    return report(row for group in groups for row in group(scratch / group.__name__))
