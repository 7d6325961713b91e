"""Files as people save them, and files that try the limits."""

import json
import os
import resource

import pytest

import atlas_lsp
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    TOKEN,
    atlas_texts,
    case,
    cli,
    findings,
    installed,
    summary,
)

CLEAN = atlas_texts(cases=[case("é😀", score=1, pre_oracle=True), case("d")])[CASES]
CLEAN = CLEAN.replace("\\u00e9\\ud83d\\ude00", "é😀")
SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "tabs": CLEAN.replace("  ", "\t").encode(),
    "minified": json.dumps(json.loads(CLEAN), separators=(",", ":"), ensure_ascii=False).encode(),
    "escapes": json.dumps(json.loads(CLEAN)).replace("score", "\\u0073core").encode(),
    "key order": json.dumps(json.loads(CLEAN, object_pairs_hook=lambda p: dict(p[::-1]))).encode(),
    "no final newline": CLEAN.rstrip().encode(),
}
CONFLICT = '<<<<<<< ours\n"score": 1,\n=======\n"score": 2,\n>>>>>>> theirs\n'
CAUSES = {
    "comment": (CLEAN.replace("true", "true // yes"), 7),
    "Trailing comma": (CLEAN.replace("true", "true,"), 7),
    "Missing comma": (CLEAN.replace("},", "}"), 8),
    "Single quotes": (CLEAN.replace('"', "'"), 2),
    "Curly quotes": (CLEAN.replace('"d"', "“d”"), 10),
    "Python literal": (CLEAN.replace("true", "True"), 7),
    "NaN": (CLEAN.replace(": 1", ": NaN"), 6),
    "Merge conflict": (CLEAN.replace('      "score": 1,\n', CONFLICT), 6),
    "NUL": (CLEAN.replace('"d"', '"d\0"'), 10),
    "empty": ("", 1),
    "not a list": (json.dumps(json.loads(CLEAN)["cases"]), 1),
    '"Cases"': (CLEAN.replace("cases", "Cases"), 2),
    "ends before": (CLEAN[: CLEAN.rindex("]")], 12),
    "limit of 4,300 digits": (CLEAN.replace(": 1", ": " + "9" * 5000), 6),
    "UTF-8 is expected": (CLEAN.replace("😀", "").encode("latin-1"), 4),
    "UTF-16 with no": (CLEAN.encode("utf-16-le"), 1),
}


def test_each_harmless_variant_gives_the_same_findings(atlas, serve):
    (expected,) = findings(atlas(cases=CLEAN))
    client = serve()
    for name, data in SAME.items():
        path = atlas(cases=data) / CASES
        (found,) = json.loads(cli("--check", path, "--format", "json").stdout)["findings"][:1]
        assert (found["pointer"], found["message"]) == (expected.pointer, expected.message), name
        text = data.decode("utf-16" if name.startswith("UTF-16") else "utf-8")
        client.open(path, text)
        (shown,) = client.diagnostics(path)
        assert (shown["message"], client.covered(path, shown["range"])) == (expected.message, "1")


def test_each_harmful_variant_names_its_cause_and_place(atlas, serve):
    client = serve(atlas())
    for cause, (content, line) in CAUSES.items():
        path = atlas(cases=content) / CASES
        (found,) = [one for one in findings(path) if "STALE" not in one.code]
        assert cause in found.message and found.range.start.line == line, cause
        assert cli("--check", path).returncode == 1
        if isinstance(content, str):
            client.open(path)
            client.diagnostics(
                path, lambda all_, m=found.message: m in [d["message"] for d in all_]
            )
            client.close(path)
        else:
            client.changed_on_disk(path)
            client.diagnostics(
                path, lambda all_, m=found.message: m in [d["message"] for d in all_]
            )


@pytest.mark.parametrize("content", ["", "[]", '{"Cases": []}'])
def test_what_has_no_list_is_never_scored_as_empty(atlas, content):
    with pytest.raises(atlas_lsp.AtlasError, match="cannot be scored"):
        atlas_lsp.score(atlas(cases=content))


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (os.mkdir, "a folder"),
        (os.mkfifo, "a pipe"),
        (lambda path: os.symlink(path, path), "symbolic links"),
        (lambda path: os.symlink("gone", path), "a link to nothing"),
    ],
)
def test_something_else_in_a_files_place(atlas, make, says):
    path = atlas() / PROBLEMS
    path.unlink()
    make(path)
    (found,) = findings(path.parent)
    assert found.code == "ATLAS_FILE_UNREADABLE" and says in found.message


def test_a_file_that_vanishes_while_it_is_read_is_missing(atlas, monkeypatch):
    folder, real_open = atlas(), os.open

    def vanish(path, flags):
        if path.endswith(CARDS):
            os.remove(path)
        return real_open(path, flags)

    monkeypatch.setattr(os, "open", vanish)
    assert summary(folder) == [("FILE_MISSING", "")]


def two_gibibytes():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def test_a_huge_file_is_refused_unread(atlas):
    folder = atlas()
    os.truncate(folder / CASES, 8 << 30)
    shown = installed("--check", folder, preexec_fn=two_gibibytes).stdout
    assert "ATLAS_LIMIT_EXCEEDED" in shown and "256 MiB" in shown


@pytest.mark.parametrize("head", ["", '{"cases": [', '{"cases": [{"case_id": "c", "x": '])
@pytest.mark.parametrize("opening", ["[", '{"case_id":[', '{"a":'])
def test_a_million_brackets_are_refused(atlas, head, opening):
    shown = installed(
        "--check", atlas(cases=head + opening * 10**6), preexec_fn=two_gibibytes
    ).stdout
    assert "ATLAS_LIMIT_EXCEEDED" in shown and "100 levels" in shown


@pytest.mark.parametrize("head", ["", '{"cases": [{"case_id": "c", "x": '])
@pytest.mark.parametrize("levels", [95, 200, 100_000])
def test_a_secret_is_withheld_however_deep_it_lies(atlas, head, levels):
    secret = f'{{"oracle_label": ["HUSH", "{TOKEN}", "HUSH"'
    shown = cli("--check", atlas(cases=head + "[" * levels + secret + "[" * 100_000)).stdout
    assert "PRIVATE_STATE_LEAK" in shown and "HUSH" not in shown


@pytest.mark.parametrize(("levels", "codes"), [(100, []), (101, ["LIMIT_EXCEEDED"])])
def test_the_depth_limit_is_exact(atlas, levels, codes):
    def nested(depth):
        return json.loads("[" * depth + "]" * depth)

    for content in [case(x=nested(levels - 3))], {"cases": [], "x": nested(levels - 1)}:
        assert [code for code, _ in summary(atlas(cases=content))] == codes


def test_odd_characters_are_valid_and_shown_escaped(atlas):
    odd = "\ud800\x1b[31m\u202e"
    assert summary(atlas(cases=[case(odd, **{odd: 1e308})])) == []
    folder = atlas(cases=[case(odd, classifier=odd)])
    for shown in cli("--check", folder).stdout, cli("score", folder).stdout:
        assert "\\ud800\\u001b[31m\\u202e" in shown and "\x1b" not in shown
