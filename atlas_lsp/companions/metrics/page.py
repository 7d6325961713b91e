"""Writes the metrics report as a page. Everything is drawn here, so the page needs no script."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

from atlas_lsp.companions.metrics import charts, wording
from atlas_lsp.companions.metrics.answer import Point, answer
from atlas_lsp.companions.metrics.logs import WILD_TYPE
from atlas_lsp.companions.metrics.picture import Picture, Pictures
from atlas_lsp.companions.metrics.results import Ending, Join, MetricsResult, Theorem, Variant
from atlas_lsp.pages import page, text
from atlas_lsp.text.display import shorten

_LEGEND = (
    "A thick line and a filled goal are on the solution path. ◆ marks the divergence, ✓ a closed "
    "goal and ✕ a dead one. Point at a goal to read it."
)


def report_page(run_name: str, report: MetricsResult, pictures: list[Pictures]) -> str:
    """The whole HTML document. `pictures` is in the order of the report's theorems."""
    parts = [
        f"<header><h1>{text(run_name)}</h1><span class=quiet>Attractor metrics</span></header>",
        f"<div class=answer>{''.join(map(_point, answer(report)))}</div>",
        *map(_ending, report.runs),
    ]
    if unread := [f"{file.path}: {file.cause}" for file in report.errors]:
        parts.append(f"<section class=unread><h2>Not read</h2>{_paragraphs(unread)}</section>")
    for join in report.joins:
        parts += ["<section>", *_join(join), "</section>"]
    parts += [
        '<section class="pair panel"><div><h2>Search configuration</h2>',
        _table(wording.configuration_rows(report), has_heading=False),
        f"</div><div><h2>How to read this</h2>{_paragraphs(report.caveats)}</div>",
        "</section>",
    ]
    for theorem, its_pictures in zip(report.theorems, pictures, strict=True):
        parts += ["<section>", *_theorem(theorem, its_pictures), "</section>"]
    return page(
        f"Attractor metrics: {run_name}",
        f"<main>{''.join(parts)}</main>",
        files(__package__).joinpath("page.css").read_text(encoding="utf-8"),
    )


def _point(point: Point) -> str:
    return f"<div class=panel><b>{text(point.result)}</b>{_paragraphs(point.notes)}</div>"


def _ending(ending: Ending) -> str:
    verdict, *details = map(text, wording.ending_lines(ending))
    if ending.complete is False:
        return f'<p class="panel incomplete"><b>{verdict}</b> {" ".join(details)}</p>'
    return f"<p class=quiet>{' '.join([verdict, *details])}</p>"


def _scrolling(html: str) -> str:
    return f"<div class=scroll>{html}</div>"


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{text(line)}</p>" for line in lines)


def _table(rows: wording.Rows, *, has_heading: bool = True) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{text(cell)}</{tag}>" for cell in cells) + "</tr>"

    if len(rows) < 2:
        return ""
    first = row(rows[0], "th" if has_heading else "td")
    rest = "".join(row(cells, "td") for cells in rows[1:])
    return _scrolling(f"<table>{first}{rest}</table>")


def _theorem(theorem: Theorem, pictures: Pictures) -> Iterator[str]:
    yield f"<h3>{text(wording.title(theorem.name, theorem.provider))}</h3>"
    yield _table(wording.variant_rows(theorem))
    yield f"<div class=quiet>{_paragraphs(wording.remarks(theorem))}</div>"
    # The wild type is first, since the others are read against it.
    names = sorted(pictures, key=lambda name: name != WILD_TYPE)
    if trees := [_captioned_tree(name, theorem.variants[name], pictures[name]) for name in names]:
        yield f"<div class=trees>{''.join(trees)}</div><p class=quiet>{_LEGEND}</p>"
    yield "<div class=pair>"
    if theorem.distances:
        matrix = charts.distance_matrix(theorem.distances, theorem.linkage)
        yield f"<div><h2>Graph edit distance</h2>{_scrolling(matrix)}"
        yield f"{_paragraphs(wording.cluster_lines(theorem))}</div>"
    yield "<div><h2>Basin shares</h2>"
    if theorem.basin:
        yield charts.basin_shares(theorem.basin)
    yield f"{_paragraphs(wording.basin_lines(theorem))}</div></div>"


def _captioned_tree(name: str, variant: Variant, picture: Picture) -> str:
    notes = [] if name == WILD_TYPE else [wording.trajectory_phrase(variant)]
    if picture.solution_inferred:
        notes.append("solution read off the tree")
    if len(picture.goals) < picture.total_goals:
        notes.append(f"the first {len(picture.goals)} of {picture.total_goals:,} goals")
    style = {True: "solved", False: "failed", None: "quiet"}[variant.solved]
    caption = (
        f"<b class=name>{text(name)}</b> "
        f'<span class="badge {style}">{text(shorten(wording.outcome_phrase(variant), 40))}</span> '
        f"<span class=quiet>{text('; '.join(notes))}</span>"
    )
    return f"<figure><figcaption>{caption}</figcaption>{_scrolling(charts.tree(picture))}</figure>"


def _join(join: Join) -> Iterator[str]:
    cases, match_rates, notes = wording.join_section(join)
    yield f"<h3>{text(wording.title(wording.JOIN_TITLE, join.provider))}</h3>"
    yield f"<div class=pair><div>{_table(cases)}</div><div>{_table(match_rates)}</div></div>"
    yield _paragraphs(notes)
