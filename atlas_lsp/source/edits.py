"""Changes to JSON that touch only their own bytes and follow the layout around them."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from atlas_lsp._lazy import regex
from atlas_lsp.source.lines import LINE_BREAK
from atlas_lsp.source.record import Record
from atlas_lsp.source.tree import Node, Path, Span

_SURROGATE = regex(r"[\ud800-\udfff]")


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


class Delete(NamedTuple):
    """Cuts out a stretch of a record's text that no path leads to, such as a stray comma."""

    span: Span


Change = Replace | RenameKey | Assign | Append | Remove | Delete


def to_json(value: Any, indent: str | None = None) -> str:
    """A value as JSON text for a user's file. Non-ASCII stays as it is, but for surrogates."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def edits_for(record: Record, change: Change) -> list[Edit]:
    """The edits, relative to the record's text, that make `change`."""
    if isinstance(change, Delete):
        return [Edit(*change.span, "")]
    if isinstance(change, RenameKey):
        return [Edit(*record.span(change.path, on_key=True), to_json(change.name))]
    if isinstance(change, Replace) and not isinstance(change.value, dict | list):
        return [Edit(*record.span(change.path), to_json(change.value))]
    node = record.tree.find(change.path)
    if node is None:
        return []
    text = record.text
    if isinstance(change, Replace):
        return [_replacement(text, node, change.value)]
    if isinstance(change, Remove):
        return _removals(node, change.steps)
    if isinstance(change, Append):
        return [_addition(text, node, [("", item) for item in change.items])]
    present = {child.name: child for child in node.children}
    edits = [_replacement(text, present[k], v) for k, v in change.members.items() if k in present]
    colon = _colon(text, node)
    new = [(to_json(k) + colon, v) for k, v in change.members.items() if k not in present]
    return [*edits, _addition(text, node, new)] if new else edits


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits that do not overlap."""
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[at : edit.start], edit.text]
        at = edit.end
    return "".join([*pieces, text[at:]])


def compose(first: list[Edit], text: str, second: list[Edit]) -> list[Edit]:
    """Edits to the original that do what `first`, which gave `text`, and then `second` do."""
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
            inside += [Edit(edit.start - start, edit.end - start, edit.text)] if edit else []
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


def _replacement(text: str, node: Node, value: Any) -> Edit:
    """The edit that writes `value` over a node. A list that was spread over lines stays so."""
    outer = _space_before(text, node)
    inner = _space_before(text, node.children[0]) if node.children else ""
    if not (
        isinstance(value, list) and value and LINE_BREAK.match(inner) and LINE_BREAK.match(outer)
    ):
        return Edit(node.start, node.end, to_json(value))
    first = node.children[0]
    if LINE_BREAK.search(text, first.start, first.end):
        spread = to_json(value, inner.removeprefix(outer)).replace("\n", outer)
    else:
        spread = f"[{','.join(inner + to_json(item) for item in value)}{outer}]"
    return Edit(node.start, node.end, spread)


def _addition(text: str, node: Node, entries: list[tuple[str, Any]]) -> Edit:
    """The edit that adds to a container. An entry is a key with its colon, or "", and a value."""
    written = [prefix + to_json(value) for prefix, value in entries]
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
