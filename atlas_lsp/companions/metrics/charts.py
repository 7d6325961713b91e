"""Draws the metrics report's charts as SVG. Lengths are in pixels."""

from collections.abc import Iterator, Sequence

from atlas_lsp.companions.metrics import wording
from atlas_lsp.companions.metrics.picture import Picture, PlacedGoal
from atlas_lsp.companions.metrics.results import CLUSTER_CUT, Basin, Distance, Fork
from atlas_lsp.pages import text
from atlas_lsp.text.display import shorten

_COLUMN_WIDTH, _LEVEL_HEIGHT = 88, 56
_CELL_WIDTH, _CELL_HEIGHT = 62, 30
_DENDROGRAM_WIDTH = 130
_LETTER_WIDTH = 7.3
_BAR_SPACING, _FULL_BAR = 24, 240
_MOST_STRUCTURES = 12
_LONGEST_TOOLTIP = 2000


def _svg(width: float, height: float, description: str, parts: list[str]) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return f'<svg {size} role="img" aria-label="{description}">{"".join(parts)}</svg>'


def _label(x: float, y: float, words: str, classes: str = "", *, longest: int = 28) -> str:
    """A line of text. If it has to be shortened, a tooltip gives the rest."""
    content = text(shorten(words, longest))
    if len(words) > longest:
        content += f"<title>{text(shorten(words, _LONGEST_TOOLTIP))}</title>"
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{classes}">{content}</text>'


def tree(picture: Picture) -> str:
    """A search tree from the root down, with its solution and its divergence marked."""
    has_branches = any(goal.column for goal in picture.goals)
    longest = 11 if has_branches else 20  # Neighbouring labels must not overlap.
    centres = [
        (80 + goal.column * _COLUMN_WIDTH, 18 + goal.depth * _LEVEL_HEIGHT)
        for goal in picture.goals
    ]
    edges, marks = [], []  # Kept apart so that no edge is drawn over a mark.
    for goal, (x, y) in zip(picture.goals, centres, strict=True):
        if goal.parent is not None:
            from_x, from_y = centres[goal.parent]
            curve = f"M{from_x} {from_y}C{from_x} {from_y + 22} {x} {from_y + 4} {x} {y - 22}V{y}"
            classes = "edge solves" if goal.on_solution else "edge"
            edges.append(f'<path d="{curve}" class="{classes}"/>')
            marks.append(_label(x, y - 17, goal.reached_by, "tactic", longest=longest))
        marks += _goal_marks(goal, x, y, longest)
    width, height = max(x for x, _ in centres) + 80, max(y for _, y in centres) + 34
    return _svg(width, height, "A search tree", edges + marks)


def _goal_marks(goal: PlacedGoal, x: float, y: float, longest: int) -> Iterator[str]:
    if goal.diverges:
        shape = f'<path class="diverges" d="M{x} {y - 11}l11 11l-11 11l-11 -11z"/>'
        yield _label(x + 15, y + 4, "diverges", "divergence")
    else:
        shape = f'<circle cx="{x}" cy="{y}" r="7"/>'
    tooltip = "\n".join(map(text, shorten(goal.text, _LONGEST_TOOLTIP).splitlines()))
    classes = "goal solves" if goal.on_solution else "goal"
    yield f'<g class="{classes}"><title>{tooltip}</title>{shape}</g>'
    if goal.closed_by is not None:
        yield _label(x, y + 23, f"✓ {goal.closed_by}", "tactic closes", longest=longest + 1)
    elif goal.dead:
        yield _label(x, y + 23, "✕", "tactic dead")


def distance_matrix(distances: Sequence[Distance], forks: Sequence[Fork]) -> str:
    """The distances between variants, with the rows in the order of the dendrogram beside them."""
    between = {frozenset((pair.a, pair.b)): pair for pair in distances}
    names = sorted({name for pair in between for name in pair})
    order = _leaf_order(len(names), forks)
    left_edge = _DENDROGRAM_WIDTH + 40 + _LETTER_WIDTH * min(29, max(map(len, names)))
    largest = max(pair.upper for pair in distances) or 1
    parts = list(_dendrogram(forks, order))
    for row, leaf in enumerate(order):
        y = 22 + row * _CELL_HEIGHT
        parts.append(_label(_DENDROGRAM_WIDTH + 6, y + 18, f"{row + 1} {names[leaf]}", longest=30))
        # A column is headed by the number of its row.
        parts.append(
            _label(left_edge + (row + 0.5) * _CELL_WIDTH, 14, str(row + 1), "middle quiet")
        )
        for column, other in enumerate(order):
            pair = between.get(frozenset((names[leaf], names[other])))
            parts.append(_cell(left_edge + column * _CELL_WIDTH, y, pair, largest))
    width, height = left_edge + len(order) * _CELL_WIDTH, 44 + len(order) * _CELL_HEIGHT
    return _svg(width, height, "Distances between variants, with their dendrogram", parts)


def _cell(x: float, y: int, distance: Distance | None, largest: float) -> str:
    """One cell of the matrix, shaded by its distance. Those on the diagonal have none."""
    shown, opacity, tooltip = "·", 0.06, ""
    if distance:
        opacity = 0.15 + 0.75 * distance.upper / largest
        tooltip = wording.distance_phrase(distance)
        if distance.source == "missing":
            shown = "?"
        elif distance.exact:
            shown = wording.number(distance.upper)
        else:
            shown = f"≤ {wording.number(distance.upper)}"
    box = f'x="{x:.0f}" y="{y}" width="{_CELL_WIDTH - 3}" height="{_CELL_HEIGHT - 3}" rx="4"'
    shade = f'<rect {box} fill-opacity="{opacity:.2f}"><title>{tooltip}</title></rect>'
    return shade + _label(x + _CELL_WIDTH / 2 - 1, y + 18, shown, "middle")


def _leaf_order(leaves: int, forks: Sequence[Fork]) -> list[int]:
    """An order of the leaves in which no branches of the dendrogram cross."""
    leaves_under = [[leaf] for leaf in range(leaves)]
    for left, right, _ in forks:
        leaves_under.append(leaves_under[left] + leaves_under[right])
    return leaves_under[-1]


def _dendrogram(forks: Sequence[Fork], order: list[int]) -> Iterator[str]:
    tallest = max(CLUSTER_CUT + 1, *(height for _, _, height in forks))

    def x_of(height: float) -> float:
        return round(_DENDROGRAM_WIDTH - (_DENDROGRAM_WIDTH - 8) * height / tallest, 1)

    points = [(x_of(0), 36.0 + order.index(leaf) * _CELL_HEIGHT) for leaf in range(len(order))]
    for left, right, height in forks:
        (x1, y1), (x2, y2) = points[left], points[right]
        points.append((x_of(height), (y1 + y2) / 2))
        yield f'<path class="branch" d="M{x1} {y1}H{x_of(height)}V{y2}H{x2}"/>'
    cut_x, bottom = x_of(CLUSTER_CUT), 24 + len(order) * _CELL_HEIGHT
    yield f'<path class="cut" d="M{cut_x} 20V{bottom}"/>'
    yield _label(max(32, cut_x), bottom + 14, f"cut at {CLUSTER_CUT:g}", "middle quiet")


def basin_shares(basin: Basin) -> str:
    """A bar for each common structure, for the other solved seeds, and for the unsolved ones."""
    common = list(basin.structure_distribution.items())[:_MOST_STRUCTURES]
    bars = [(name, seeds, "share") for name, seeds in common]
    if other := basin.solved - sum(seeds for _, seeds in common):
        bars.append(("other", other, "share"))
    if unsolved := basin.seeds - basin.solved:
        bars.append(("unsolved", unsolved, "unsolved"))
    if not bars:
        return ""
    parts = []
    for row, (name, seeds, classes) in enumerate(bars):
        y, length = 4 + row * _BAR_SPACING, _FULL_BAR * seeds / basin.seeds
        parts += [
            _label(0, y + 12, name, longest=16),
            f'<rect class="{classes}" x="130" y="{y}" width="{length:.0f}" height="15" rx="4"/>',
            _label(138 + length, y + 12, f"{seeds} of {basin.seeds}", "quiet"),
        ]
    return _svg(470, 10 + len(bars) * _BAR_SPACING, "Seeds by the structure they found", parts)
