import pytest

from tests.support import cli


@pytest.fixture
def run(tmp_path):
    """Writes sources, and imports them into `atlas`."""

    def importing(sources, *flags, named=None):
        for name, text in sources.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        tops = named or sorted({name.split("/")[0] for name in sources})
        done = cli("import", *tops, "--into", "atlas", *flags, cwd=tmp_path)
        assert "heron" not in done.stdout + done.stderr
        return done

    return importing
