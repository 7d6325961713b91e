import json

from hypothesis import given
from hypothesis import strategies as st

from atlas_lsp.atlas.files import CASES
from atlas_lsp.evidence.leaks.policy import WITHHELD_KEYS
from atlas_lsp.text import lines as lines_module
from atlas_lsp.text import reader
from atlas_lsp.text.document import Document
from atlas_lsp.text.lines import Lines
from atlas_lsp.text.tree import parse
from tests.support.client import CODECS, position

WORDS = st.text(st.sampled_from('ab:,"\\{]/é😀\u2028\0\ud800'), max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
STYLES = st.fixed_dictionaries(
    {
        "indent": st.sampled_from([None, 2, "\t"]),
        "separators": st.sampled_from([(",", ":"), (", ", ": "), (" ,", " : ")]),
        "ensure_ascii": st.booleans(),
    }
)


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[step], (*path, step))


@given(VALUES, st.lists(VALUES, max_size=4), VALUES, STYLES)
def test_each_range_decodes_to_its_value(before, records, after, style):
    text = json.dumps({"before": before, "cases": records, "after": after}, **style)
    whole = json.loads(text)
    root, fault = parse(text, whole=True)
    assert (root.value, fault) == (whole, None)
    document = Document(text, CASES, WITHHELD_KEYS)
    assert document.faults() == []
    assert [record.value for record in document.records] == whole["cases"]
    for path, value in places(whole):
        inside = path[:1] == ("cases",) and len(path) > 1
        record, rest = (
            (document.records[path[1]], path[2:]) if inside else (document.envelope, path)
        )
        start, end = document.absolute(record, record.span(rest))
        assert json.loads(text[start:end]) == value


@given(st.lists(VALUES, max_size=3), st.data())
def test_a_text_has_a_fault_exactly_when_json_rejects_it(records, data):
    text = json.dumps({"cases": records, "after": 1})
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 2))
    text = text[:start] + data.draw(st.text('{}[]",:x1 \\/', max_size=2)) + text[end:]
    try:
        json.loads(text)
    except ValueError:
        assert Document(text, CASES, WITHHELD_KEYS).faults()
    else:
        assert not Document(text, CASES, WITHHELD_KEYS).faults()


TEXTS = st.text("a\n\ré😀\u2028\x85\f", max_size=40)


@given(
    TEXTS, st.sampled_from(list(CODECS)), st.lists(st.tuples(st.integers(0, 40), TEXTS), max_size=3)
)
def test_positions_round_trip_through_edits(monkeypatch, text, encoding, edits):
    monkeypatch.setattr(lines_module, "_STRIDE", 3)
    lines = Lines(text, encoding)
    for at, new in [(0, ""), *edits]:
        start, end = min(at, len(text)), min(at + 2, len(text))
        lines, text = lines.edited(start, end, new), text[:start] + new + text[end:]
        for offset in range(len(text), -1, -1):
            if text[max(0, offset - 1) : offset + 1] != "\r\n" or not offset:
                expected = tuple(position(text, offset, encoding).values())
                assert lines.position(offset) == expected
                assert lines.offset(*expected) == offset


def test_a_position_past_the_end_is_the_end():
    lines = Lines("é😀\r\nb", "utf-16")
    assert [lines.offset(0, 99), lines.offset(1, 99), lines.offset(9, 0)] == [2, 5, 5]
    assert Lines("").offset(3, 3) == 0


@given(st.lists(st.tuples(st.sampled_from(["k", "j"]), VALUES), max_size=8), st.data())
def test_reading_in_runs_equals_reading_singly(monkeypatch, members, data):
    nested = [{key: value, "in": [{"k": 1}] * (value is None)} for key, value in members]
    text = json.dumps({"cases": nested, "after": [{"k": 1}, {"k": 2}]})
    at = data.draw(st.integers(0, len(text)))
    text = text[:at] + data.draw(st.sampled_from(["", "", "]", ", 1", '"k": 0, '])) + text[at:]
    readings = []
    for singly in 0, len(text):
        monkeypatch.setattr(reader, "BATCH_AFTER", singly)
        monkeypatch.setattr(reader, "BATCH_CHARS", 150)
        records = Document(text, CASES, WITHHELD_KEYS).records
        readings.append([(r.text, r.value, r.fault, r.repeats_key, r.objects) for r in records])
    assert readings[0] == readings[1]
