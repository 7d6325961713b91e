"""Reads the rows of JSON Lines, a JSON list, CSV or TSV, and finds their columns."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.splits.held_out import USUAL_SPLITS, is_test
from atlas_lsp.importing.sources import Skipped, Text
from atlas_lsp.text.display import listing, printable, quote, series, shorten
from atlas_lsp.text.file import MAX_BYTES
from atlas_lsp.text.record import SPACE, skip_value
from atlas_lsp.text.values import Json

ID_KEYS = ("problem_id", "name", "id")
# For a field that we read, the column that has it. `--column FIELD=COLUMN` gives these.
Columns = Mapping[str, str]
STATEMENT_FIELDS = ("formal_statement", *ID_KEYS, "split")
PROOF_FIELDS = ("formal_proof", "formal_statement", *ID_KEYS, "success")

_NEXT_ROW = re.compile(r"[\r\n](?=\{)|\Z")
_LIKE_A_COLUMN = re.compile(r"[\w .-]{1,40}")
_MOST_TITLE_ROWS = 20


class Row(NamedTuple):
    """A row, with its keys in lower case too. `place` is its file and line."""

    fields: Json
    place: str

    def text(self, *keys: str) -> str:
        """The first of these fields that is a text or a whole number and is not blank, or ""."""
        values = map(self.fields.get, keys)
        return next((str(v) for v in values if type(v) in (str, int) and str(v).strip()), "")


def require_known(columns: Columns | None, fields: Sequence[str]) -> Columns:
    """The columns that a user mapped. Raises `AtlasError` if one is for an unknown field."""
    if not isinstance(columns or {}, Mapping) or not all((columns or {}).values()):
        raise AtlasError('column must map fields to column names, as in {"problem_id": "name"}')
    for field in columns or ():
        if field not in fields:
            raise AtlasError(
                f"no column can stand for {quote(field)}: the fields are {series(list(fields))}"
            )
    return columns or {}


class UnknownColumns(Skipped):
    """A whole file, none of whose rows has the column that is needed."""


# A row or what stands in its place, with the line on which it starts, counting from 0.
Numbered = tuple[int, Row | Skipped]


def rows_in(source: Text, wanted: Sequence[str], columns: Columns) -> Iterator[Numbered]:
    """The rows of a file, or else `UnknownColumns` if none has a `wanted` field.

    The first of `wanted` is the field that the user is told to map.
    """
    sought = {columns.get(field, field).lower() for field in wanted}
    read = _json_rows(source, sought) if source.format == "json" else _table_rows(source, sought)
    needed = {column.lower() for column in columns.values()}
    # Rows wait until the columns are known to be there, so that a wrong file draws one message.
    waiting: list[Numbered] = []
    seen: dict[str, str] = {}
    is_known = False
    for line, row in read:
        if isinstance(row, Row):
            if not is_known:
                seen |= {key.strip().lower(): key for key in row.fields}
                is_known = needed <= seen.keys() and not sought.isdisjoint(seen)
            row = Row(_with_columns(row.fields, columns), row.place)
        waiting.append((line, row))
        if is_known:
            yield from waiting
            waiting.clear()
    if is_known or not seen:
        yield from waiting
        return
    absent = next((name for name in columns.values() if name.lower() not in seen), wanted[0])
    cause = (
        f"it has no {printable(shorten(absent))} column. {columns_in_words(seen.values())} Say "
        f"which to read with --column {wanted[0]}=COLUMN and --column problem_id=COLUMN"
    )
    yield 0, UnknownColumns(source.shown, cause)


def columns_in_words(keys: Iterable[str]) -> str:
    """A sentence that names a table's columns."""
    # The first row of a table with no header could be anything, a proof too.
    names = [quote(key) for key in keys if _LIKE_A_COLUMN.fullmatch(key)]
    return f"Its columns are {listing(names, 30)}." if names else "It has no header row."


def _with_columns(fields: Json, columns: Columns) -> Json:
    plain = {key.strip().lower(): value for key, value in fields.items()} | fields
    mapped = {field: plain.get(name, plain.get(name.lower())) for field, name in columns.items()}
    # Whichever of the id's keys is mapped, it wins over the others.
    ids = [mapped[key] for key in ID_KEYS if key in mapped]
    return plain | mapped | ({"origin_problem_id": None, "problem_id": ids[0]} if ids else {})


def _table_rows(source: Text, sought: set[str]) -> Iterator[Numbered]:
    """The rows of CSV or TSV, from the header on. A spreadsheet may put a title above that."""
    csv.field_size_limit(MAX_BYTES)  # Its default is less than a long proof.
    lines = list(islice(io.StringIO(source.text, newline=""), _MOST_TITLE_ROWS))
    names = [{name.strip(' "\r\n').lower() for name in re.split("[,;\t]", one)} for one in lines]
    filled = [number for number, line in enumerate(lines) if line.strip()] or [0]
    above = next((number for number in filled if lines and names[number] & sought), filled[0])
    delimiters = "\t" if source.format == "tsv" else ",;\t"
    delimiter = max(delimiters, key="".join(lines[above : above + 1]).count)
    rest = islice(io.StringIO(source.text, newline=""), above, None)
    reader = csv.reader(rest, delimiter=delimiter, strict=True)
    header: list[str] = []
    while True:
        line = above + reader.line_num
        place = f"{source.shown}:{line + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield line, Skipped(place, f"this row is not {source.format.upper()} ({error})")
            continue
        if not header:
            header = cells
        elif any(cells[len(header) :]):
            why = "this row has more cells than the header: put quotes round a cell that has "
            yield line, Skipped(place, why + ("a tab" if delimiter == "\t" else f"a {delimiter}"))
        elif any(map(str.strip, cells)):
            yield line, Row(dict(zip(header, chain(cells, repeat("")), strict=False)), place)


def _json_rows(source: Text, sought: set[str]) -> Iterator[Numbered]:
    is_list = source.text.lstrip().startswith("[")
    for offset, value in _items(source.text) if is_list else _values(source.text):
        line, place = source.line_of(offset), source.place(offset)
        if isinstance(value, Exception):
            why = getattr(value, "msg", "It nests too deeply, or has a huge number")
            why = why.removesuffix(" at").removesuffix(" starting")
            yield line, Skipped(place, f"this is not JSON ({why})")
        elif not isinstance(value, dict):
            yield line, Skipped(place, "this row is not a JSON object")
        elif not is_list and (inner := _wrapped_rows(value, sought)):
            yield from ((line, Row(row, f"{place} (row {n:,})")) for n, row in enumerate(inner, 1))
        else:
            yield line, Row(value, place)


def _wrapped_rows(value: Json, sought: set[str]) -> list[Json]:
    """The rows of an object such as `{"results": […]}` or `{"test": […]}`, unless it is a row."""
    if any(key.lower() in sought or key in ID_KEYS for key in value):
        return []
    rows: list[Json] = []
    for key, items in value.items():
        if isinstance(items, list) and all(isinstance(item, dict) for item in items):
            is_split = key.lower() in USUAL_SPLITS or is_test(key)
            rows += ({"split": key} | item for item in items) if is_split else items
    return rows


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its offset, whether it takes one line or many.

    One that is not JSON is the exception that says why. The next line to open with `{` goes on.
    """
    start = 0
    for boundary in _NEXT_ROW.finditer(text):
        piece, at = text[start : boundary.start()], 0
        while (at := _after_space(piece, at)) < len(piece):
            try:
                value, end = _DECODER.raw_decode(piece, at)
            except (ValueError, RecursionError) as error:
                yield start + at, error
                break
            yield start + at, value
            at = end
        start = boundary.end()


_DECODER = json.JSONDecoder()


def _items(text: str) -> Iterator[tuple[int, Any]]:
    """The items of a JSON list. It is all or nothing, since a fault hides where the next starts."""
    try:
        json.loads(text, object_pairs_hook=lambda _: None)
    except (ValueError, RecursionError) as error:
        yield getattr(error, "pos", 0), error
        return
    at = text.index("[")
    while text[at] != "]":
        start = _after_space(text, at + 1)
        if text[start] == "]":
            return
        row, end = skip_value(text, start)
        yield start, row
        at = _after_space(text, end)


def _after_space(text: str, at: int) -> int:
    return found.end() if (found := SPACE.match(text, at)) else at
