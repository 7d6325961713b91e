"""How the metrics report reads, as text and as a page."""

import html
import re

import pytest

from atlas_lsp.companions.metrics.wording import number
from tests.support import FIXTURES, cli
from tests.support.logs import write, write_variant
from tests.support.one_thread import quick_workers  # noqa: F401

either_form = pytest.mark.parametrize("form", ["text", "html"])


def words_of(form, *words):
    output = cli("metrics", *words, "--format", form).stdout
    if form == "html":
        output = html.unescape(re.sub("<[^>]*>", "\n", output.partition("</header>")[2]))
    return [line.strip() for line in output.splitlines() if line.strip()]


@either_form
def test_it_opens_with_its_answer_and_explains_each_term_at_once(form):
    lines = words_of(form, FIXTURES / "search-run", "--atlas", FIXTURES / "clean")
    assert (
        lines[0]
        == "The first move matched in 2 of 3 cases (67%), as many as with the best single card."
    )
    for term, result, meaning in [
        (r"\bmatch", "2 of 3", "A match is"),
        ("wild.type", "3 of 3 theorems", "The wild type is"),
        (r"\bK\b", "1.5 times the attempts", "K is log"),
    ]:
        first = next(at for at, line in enumerate(lines) if re.search(term, line))
        assert result in lines[first] and lines[first + 1].startswith(meaning)
    assert not re.search(r"\b(null|None|true|false)\b|\.\d{3}", "\n".join(lines))


@either_form
def test_each_provider_has_an_answer_though_its_logs_are_sparse(tmp_path, form):
    for provider in "ab":
        write_variant(tmp_path / f"provider={provider}/t", "wild_type", "AB", "simp")
    sampling = {"top_p": None, "heat": 0.699999988, "floor": 0.001, "stop": [[], False]}
    write(tmp_path / "provider=a/run_config.json", {"sampling": sampling})
    said = "\n".join(words_of(form, tmp_path))
    assert re.findall("(?m)^(.): The logs give no K", said) == ["a", "b"]
    assert said.count("K is log") == said.count("The wild type is") == 1
    assert "top_p: not set, heat: 0.7, floor: 0.001, stop: (none, no)" in said
    assert "null" not in said


def test_figures_are_rounded():
    figures = [0.176091, -0.001, 100, 2.5, None]
    assert list(map(number, figures)) == ["0.18", "0", "100", "2.5", "n/a"]
