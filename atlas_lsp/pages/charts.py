"""The report's drawings, as SVG."""

from collections.abc import Callable, Iterator

from atlas_lsp.pages import text
from atlas_lsp.search import wording
from atlas_lsp.search.figures import CUT
from atlas_lsp.search.picture import Picture, Spot
from atlas_lsp.source.display import shorten
from atlas_lsp.source.values import Json

_COLUMN, _LEVEL = 88, 56
_CELL, _CELL_HEIGHT, _DENDROGRAM, _LETTER = 62, 30, 130, 7.3
_MOST_SHARES = 12


def _svg(width: float, height: float, label: str, parts: list[str]) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return f'<svg {size} role="img" aria-label="{label}">{"".join(parts)}</svg>'


def _label(x: float, y: float, words: str, classes: str, longest: int = 28) -> str:
    whole = f"<title>{text(shorten(words, 2000))}</title>" if len(words) > longest else ""
    shown = text(shorten(words, longest))
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{classes}">{shown}{whole}</text>'


def tree(picture: Picture, mask: Callable[[str], str]) -> str:
    def place(spot: Spot) -> tuple[float, float]:
        return 80 + spot.column * _COLUMN, 18 + spot.depth * _LEVEL

    longest = 11 if any(spot.column for spot in picture.spots) else 20
    lines, marks = [], []
    for spot in picture.spots:
        (x, y), solving = place(spot), " solves" * spot.solves
        if spot.parent is not None:
            from_x, from_y = place(picture.spots[spot.parent])
            curve = f"M{from_x} {from_y}C{from_x} {from_y + 22} {x} {from_y + 4} {x} {y - 22}V{y}"
            lines.append(f'<path d="{curve}" class="edge{solving}"/>')
            marks.append(_label(x, y - 17, mask(spot.tactic), "tactic", longest))
        goal = "\n".join(map(text, shorten(mask(spot.goal), 2000).splitlines()))
        shape = f'<circle cx="{x}" cy="{y}" r="7"/>'
        if spot.diverges:
            shape = f'<path class="diverges" d="M{x} {y - 11}l11 11l-11 11l-11 -11z"/>'
            marks.append(_label(x + 15, y + 4, "diverges", "divergence"))
        marks.append(f'<g class="goal{solving}"><title>{goal}</title>{shape}</g>')
        if spot.closed_by is not None:
            marks.append(
                _label(x, y + 23, f"✓ {mask(spot.closed_by)}", "tactic closes", longest + 1)
            )
        elif spot.dead:
            marks.append(_label(x, y + 23, "✕", "tactic dead"))
    width, height = (max(place(spot)[axis] for spot in picture.spots) for axis in (0, 1))
    return _svg(width + 80, height + 34, "A search tree", lines + marks)


def distances(theorem: Json) -> str:
    """The matrix, with its rows in the order of the dendrogram beside them."""
    pairs = {frozenset((pair["a"], pair["b"])): pair for pair in theorem["distances"]}
    names = sorted({name for pair in pairs for name in pair})
    leaves = [[at] for at in range(len(names))]
    for left, right, _ in theorem["linkage"]:
        leaves.append(leaves[left] + leaves[right])
    order = leaves[-1]
    left_edge = _DENDROGRAM + 40 + _LETTER * min(29, max(map(len, names)))
    largest = max(pair["upper"] for pair in pairs.values()) or 1
    parts = list(_dendrogram(theorem["linkage"], order))
    for row, at in enumerate(order):
        y = 22 + row * _CELL_HEIGHT
        parts.append(_label(_DENDROGRAM + 6, y + 18, f"{row + 1} {names[at]}", "", 30))
        parts.append(_label(left_edge + (row + 0.5) * _CELL, 14, str(row + 1), "middle quiet"))
        for column, other in enumerate(order):
            pair, x = pairs.get(frozenset((names[at], names[other]))), left_edge + column * _CELL
            shown, strength, about = "·", 0.06, ""
            if pair:
                shown = f"{'' if pair['exact'] else '≤ '}{wording.number(pair['upper'])}"
                shown = "?" if pair["source"] == "missing" else shown
                strength, about = 0.15 + 0.75 * pair["upper"] / largest, wording.distance(pair)
            box = f'x="{x:.0f}" y="{y}" width="{_CELL - 3}" height="{_CELL_HEIGHT - 3}" rx="4"'
            parts.append(f'<rect {box} fill-opacity="{strength:.2f}"><title>{about}</title></rect>')
            parts.append(_label(x + _CELL / 2 - 1, y + 18, shown, "middle"))
    size = left_edge + len(order) * _CELL, 44 + len(order) * _CELL_HEIGHT
    return _svg(*size, "Distances between variants, with their dendrogram", parts)


def _dendrogram(linkage: list[list[float]], order: list[int]) -> Iterator[str]:
    tallest = max(CUT + 1, *(height for _, _, height in linkage))

    def x_of(height: float) -> float:
        return round(_DENDROGRAM - (_DENDROGRAM - 8) * height / tallest, 1)

    points = [(x_of(0), 36.0 + order.index(leaf) * _CELL_HEIGHT) for leaf in range(len(order))]
    for left, right, height in linkage:
        (x1, y1), (x2, y2) = points[int(left)], points[int(right)]
        points.append((x_of(height), (y1 + y2) / 2))
        yield f'<path class="branch" d="M{x1} {y1}H{x_of(height)}V{y2}H{x2}"/>'
    bottom = 24 + len(order) * _CELL_HEIGHT
    yield f'<path class="cut" d="M{x_of(CUT)} 20V{bottom}"/>'
    yield _label(max(32, x_of(CUT)), bottom + 14, f"cut at {CUT:g}", "middle quiet")


def shares(basin: Json) -> str:
    counts = list(basin["structure_distribution"].items())
    rows = counts[:_MOST_SHARES]
    rest = basin["solved"] - sum(seeds for _, seeds in rows)
    rows += [
        row for row in (("other", rest), ("unsolved", basin["seeds"] - basin["solved"])) if row[1]
    ]
    parts = []
    for row, (name, seeds) in enumerate(rows):
        y, length = 4 + row * 24, 240 * seeds / basin["seeds"]
        kind = "unsolved" if row >= len(counts) else "share"
        parts.append(_label(0, y + 12, name, "", 16))
        parts.append(
            f'<rect class="{kind}" x="130" y="{y}" width="{length:.0f}" height="15" rx="4"/>'
        )
        parts.append(_label(138 + length, y + 12, f"{seeds} of {basin['seeds']}", "quiet"))
    return (
        _svg(470, 10 + len(rows) * 24, "Seeds by the structure they found", parts) if rows else ""
    )
