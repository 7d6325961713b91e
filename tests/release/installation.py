"""An installed atlas-lsp, and a fresh copy of the frozen inputs to use it on."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.client import Client

HERE = Path(__file__).parent
EXPECTED = HERE / "expected.json"
ENVIRONMENT = {"SOURCE_DATE_EPOCH": "86400"}
PROSE = {"message", "title", "containerName", "anti_claim", "intended_use"}
PROSE |= {"reason", "reasons", "cause", "caveats", "warnings"}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


class Installation:
    """`codes` are the release's finding codes, or None while the release itself is recorded."""

    def __init__(self, programs, folder, codes=None):
        self.programs, self.folder, self.codes = programs, folder, codes
        (folder / ".git").mkdir()  # Paths in reports start here, wherever the folder is.
        for name, text in read_json(HERE / "inputs.json").items():
            self.write(name, text)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def texts(self, name):
        return {
            path.name: path.read_bytes().decode() for path in sorted((self.folder / name).iterdir())
        }

    def start(self, program, *words, cwd=".", input=""):
        # A commit hook's variables would point git at the project's own repository.
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT")}
        return subprocess.run(
            [program, *words],
            cwd=self.folder / cwd,
            env=env | ENVIRONMENT,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def run(self, line, cwd=".", input=""):
        result = self.start(self.programs / "atlas-lsp", *line.split(), cwd=cwd, input=input)
        assert "Traceback" not in result.stderr and "a bug in" not in result.stderr, result.stderr
        return result

    def exits(self, *lines):
        return {line: self.run(line).returncode for line in lines}

    def json(self, line):
        result = self.run(line)
        return {"exit": result.returncode, "json": self.lasting(json.loads(result.stdout))}

    def client(self, *words):
        return Client([self.programs / "atlas-lsp", *words])

    @contextmanager
    def server(self, *words):
        client = self.client(*words)
        try:
            yield client
        finally:
            client.stop()

    def is_released(self, code):
        return self.codes is None or code in self.codes

    def lasting(self, value, is_prose=False):
        """What is promised of some JSON: no wording, no finding of a later rule, no own path."""
        if isinstance(value, dict):
            return {
                self.lasting(key): self.lasting(item, is_prose or key in PROSE)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.lasting(item, is_prose) for item in value if not self._is_later(item)]
        if isinstance(value, str):
            return "…" if is_prose and value else value.replace(self.folder.as_uri(), "")
        return value

    def _is_later(self, item):
        is_finding = isinstance(item, dict) and {"code", "severity"} <= item.keys()
        return is_finding and not self.is_released(item["code"])
