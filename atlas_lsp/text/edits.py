"""Changes to JSON that touch only their own bytes and follow the layout around them."""

import json
from collections.abc import Iterable
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from atlas_lsp.text.lines import LINE_BREAK
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Node, Path, Span


class Edit(NamedTuple):
    """Puts `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Replace(NamedTuple):
    """Puts `value` in place of the value at `path`."""

    path: Path
    value: Any


class RenameKey(NamedTuple):
    """Gives the member at `path` another key, and leaves its value alone."""

    path: Path
    name: str


class Assign(NamedTuple):
    """Gives the object at `path` these members, replacing those that it has."""

    path: Path
    members: dict[str, Any]


class Append(NamedTuple):
    """Adds items to the end of the list at `path`."""

    path: Path
    items: list[Any]


class Remove(NamedTuple):
    """Takes members or items out of the container at `path`."""

    path: Path
    steps: frozenset[str | int]


class Kept(NamedTuple):
    """An existing item of a list, by its index, kept as written except for `members`."""

    place: int
    members: dict[str, Any]


class Arrange(NamedTuple):
    """Makes the list at `path` hold these items, each of which is `Kept` or else a new value."""

    path: Path
    items: list[Any]


class Rewrite(NamedTuple):
    """Puts JSON text in place of a stretch of a record's, such as a stray comma."""

    span: Span
    text: str


Change = Replace | RenameKey | Assign | Append | Remove | Arrange | Rewrite


def to_json(value: Any, indent: str | None = None) -> str:
    """A value as JSON text for a user's file. Non-ASCII stays as it is, but for surrogates."""
    if indent is not None:
        return escaping_surrogates(json.dumps(value, ensure_ascii=False, indent=indent))
    return escaping_surrogates(on_one_line(value))


def on_one_line(value: Any) -> str:
    """A value as JSON text on one line, with lone surrogates left as they are.

    Strings, and containers of them, are written directly, since an encoder is slow to set up.
    """
    if type(value) is str:
        return encode_basestring(value)
    try:
        if type(value) is list:
            return f"[{', '.join(map(encode_basestring, value))}]"
        if type(value) is dict:
            members = [f"{encode_basestring(k)}: {encode_basestring(v)}" for k, v in value.items()]
            return f"{{{', '.join(members)}}}"
    except TypeError:  # Not all that it holds are strings.
        pass
    return json.dumps(value, ensure_ascii=False)


def escaping_surrogates(text: str) -> str:
    """JSON text with each lone surrogate as an escape, since no encoding can hold one."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def edits_for(record: Record, change: Change) -> list[Edit]:
    """The edits, relative to the record's text, that make `change`."""
    if isinstance(change, Rewrite):
        return [Edit(*change.span, change.text)]
    if isinstance(change, RenameKey):
        return [Edit(*record.span(change.path, on_key=True), to_json(change.name))]
    if isinstance(change, Replace) and not isinstance(change.value, dict | list):
        return [Edit(*record.span(change.path), to_json(change.value))]
    node = record.tree.find(change.path)
    if node is None:
        return []
    text = record.text
    if isinstance(change, Replace):
        return _replacement(text, node, change.value)
    if isinstance(change, Arrange):
        return _arrangement(text, node, change.items)
    if isinstance(change, Remove):
        return _removals(node, change.steps)
    if isinstance(change, Append):
        return [_addition(text, node, list(map(to_json, change.items)))]
    return _assignment(text, node, change.members)


def member_before(record: Record, present: str, key: str, value: Any) -> Edit:
    """The edit that gives a record a new member, just before one that is `present`."""
    node = record.tree.find((present,))
    assert node
    member = to_json(key) + _colon(record.text, record.tree) + to_json(value)
    at = node.outer_start
    return Edit(at, at, f"{member},{_space_before(record.text, node) or ' '}")


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits that do not overlap."""
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[at : edit.start], edit.text]
        at = edit.end
    return "".join([*pieces, text[at:]])


def compose(first: list[Edit], text: str, second: list[Edit]) -> list[Edit]:
    """Merges two rounds of edits into edits to the original. `text` is the text between them."""
    # A piece is a span of `text`, how much `first` made it grow, and any edit from `second`.
    pieces: list[tuple[int, int, int, Edit | None]] = [(e.start, e.end, 0, e) for e in second]
    growth = 0
    for start, end, new in sorted(first):
        pieces.append((start + growth, start + growth + len(new), len(new) - (end - start), None))
        growth += len(new) - (end - start)
    pieces.sort(key=lambda piece: piece[:2], reverse=True)
    composed, growth = [], 0
    while pieces:
        start = end = pieces[-1][0]
        before, inside = growth, []
        while pieces and pieces[-1][0] <= end:
            _, stop, grown, edit = pieces.pop()
            end, growth = max(end, stop), growth + grown
            if edit:
                inside.append(Edit(edit.start - start, edit.end - start, edit.text))
        composed.append(Edit(start - before, end - growth, apply(text[start:end], inside)))
    return composed


def _space_before(text: str, node: Node) -> str:
    """The white space before a member or an item."""
    start = node.outer_start
    while start and text[start - 1] in " \t\r\n":
        start -= 1
    lead = text[start : node.outer_start]
    breaks = list(LINE_BREAK.finditer(lead))
    return lead[breaks[-1].start() :] if breaks else lead


def _colon(text: str, node: Node) -> str:
    last = node.children[-1] if node.children else None
    return ":" if last and last.key and last.start == last.key.end + 1 else ": "


def _assignment(text: str, node: Node, members: dict[str, Any]) -> list[Edit]:
    present = {child.name: child for child in node.children}
    edits, added = [], []
    for key, value in members.items():
        if key in present:
            edits += _replacement(text, present[key], value)
        else:
            added.append(to_json(key) + _colon(text, node) + to_json(value))
    return [*edits, _addition(text, node, added)] if added else edits


def _replacement(text: str, node: Node, value: Any) -> list[Edit]:
    """The edits that write `value` over a node. A string that a list keeps stays as written."""
    if not (isinstance(value, list) and node.type == "list"):
        return [Edit(node.start, node.end, to_json(value))]
    places = {one.scalar: at for at, one in enumerate(node.children) if one.type == "string"}
    items = [Kept(places[v], {}) if isinstance(v, str) and v in places else v for v in value]
    return _arrangement(text, node, items)


def _arrangement(text: str, node: Node, items: list[Any]) -> list[Edit]:
    """Edits to those places of a list whose item changes. Its commas and spaces stay."""
    children = node.children

    def written(item: Any) -> str:
        if not isinstance(item, Kept):
            return _written_like(text, children[0], item) if children else to_json(item)
        child = children[item.place]
        own = _assignment(text, child, item.members)
        shifted = [Edit(start - child.start, end - child.start, new) for start, end, new in own]
        return apply(text[child.start : child.end], shifted)

    edits: list[Edit] = []
    for place, (child, item) in enumerate(zip(children, items, strict=False)):
        if isinstance(item, Kept) and item.place == place:
            edits += _assignment(text, child, item.members)
        else:
            edits.append(Edit(child.start, child.end, written(item)))
    if len(items) > len(children):
        edits.append(_addition(text, node, list(map(written, items[len(children) :]))))
    elif len(items) < len(children):
        edits += _removals(node, frozenset(range(len(items), len(children))))
    return edits


def _written_like(text: str, model: Node, value: Any) -> str:
    """A new item of a list, spread over lines if the existing item `model` is."""
    if not (model.children and LINE_BREAK.search(text, model.start, model.end)):
        return to_json(value)
    outer, inner = _space_before(text, model), _space_before(text, model.children[0])
    if not (LINE_BREAK.match(outer) and inner.startswith(outer)):
        return to_json(value)
    return to_json(value, inner.removeprefix(outer)).replace("\n", outer)


def _addition(text: str, node: Node, written: list[str]) -> Edit:
    """The edit that adds items, or members with their keys, to the end of a container."""
    if not node.children:
        return Edit(node.start + 1, node.start + 1, ", ".join(written))
    last = node.children[-1]
    lead = _space_before(text, last) or ("" if node.children[1:] else " ")
    return Edit(last.end, last.end, "".join(f",{lead}{entry}" for entry in written))


def _removals(node: Node, steps: frozenset[str | int]) -> list[Edit]:
    children = node.children
    kept = [index for index, (step, _) in enumerate(node.steps()) if step not in steps]
    if not kept:
        return [Edit(node.start + 1, node.end - 1, "")]
    edits = []
    if kept[0]:
        edits.append(Edit(children[0].outer_start, children[kept[0]].outer_start, ""))
    for index, following in zip(kept, [*kept[1:], len(children)], strict=True):
        if following > index + 1:
            edits.append(Edit(children[index].end, children[following - 1].end, ""))
    return edits
