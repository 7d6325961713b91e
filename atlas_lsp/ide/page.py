"""A few paragraphs and lists, as Markdown or as plain text. Users' text can never be markup."""

import re
from collections.abc import Mapping, Sequence

from atlas_lsp.text.display import printable, shorten

# A bracket must follow a space: straight after a masked token, it would make a link.
_HARMLESS = re.compile(r"(?!.*(?:www\.|://|\S\())[^\W_](?:[^\W_]|[ ,.;:'\"()+=/?−√ℂ-])*")


class Page:
    """Builds a hover or a terminal's text block by block, as Markdown or as plain text.

    Text from a file must go through `code`, `codes` or `prose`. Any other text is taken as markup.
    """

    def __init__(self, *, markdown: bool) -> None:
        self._markdown = markdown
        self._blocks: list[str] = []

    def code(self, text: str, longest: int = 120) -> str:
        """A user's text as inline code that it cannot break out of, cut at `longest`."""
        shown = printable(shorten(text, longest))
        if not self._markdown:
            return shown if shown.strip() == shown != "" else f'"{shown}"'
        fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
        pad = " " if "`" in shown or shown.strip() != shown or not shown else ""
        return f"{fence}{pad}{shown}{pad}{fence}"

    def codes(
        self, texts: Sequence[str], most: int = 10, notes: Mapping[str, str] | None = None
    ) -> str:
        """The first `most` texts as inline code, and a count of the rest."""
        rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
        shown = [
            self.code(text) + (f" ({notes[text]})" if notes and text in notes else "")
            for text in texts[:most]
        ]
        return ", ".join(shown) + rest

    def prose(self, text: str) -> str:
        """A user's sentence as it is, or as inline code if it could be taken for markup."""
        shown = shorten(text, 400)
        return shown if _HARMLESS.fullmatch(shown) else self.code(text, 400)

    def block(self, text: str, language: str) -> None:
        """Adds a user's text as a block of code, with its line breaks."""
        lines = [printable(line.replace("\t", "  ")) for line in shorten(text, 1000).splitlines()]
        if not self._markdown:
            self._blocks.append("\n".join(f"    {line}" for line in lines))
            return
        fence = "`" * (1 + max([2, *map(len, re.findall("`+", text))]))
        self._blocks.append("\n".join([fence + language, *lines, fence]))

    def strong(self, text: str) -> str:
        """Trusted text in bold, where the format has that."""
        return f"**{text}**" if self._markdown else text

    def paragraph(self, text: str) -> None:
        """Adds a paragraph of trusted text."""
        self._blocks.append(text)

    def bullets(self, items: Sequence[str]) -> None:
        """Adds a bulleted list, unless there are no items."""
        if items:
            self._blocks.append("\n".join(f"- {item}" for item in items))

    def numbered(self, items: Sequence[str]) -> None:
        """Adds a list that is numbered from 1."""
        self._blocks.append("\n".join(f"{rank}. {item}" for rank, item in enumerate(items, 1)))

    def divide(self) -> None:
        """Adds a horizontal rule, if this is Markdown and something comes before it."""
        if self._blocks and self._markdown:
            self._blocks.append("---")

    def text(self) -> str:
        """All that has been added, with a blank line between blocks."""
        return "\n\n".join(self._blocks)
