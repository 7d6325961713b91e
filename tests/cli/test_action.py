"""Runs the Action's own steps, as a runner would. pip needs its index, for the dependencies."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from tests.support import CASES, ROOT, case, problem, write_atlas
from tests.support.ledger import stating

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PYTHON = os.path.realpath(sys.executable)
# Runs code as Python 3.10 would, as far as the version goes, and can do nothing else.
OLD_PYTHON = f"""#!/bin/sh
[ "$1 $2" = "-I -c" ] || exit 99
exec '{PYTHON}' -I -c "import sys; sys.version_info = (3, 10, 12); $3"
"""
PIP = Path(find_spec("pip").origin).parent
# Stands in for what setup-python fetches. It links our pip into a venv, as unpacking one is slow.
FETCHED_PYTHON = f"""#!/bin/sh
'{PYTHON}' "$@" --without-pip &&
'{shutil.which("ln")}' -s '{PIP}' atlas-lsp/lib/python*/site-packages
"""

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the steps are in bash")


class Runner:
    """A job whose checkout is at `repo`, with files that Python must not import all around."""

    def __init__(self, folder, *, has_python):
        self.workspace, self.temp, programs = folder / "job", folder / "temp", folder / "bin"
        self.alarm = folder / "imported"
        self.outputs, self.used = {}, []
        for one in self.workspace / "repo", self.temp, programs:
            one.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", self.workspace / "repo"], check=True)
        for name in "token", "venv", "pip", "ensurepip", "atlas_lsp", "sitecustomize":
            (self.workspace / f"{name}.py").write_text(f"open({str(self.alarm)!r}, 'w')")
        for name in "git", "bash", "uname":
            (programs / name).symlink_to(shutil.which(name))
        self.fetched = folder / "fetched-python"
        for path, script in (programs / "python3", OLD_PYTHON), (self.fetched, FETCHED_PYTHON):
            path.write_text(script)
            path.chmod(0o755)
        if has_python:
            (programs / "python3.12").symlink_to(PYTHON)
        # It has no GITHUB_PATH or GITHUB_ENV, so a step that changed later ones would fail.
        self.env = {key: value for key, value in os.environ.items() if "GITHUB_" not in key} | {
            "PATH": str(programs),
            "PIP_COMPILE": "0",  # Most of what is installed is never imported here.
            "PYTHONPATH": str(self.workspace),
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(folder / "output"),
        }

    def run(self, step, **inputs):
        """Runs one step. Gives its process, or None if it is skipped or is another action."""
        values = {f"inputs.{name}": one["default"] for name, one in ACTION["inputs"].items()}
        values |= {f"inputs.{name}": value for name, value in inputs.items()} | self.outputs
        if "if" in step:
            name, unwanted = re.fullmatch(r"(\S+) != '(.*)'", step["if"]).groups()
            if values.get(name) == unwanted:
                return None
        if "uses" in step:
            assert step["with"]["update-environment"] is False
            self.used.append(step["uses"].partition("@")[0])
            self.outputs[f"steps.{step['id']}.outputs.python-path"] = str(self.fetched)
            return None
        env = {
            key: re.sub(r"\$\{\{ (\S+) \}\}", lambda found: values.get(found[1], ""), value)
            for key, value in step.get("env", {}).items()
        }
        output = Path(self.env["GITHUB_OUTPUT"])
        output.write_text("")
        result = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=600,
        )
        for name, value in re.findall(r"(.*?)=(.*)", output.read_text()):
            self.outputs[f"steps.{step['id']}.outputs.{name}"] = value
        assert not self.alarm.exists(), step["name"]
        return result


@pytest.mark.parametrize(("has_python", "has_z3"), [(True, False), (False, True)])
def test_the_action_where_python3_is_too_old_or_z3_has_no_wheel(tmp_path, has_python, has_z3):
    runner = Runner(tmp_path, has_python=has_python)
    if not has_z3:
        (tmp_path / "constraints.txt").write_text("z3-solver==0")
        runner.env["PIP_CONSTRAINT"] = str(tmp_path / "constraints.txt")
    false_claim = stating("n² + n + 41 is prime", "n ∈ ℕ, n < 41")
    write_atlas(runner.workspace / "ledger", lemma_claims=[false_claim])
    write_atlas(runner.workspace / "repo/stale", cases=[case(classifier="stale")])
    write_atlas(runner.workspace / "-warns", problems=[problem(tags=["nat", "nat", "sum"])])
    *setup, check = ACTION["runs"]["steps"]
    for step in setup:
        result = runner.run(step)
        assert result is None or result.returncode == 0, result.stderr
    (python,) = runner.temp.glob("atlas-lsp/[bS]*/python")
    assert (
        subprocess.run([python, "-Ic", "import z3"], capture_output=True).returncode == 0
    ) is has_z3
    assert ("::notice::" in result.stdout) is not has_z3
    assert runner.used == ([] if has_python else ["actions/setup-python"])

    blocked = runner.run(check, **{"path": "repo", "sarif-file": "-out.sarif"})
    assert blocked.returncode == 1 and f",file=stale/{CASES}," in blocked.stdout
    results = json.loads((runner.workspace / "-out.sarif").read_text())["runs"][0]["results"]
    (result,) = (one for one in results if one["level"] == "error")
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == f"stale/{CASES}"
    assert "refuted at n = 40" in runner.run(check, path="ledger").stdout
    for strict, status in {"false": 0, "true": 1, "True": 1, "yes": 2}.items():
        assert runner.run(check, path="-warns", strict=strict).returncode == status
