"""`metrics` keeps to its time for each distance, and leaves no process behind."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor
from contextlib import closing
from pathlib import Path

import pytest

import atlas_lsp
from atlas_lsp.companions.metrics import workers
from tests.support import COMMAND, FIXTURES, TOKEN, installed
from tests.support.logs import write, write_variant

HANG_SECONDS = 30
PARENTS = {
    "wide": lambda _node: [0],
    "deep": lambda node: [node - 1],
    "dense": range,
    "unconnected": lambda _node: [],
}
SIZES = {"wide": 40_000, "deep": 20_000, "unconnected": 20_000, "dense": 70}
UNGUARDED_SCRIPT = """
import os, signal, sys
import atlas_lsp

def state():
    return [signal.getsignal(one) for one in signal.valid_signals()], dict(os.environ)

before = state()
print("started")
print(len(atlas_lsp.metrics(sys.argv[1]).theorems), state() == before)
assert not {"networkx", "numpy"} & sys.modules.keys()
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def write_graph(folder, name, shape, size):
    """Writes a variant whose labels are random, and the same for the same name."""
    chance = random.Random(name)
    nodes = [{"id": node, "goal_sig": str(chance.randrange(size))} for node in range(size)]
    edges = [
        {"source": parent, "target": node, "tactic": chance.choice(["simp", "ring", "rw"])}
        for node in range(1, size)
        for parent in PARENTS[shape](node)
    ]
    write(folder / f"{name}_graph.json", {"nodes": nodes, "edges": edges})


@pytest.fixture(scope="module")
def distances(tmp_path_factory):
    """The distances of one run, by theorem. It has one for each shape, and one with copies."""
    run = tmp_path_factory.mktemp("run")
    for name in "a", "b":
        for shape, size in SIZES.items():
            write_graph(run / shape, name, shape, size)
        write_graph(run / "copies", name, "deep", 200)
        for copy in range(40):
            shutil.copy(run / f"copies/{name}_graph.json", run / f"copies/{name}{copy}_graph.json")
    result = installed("metrics", run, "--ged-seconds", 0.5, "--format", "json")
    return {one["name"]: one["distances"] for one in json.loads(result.stdout)["theorems"]}


@pytest.mark.parametrize("shape", SIZES)
def test_no_shape_of_graph_hangs(distances, shape):
    """At these sizes, a step that compares each edge with each would outlast the hang guard."""
    (pair,) = distances[shape]
    assert 0 < pair["lower"] <= pair["upper"]


def test_variants_with_one_graph_share_their_distances(distances):
    bounds = {}
    for pair in distances["copies"]:
        bounds.setdefault(pair["a"][0] + pair["b"][0], set()).add((pair["lower"], pair["upper"]))
    assert bounds["aa"] == bounds["bb"] == {(0, 0)}
    ((lower, upper),) = bounds["ab"]
    assert 0 < lower <= upper


def living(session):
    """The ids of a session's processes."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(fields[3]) == session and fields[0] != "Z":
            found.append(int(path.parent.name))
    return found


def wait_for(condition):
    give_up = time.monotonic() + HANG_SECONDS
    while not (found := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.05)
    return found


@pytest.fixture
def busy(tmp_path):
    """Starts a long measurement, and gives its process and the id of a worker that is solving."""
    started = []

    def start():
        for name in "a", "b", "c":
            write_graph(tmp_path / "t", name, "deep", 300)
        command = [COMMAND, "metrics", tmp_path, "--ged-seconds", "600"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True)
        started.append(process)

        def solving():
            # A worker first loads NumPy when it takes up a pair, which then lasts ten minutes.
            pids = set(living(process.pid)) - {process.pid}
            return [pid for pid in pids if b"numpy" in Path(f"/proc/{pid}/maps").read_bytes()]

        return process, wait_for(solving)[0]

    yield start
    for process in started:
        for pid in living(process.pid):
            os.kill(pid, signal.SIGKILL)
        process.communicate()


@on_linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL", "SIGINT"])
def test_the_workers_end_with_the_command(busy, name):
    process, _ = busy()
    process.send_signal(signal.Signals[name])
    _, errors = process.communicate(timeout=HANG_SECONDS)
    assert process.returncode != 0 and b"Traceback" not in errors
    assert wait_for(lambda: not living(process.pid))


@on_linux
def test_a_worker_that_is_killed_is_a_clear_error(busy):
    process, worker = busy()
    os.kill(worker, signal.SIGKILL)
    _, errors = process.communicate(timeout=HANG_SECONDS)
    assert process.returncode == 2 and b"a worker process was killed" in errors
    assert wait_for(lambda: not living(process.pid))


def test_the_death_of_one_worker_ends_the_tasks_of_the_others(monkeypatch):
    monkeypatch.setattr(workers, "CORES", 2)
    with closing(workers.WorkerPool()) as pool:
        long_task = pool.submit(time.sleep, 600)
        pool.submit(os._exit, 1)
        assert isinstance(long_task.exception(HANG_SECONDS), BrokenExecutor)


def test_a_script_needs_no_guard_and_nothing_is_imported_from_the_working_folder(tmp_path):
    for name in "pickle", "token", "signal":
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    script = tmp_path / "bin/script.py"
    script.parent.mkdir()
    script.write_text(UNGUARDED_SCRIPT)
    words = [sys.executable, script, FIXTURES / "search-run"]
    result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (result.stdout, result.stderr) == ("started\n4 True\n", "")
    assert not (tmp_path / "ran").exists()


def test_each_call_reads_the_logs_afresh_and_masks_tokens(tmp_path):
    write_variant(tmp_path / "t", "wild_type", "AB", f"exact {TOKEN}")
    write(tmp_path / "run_config.json", {"sampling": {"stop": [TOKEN]}})
    write(tmp_path / "goal_cache.json", {})
    result = atlas_lsp.metrics(tmp_path)
    assert result.theorems and not result.errors and TOKEN not in repr(result)
    write(tmp_path / "goal_cache.json", [])
    (tmp_path / "run_config.json").write_text(f'{{"sampling": {"[" * 600}{"]" * 600}}}')
    assert [error.cause for error in atlas_lsp.metrics(tmp_path).errors] == [
        "a setting is nested more than 100 levels deep",
        "it is not a JSON object",
    ]
