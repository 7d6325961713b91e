"""Draws solved against tries, for the atlas, the fixed order and the best possible, as SVG."""

from collections.abc import Iterator, Sequence
from itertools import count

from atlas_lsp.companions.attempts.results import AttemptFigures
from atlas_lsp.companions.attempts.wording import Judged, cases_in_words
from atlas_lsp.pages import text

_WIDTH, _HEIGHT = 640, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 620, 66, 330
_INSET = 18  # Keeps the first and the last try off the frame.
_MOST_DOTS = 25

# A picture in a README cannot see that page's colours, so it has its own ground.
STYLE = """
.plot { --ground: #fff; --grid: #e1e4ea; --words: #1c2230; --faint: #5d6678;
  --atlas: #1f5fd0; --fixed: #c2570c; --best: #17733c; font: 13px system-ui, sans-serif; }
@media (prefers-color-scheme: dark) {
  .plot { --ground: #1b1d22; --grid: #343842; --words: #e4e7ee; --faint: #9aa3b5;
    --atlas: #6ea8ff; --fixed: #f0955a; --best: #63cf8e; } }
.plot rect { fill: var(--ground); }
.plot text { fill: var(--words); }
.plot .axis text { fill: var(--faint); font-size: 12px; }
.plot .axis path { stroke: var(--grid); }
.plot polyline { fill: none; stroke: currentColor; stroke-width: 2.5; stroke-linejoin: round; }
.plot circle { fill: currentColor; }
.plot .atlas { color: var(--atlas); }
.plot .fixed { color: var(--fixed); }
.plot .fixed polyline { stroke-dasharray: 7 4; }
.plot .fixed circle { fill: var(--ground); stroke: currentColor; stroke-width: 2; r: 5px; }
.plot .best { color: var(--best); }
.plot .best polyline { stroke-width: 2; stroke-dasharray: 2 4; }
"""


def plot(judged: Judged, *, stands_alone: bool = False) -> str:
    """The plot of a split that has figures. In a page, `STYLE` must be in the page's own sheet."""
    without = f", with {judged.untried} left out" if judged.cards_left_out else ""
    title = text(f"Solved, of {cases_in_words(judged)}{without}")
    style = f"<style>{STYLE}</style>" if stands_alone else ""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" role="img" aria-label="{title}" '
        f'viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" height="{_HEIGHT}">'
        f'{style}<rect width="{_WIDTH}" height="{_HEIGHT}" rx="8"/>'
        f'<text x="16" y="24" font-weight="600">{title}</text>'
        f"{''.join(_shapes(judged.figures))}</svg>\n"
    )


def _shapes(figures: AttemptFigures) -> Iterator[str]:
    tries, step = len(figures.solved_by_try), _step(figures.solvable, 6)
    top = (figures.solvable // step + 1) * step

    def x(number: int) -> float:
        along = (number - 1) / (tries - 1) if tries > 1 else 0.5
        return round(_LEFT + _INSET + along * (_RIGHT - _LEFT - 2 * _INSET), 1)

    def y(solved: int) -> float:
        return round(_BOTTOM - solved / top * (_BOTTOM - _TOP), 1)

    def line(solved: Sequence[int], name: str) -> Iterator[str]:
        points = list(enumerate(solved, 1))
        yield f'<polyline points="{" ".join(f"{x(at)},{y(n)}" for at, n in points)}"/>'
        for at, n in points if tries <= _MOST_DOTS else points[:1]:
            tip = f"{name}: {n:,} by try {at}"
            yield f'<circle cx="{x(at)}" cy="{y(n)}" r="3.5"><title>{tip}</title></circle>'

    yield '<g class="axis">'
    for solved in range(0, top + 1, step):
        yield f'<path d="M{_LEFT} {y(solved)}H{_RIGHT}"/>'
        yield f'<text x="{_LEFT - 8}" y="{y(solved) + 4}" text-anchor="end">{solved:,}</text>'
    for number in sorted({1, *range(every := _step(tries, 15), tries + 1, every)}):
        yield f'<text x="{x(number)}" y="{_BOTTOM + 18}" text-anchor="middle">{number}</text>'
    middle = (_LEFT + _RIGHT) // 2
    yield f'<text x="{middle}" y="{_BOTTOM + 38}" text-anchor="middle">Cards tried</text></g>'

    level, fixed = y(figures.solvable), figures.fixed_order.solved_by_try
    yield f'<g class="best">{_key(440, f"Best possible: {figures.solvable:,}")}'
    yield f'<polyline points="{_LEFT},{level} {_RIGHT},{level}"/></g>'
    for style, left, name, curve in [
        ("fixed", 205, "Fixed order", fixed),
        ("atlas", 16, "Atlas", figures.solved_by_try),
    ]:
        yield f'<g class="{style}">{_key(left, f"{name}: {curve[0]:,} at first")}'
        yield from line(curve, name)
        yield "</g>"


def _key(left: int, words: str) -> str:
    return (
        f'<polyline points="{left},44 {left + 20},44"/><text x="{left + 26}" y="48">{words}</text>'
    )


def _step(highest: int, most_marks: int) -> int:
    """The least round distance at which an axis has no more than so many marks."""
    steps = (digit * int(10**power) for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if highest < step * most_marks)
