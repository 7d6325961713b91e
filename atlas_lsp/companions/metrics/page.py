"""Writes the metrics report as a page. Everything is drawn here, so the page needs no script."""

from collections.abc import Iterator
from importlib.resources import files

from atlas_lsp.companions.metrics import charts, wording
from atlas_lsp.companions.metrics.answer import Point, answer
from atlas_lsp.companions.metrics.logs import WILD_TYPE
from atlas_lsp.companions.metrics.results import (
    Basin,
    Ending,
    Join,
    Metrics,
    Outcome,
    Picture,
    Theorem,
)
from atlas_lsp.pages import page, text
from atlas_lsp.text.display import shorten

_LEGEND = (
    "A thick line and a filled goal are on the solution path. ◆ marks the divergence, ✓ a closed "
    "goal and ✕ a dead one. Point at a goal to read it."
)


def report_page(run_name: str, report: Metrics) -> str:
    """The whole HTML document."""
    parts = [
        f"<header><h1>{text(run_name)}</h1><span class=quiet>Attractor metrics</span></header>",
        f"<div class=answer>{''.join(map(_point, answer(report)))}</div>",
        *map(_ending, report.endings),
    ]
    if unread := [f"{file.path}: {file.cause}" for file in report.unread]:
        parts.append(f"<section class=unread><h2>Not read</h2>{_paragraphs(unread)}</section>")
    for join in report.joins:
        parts += ["<section>", *_join(join), "</section>"]
    parts += [
        '<section class="pair panel"><div><h2>Search configuration</h2>',
        _table(wording.configuration_rows(report), has_heading=False),
        f"</div><div><h2>How to read this</h2>{_paragraphs(wording.caveats(report))}</div>",
        "</section>",
    ]
    for theorem in report.theorems:
        parts += ["<section>", *_theorem(theorem), "</section>"]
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


def _paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{text(line)}</p>" for line in lines)


def _table(rows: wording.Rows, *, has_heading: bool = True) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{text(cell)}</{tag}>" for cell in cells) + "</tr>"

    if len(rows) < 2:
        return ""
    first = row(rows[0], "th" if has_heading else "td")
    rest = "".join(row(cells, "td") for cells in rows[1:])
    return _scrolling(f"<table>{first}{rest}</table>")


def _theorem(theorem: Theorem) -> Iterator[str]:
    yield f"<h3>{text(wording.title(theorem.name, theorem.provider))}</h3>"
    yield _table(wording.variant_rows(theorem))
    yield f"<div class=quiet>{_paragraphs(wording.remarks(theorem))}</div>"
    if trees := _trees(theorem):
        yield f"<div class=trees>{''.join(trees)}</div><p class=quiet>{_LEGEND}</p>"
    yield "<div class=pair>"
    if theorem.distances:
        matrix = charts.distance_matrix(theorem.distances, theorem.clustering.merges)
        yield f"<div><h2>Graph edit distance</h2>{_scrolling(matrix)}"
        yield f"{_paragraphs(wording.cluster_lines(theorem))}</div>"
    yield "<div><h2>Basin shares</h2>"
    if isinstance(theorem.basin, Basin):
        yield charts.basin_shares(theorem.basin)
    yield f"{_paragraphs(wording.basin_lines(theorem.basin))}</div></div>"


def _trees(theorem: Theorem) -> list[str]:
    """Each variant's captioned tree. The wild type is first: the others are read against it."""
    trees: list[str] = []
    for name, variant in theorem.variants.items():
        if variant.picture is None:
            continue
        if name == WILD_TYPE:
            trees.insert(0, _captioned_tree(name, variant.outcome, variant.picture, notes=[]))
        else:
            trajectory = wording.trajectory_phrase(variant.trajectory)
            trees.append(
                _captioned_tree(name, variant.outcome, variant.picture, notes=[trajectory])
            )
    return trees


def _captioned_tree(name: str, outcome: Outcome, picture: Picture, notes: list[str]) -> str:
    if picture.solution_inferred:
        notes = [*notes, "solution read off the tree"]
    if len(picture.goals) < picture.total_goals:
        notes = [*notes, f"the first {len(picture.goals)} of {picture.total_goals:,} goals"]
    style = {True: "solved", False: "failed", None: "quiet"}[outcome.solved]
    caption = (
        f"<b class=name>{text(name)}</b> "
        f'<span class="badge {style}">{text(shorten(wording.outcome_phrase(outcome), 40))}</span> '
        f"<span class=quiet>{text('; '.join(notes))}</span>"
    )
    return f"<figure><figcaption>{caption}</figcaption>{_scrolling(charts.tree(picture))}</figure>"


def _join(join: Join) -> Iterator[str]:
    cases, hit_rates, notes = wording.join_section(join)
    yield f"<h3>{text(wording.title(wording.JOIN_TITLE, join.provider))}</h3>"
    yield f"<div class=pair><div>{_table(cases)}</div><div>{_table(hit_rates)}</div></div>"
    yield _paragraphs(notes)
