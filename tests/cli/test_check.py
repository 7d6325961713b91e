import json
import os
import pty
import signal
import subprocess
import sys
from dataclasses import asdict

import pytest

import atlas_lsp
from tests.support import COMMAND, FIXTURES, ROOT, case, cli, short, summary
from tests.support.bundle import write_bundle


def test_the_broken_fixture_shows_the_four_faults():
    assert summary(FIXTURES / "broken") == [
        ("DECLARED_SCORE_STALE", "/cases/0/score"),
        ("DECLARED_SELECTION_LABEL_ONLY_FORBIDDEN", "/cases/1/selected_strategy_id"),
        ("PROOF_BODY_FORBIDDEN", "/problems/2/ground_truth_proof"),
        ("RICH_CARD_FIELDS_REQUIRED", "/strategies/2"),
    ]


@pytest.mark.parametrize(("name", "status"), [("clean", 0), ("broken", 1)])
def test_the_server_the_command_and_the_library_agree(serve, name, status):
    folder = FIXTURES / name
    result = cli("--check", folder, "--format", "json")
    library = json.loads(json.dumps(asdict(atlas_lsp.check(folder))))
    assert (result.returncode, json.loads(result.stdout)) == (status, {"version": 1} | library)
    client = serve(folder, "utf-32")
    for path in folder.glob("*.json"):
        expected = [
            (f["code"], f["message"], *(n - 1 for end in f["range"].values() for n in end.values()))
            for f in library["findings"]
            if f["path"].endswith(path.name)
        ]
        published = [
            (d["code"], d["message"], *(n for end in d["range"].values() for n in end.values()))
            for d in client.diagnostics(path, severity=None)
        ]
        assert sorted(published) == sorted(expected)


def test_text_has_a_frame_and_a_summary(atlas):
    folder = atlas(cases='{"cases": [\n\t{"case_id": "和", "problem_id": "p", "score": 12}]}')
    lines = cli("--check", cwd=folder).stdout.splitlines()
    assert lines[1:4] == [
        " --> hypothesis_cases.json:2:47",
        '2 |   {"case_id": "和", "problem_id": "p", "score": 12}]}',
        "  |                                                 ^^",
    ]
    assert lines[-1] == "blocked: 1 error, 0 warnings, 1 hint in 1 atlas with 1 case (0 misses)"


def test_concise_is_one_line_a_finding(atlas):
    line, _ = cli(
        "--check", "--format", "concise", cwd=atlas(cases=[case(score=1)])
    ).stdout.splitlines()
    place, code, _ = line.split(" ", 2)
    assert (place, short(code)) == ("hypothesis_cases.json:6:16:", "DECLARED_SCORE_STALE")


def on_a_terminal(*words, **env):
    reader, terminal = pty.openpty()
    environment = {"TERM": "xterm"} | env
    subprocess.run([COMMAND, *words], stdin=terminal, stdout=terminal, env=environment, timeout=60)
    return os.read(reader, 4096).decode()


def test_a_terminal_gets_colour_and_help():
    clean = str(FIXTURES / "clean")
    assert "\x1b[" in on_a_terminal("--check", clean)
    assert "\x1b[" not in on_a_terminal("--check", clean, NO_COLOR="1")
    assert "usage:" in on_a_terminal()


def test_a_long_check_shows_progress_on_a_terminal():
    slow = (
        "import time, atlas_lsp.workspace.load as load, atlas_lsp.cli.console as console\n"
        "console.PATIENCE_SECONDS, quick = 0, load.examine\n"
        "load.examine = lambda *given: time.sleep(0.5) or quick(*given)\n"
        "from atlas_lsp.cli.main import main; main()"
    )
    reader, terminal = pty.openpty()
    command = [sys.executable, "-c", slow, "--check", "--format", "json", FIXTURES / "clean"]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, timeout=60)
    assert json.loads(result.stdout)["status"] == "pass"
    assert "Checking 1/1" in os.read(reader, 4096).decode()


def test_check_loads_nothing_heavy(tmp_path):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "atlas_lsp",
        "--check",
        write_bundle(tmp_path),
    ]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "atlas_lsp.analysis.analyse" in loaded
    assert not {"pygls", "lsprotocol", "jsonschema", "networkx", "scipy", "numpy"} & set(loaded)


def test_a_closed_pipe_and_an_interrupt_end_quietly(atlas):
    folder = atlas(cases=[case(f"c{i}", score=1) for i in range(3000)])
    for interrupt, status in (False, 141), (True, 130):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A shell's background job, which this test run may be, ignores interrupts.
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen([COMMAND, "--check", folder, "--format", "json"], **pipes) as process:
            process.stdout.read(1)
            process.send_signal(signal.SIGINT) if interrupt else process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", status)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--check", FIXTURES, "--output", "/absent/strategy_atlas.json"], "nothing was written"),
        (["scor"], "did you mean score?"),
        (["--format", "json"], "needs --check"),
        (["score", FIXTURES / "clean", "--case", "open_sqrt_tow"], 'did you mean "open_sqrt_two"'),
        (["score", FIXTURES], "name one of them"),
        (["rule", "ATLAS_SINTAX"], "did you mean ATLAS_SYNTAX?"),
    ],
)
def test_a_wrong_call_says_what_to_do(words, says):
    result = cli(*words)
    assert result.returncode == 2 and says in result.stderr


def test_score_reports_and_exits_zero_on_a_blocked_atlas(atlas):
    folder = atlas(cases=[case(score=1), case("lost", "q")])
    result = cli("score", folder, "--format", "json")
    report = json.loads(result.stdout)
    assert (result.returncode, [one["score"] for one in report["scored_cases"]]) == (0, [9])
    assert report["unscored_cases"] == [{"case_id": "lost", "reason": 'there is no problem "q"'}]
    assert "min(1, 2) = 9" in cli("score", folder, "--case", "c").stdout


def test_the_rules_page_is_current():
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert cli("rule", "--format", "markdown").stdout == page, "run `make docs`"
    assert "Cure:" in cli("rule", "syntax").stdout
    assert cli("--version").stdout == f"atlas-lsp {atlas_lsp.__version__}\n"
