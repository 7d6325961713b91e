"""The metrics report. It is drawn here, so the page needs no script."""

from collections.abc import Callable, Iterator

from atlas_lsp.pages import charts, page, text
from atlas_lsp.search import wording
from atlas_lsp.search.logs import WILD_TYPE
from atlas_lsp.search.picture import Picture
from atlas_lsp.source.values import Json

_KEY = (
    "A thick line and a filled goal are on the solution path. ◆ marks the divergence, ✓ a closed "
    "goal and ✕ a dead one. Point at a goal to read it."
)


def report_page(
    name: str, report: Json, pictures: list[dict[str, Picture]], mask: Callable[[str], str]
) -> str:
    parts = [
        f"<header><h1>{text(name)}</h1><span class=quiet>Attractor metrics</span></header>",
        '<section class="pair panel"><div><h2>Search configuration</h2>',
        _table(wording.configuration(report), heading=False),
        f"</div><div><h2>How to read this</h2>{_lines(report['caveats'])}</div></section>",
    ]
    if unread := [f"{one['path']}: {one['cause']}" for one in report["errors"]]:
        parts.append(f"<section class=unread><h2>Not read</h2>{_lines(unread)}</section>")
    for theorem, drawn in zip(report["theorems"], pictures, strict=True):
        parts += ["<section>", *_theorem(theorem, drawn, mask), "</section>"]
    for joined in report["joins"]:
        cases, rates, rest = wording.joined(joined)
        parts.append(f"<section><h3>{text(wording.title(joined, wording.JOIN_TITLE))}</h3>")
        parts.append(f"<div class=pair><div>{_table(cases)}</div><div>{_table(rates)}</div></div>")
        parts.append(f"{_lines(rest)}</section>")
    return page(f"Attractor metrics: {name}", f"<main>{''.join(parts)}</main>", "report.css")


def _scroll(html: str) -> str:
    return f"<div class=scroll>{html}</div>"


def _lines(lines: list[str]) -> str:
    return "".join(f"<p>{text(line)}</p>" for line in lines)


def _table(rows: wording.Rows, *, heading: bool = True) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{text(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(
        row(cells, "th" if heading and not at else "td") for at, cells in enumerate(rows)
    )
    return _scroll(f"<table>{body}</table>") if rows[1:] else ""


def _theorem(
    theorem: Json, pictures: dict[str, Picture], mask: Callable[[str], str]
) -> Iterator[str]:
    def figure(name: str, caption: str) -> str:
        drawn = pictures[name]
        notes = [caption] + ["solution read off the tree"] * drawn.inferred
        if len(drawn.spots) < drawn.goals:
            notes.append(f"the first {len(drawn.spots)} of {drawn.goals:,} goals")
        about = text("; ".join(filter(None, notes)))
        head = f"<b class=name>{text(mask(name))}</b> <span class=quiet>{about}</span>"
        return (
            f"<figure><figcaption>{head}</figcaption>{_scroll(charts.tree(drawn, mask))}</figure>"
        )

    yield f"<h3>{text(wording.title(theorem, theorem['name']))}</h3>"
    yield _table(wording.variants(theorem))
    yield f"<div class=quiet>{_lines(wording.remarks(theorem))}</div>"
    wild = figure(WILD_TYPE, "") if WILD_TYPE in pictures else ""
    perturbed = [
        figure(name, wording.trajectory(theorem["variants"][mask(name)]))
        for name in pictures
        if name != WILD_TYPE
    ]
    if pictures:
        yield f"<div class=trees>{wild}{''.join(perturbed)}</div><p class=quiet>{_KEY}</p>"
    yield "<div class=pair>"
    if theorem["distances"]:
        yield f"<div><h2>Graph edit distance</h2>{_scroll(charts.distances(theorem))}"
        yield f"{_lines(wording.clusters(theorem))}</div>"
    shares = charts.shares(theorem["basin"]) if theorem["basin"] else ""
    yield f"<div><h2>Basin shares</h2>{shares}{_lines([wording.basin(theorem)])}</div></div>"
