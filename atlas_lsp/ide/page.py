"""A few paragraphs and lists, as Markdown or as plain text. Users' text can never be markup."""

import re
from collections.abc import Sequence

from atlas_lsp.source.display import printable, shorten

# A bracket must follow a space: straight after a masked token, it would make a link.
_HARMLESS = re.compile(r"(?!.*(?:www\.|://|\S\())[^\W_](?:[^\W_]|[ ,.;:'()+=/?-])*")


class Page:
    """Text from a file goes through `code`, `codes` or `prose`, and the rest is trusted."""

    def __init__(self, *, markdown: bool) -> None:
        self._markdown = markdown
        self._blocks: list[str] = []

    def code(self, text: str, longest: int = 120) -> str:
        shown = printable(shorten(text, longest))
        if not self._markdown:
            return shown if shown.strip() == shown != "" else f'"{shown}"'
        fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
        pad = " " if "`" in shown or shown.strip() != shown or not shown else ""
        return f"{fence}{pad}{shown}{pad}{fence}"

    def codes(self, texts: Sequence[str], most: int = 10) -> str:
        rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
        return ", ".join(map(self.code, texts[:most])) + rest

    def prose(self, text: str) -> str:
        shown = shorten(text, 400)
        return shown if _HARMLESS.fullmatch(shown) else self.code(text, 400)

    def strong(self, text: str) -> str:
        return f"**{text}**" if self._markdown else text

    def paragraph(self, text: str) -> None:
        self._blocks.append(text)

    def bullets(self, items: Sequence[str]) -> None:
        if items:
            self._blocks.append("\n".join(f"- {item}" for item in items))

    def numbered(self, items: Sequence[str]) -> None:
        self._blocks.append("\n".join(f"{rank}. {item}" for rank, item in enumerate(items, 1)))

    def divide(self) -> None:
        if self._blocks and self._markdown:
            self._blocks.append("---")

    def text(self) -> str:
        return "\n\n".join(self._blocks)
