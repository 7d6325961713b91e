"""Self-contained HTML pages. A content security policy allows only their own style and script."""

import hashlib
import json
import re
from base64 import b64encode
from html import escape
from importlib.resources import files

from atlas_lsp.ide.board import Board
from atlas_lsp.text.display import printable

# The board's modules, each after those that it imports.
_BOARD_MODULES = "dom data state filters tallies list heatmap grid details header main"
_LINKAGE = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def asset(name: str) -> str:
    """The text of a style sheet, script or HTML fragment that ships in this package."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def text(words: str) -> str:
    """A user's words, made safe to put in HTML."""
    return escape(printable(words))


def page(title: str, body: str, own_style: str, script: str = "") -> str:
    """A whole HTML document around `body`, with its style sheet and its script inline."""
    style = asset("base.css") + own_style
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_hash(style)}"
    if script:
        policy += f"; script-src {_hash(script)}"
        body += f'<script type="module">{script}</script>'
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{text(title)}</title><style>{style}</style></head>\n<body>{body}</body></html>\n"
    )


def board_page(board: Board) -> str:
    """The score board as one page, with its data embedded as JSON for its script to draw."""
    data = json.dumps(board, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    body = f'{asset("board/body.html")}<script type="application/json" id="data">{data}</script>'
    return page(f"Score board: {board['title']}", body, asset("board/style.css"), _board_script())


def _board_script() -> str:
    """The board's modules as one, since a page that loads nothing cannot import.

    They share a scope, so no two may declare the same name.
    """
    return "".join(_LINKAGE.sub("", asset(f"board/{name}.js")) for name in _BOARD_MODULES.split())


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
