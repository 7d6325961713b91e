"""The report of `evaluate --attempts` as one HTML page."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from atlas_lsp.companions.attempts import plot, wording
from atlas_lsp.companions.attempts.results import AttemptFigures
from atlas_lsp.companions.attempts.wording import Judged, Rows
from atlas_lsp.pages import page, text
from atlas_lsp.text.display import count, shorten

_MOST_LOST = 2000  # That a page lists for one split.


def report_page(name: str, splits: Sequence[Judged], warning: str, notes: Iterable[str]) -> str:
    """The page of an atlas's splits. `warning` goes above them if it is not blank."""
    body = [
        f'<main><header><h1>Does the selection help?</h1><span class="name">{text(name)}</span>',
        f'</header><p class="warning">{text(warning)}</p>' if warning else "</header>",
        *(part for one in splits for part in _section(one)),
        f'<footer>{_paragraphs(notes)}<p class="quiet">{text(wording.MEANING)}</p></footer></main>',
    ]
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8") + plot.STYLE
    return page(f"Attempts: {name}", "\n".join(body), style)


def _section(judged: Judged) -> Iterator[str]:
    figures = judged.figures
    verdict = (figures.verdict or "none").replace(" ", "-")
    yield f"<section><h2>{text(judged.title)}</h2>"
    yield f'<p class="headline {verdict}">{text(wording.headline(judged))}</p>'
    yield f'<div class="quiet">{_paragraphs(wording.remarks(figures))}</div>'
    if figures.case_count:
        yield f'<div class="pair">{plot.plot(judged)}{_table(wording.try_rows(figures), 3)}</div>'
        yield f"<h3>Each card</h3>{_table(wording.card_rows(figures), 0)}"
        yield from _lost(figures)
    yield "</section>"


def _lost(figures: AttemptFigures) -> Iterator[str]:
    if not (lost := figures.lost_cases):
        yield "<p>Wherever some card works, the first try does.</p>"
        return
    rows: Rows = [("Case", "First try", "Would have worked")]
    rows += [
        (
            shorten(one.case_id),
            shorten(one.first_strategy_id or "none"),
            ", ".join(map(shorten, one.solved_by)),
        )
        for one in lost[:_MOST_LOST]
    ]
    yield f"<h3>Another card would have worked: {count(len(lost), 'case')}</h3>"
    yield f'<div class="lost" tabindex="0">{_table(rows, 0, 1, 2)}</div>'
    if rest := len(lost[_MOST_LOST:]):
        yield f'<p class="quiet">{rest:,} more are in lost_cases, with --format json.</p>'


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{text(line)}</p>" for line in lines)


def _table(rows: Rows, *names: int) -> str:
    """A table in HTML. `names` are the columns that hold names, and the others hold numbers."""

    def row(cells: Sequence[str], tag: str) -> str:
        kinds = (' class="name"' if at in names else "" for at in range(len(cells)))
        pairs = zip(kinds, map(text, cells), strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for kind, cell in pairs)}</tr>"

    body = "\n".join(row(cells, "td") for cells in rows[1:])
    return f"<table><thead>{row(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
