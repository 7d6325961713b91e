"""Offsets to lines and columns and back, in any position encoding."""

import re
from _thread import allocate_lock  # `threading` takes a hundredth of a small check to import.
from bisect import bisect_left, bisect_right

Position = tuple[int, int]

# A mark every so many characters keeps a look-up short, even on one huge line.
_STRIDE = 2048
_LONGEST_STEP = 8 * _STRIDE
LINE_BREAK = re.compile(r"\r\n?|\n")


class Lines:
    """Converts between offsets and positions in one text.

    Only LF, CRLF and CR end a line. Everything counts from 0.
    """

    def __init__(self, text: str, encoding: str = "utf-32", *, may_have_cr: bool = True) -> None:
        self.text = text
        self.encoding = encoding
        self._has_cr = may_have_cr and "\r" in text
        self._narrow = encoding == "utf-32" or text.isascii()
        self._plain = self._narrow and not self._has_cr
        self._offsets = [0]
        self._positions: list[Position] = [(0, 0)]
        self._last: tuple[int, Position] = (0, (0, 0))
        self._marking = allocate_lock()  # Marks are added on demand, by any thread.

    def position(self, offset: int) -> Position:
        """The line and column of an offset."""
        offset = min(offset, len(self.text))
        if self._has_cr and offset and self.text.startswith("\r\n", offset - 1):
            offset -= 1
        start, known = self._last  # Look-ups mostly come in file order.
        if not start <= offset < start + _STRIDE:
            with self._marking:
                while self._offsets[-1] + _STRIDE < offset and self._add_mark():
                    pass
                mark = bisect_right(self._offsets, offset) - 1
                start, known = self._offsets[mark], self._positions[mark]
        position = self._advance(start, known, offset)
        self._last = offset, position
        return position

    def positions(self, start: int, end: int) -> tuple[int, int, int, int]:
        """The line and column of each end of a stretch."""
        text = self.text
        last, (line, column) = self._last
        if not (self._plain and last <= start <= end < min(last + _LONGEST_STEP, len(text))):
            return *self.position(start), *self.position(end)
        # A quicker way for the usual case: a report that goes down a plain file in short steps.
        if breaks := text.count("\n", last, start):
            line, column = line + breaks, start - text.rfind("\n", last, start) - 1
        else:
            column += start - last
        self._last = start, (line, column)
        if breaks := text.count("\n", start, end):
            return line, column, line + breaks, end - text.rfind("\n", start, end) - 1
        return line, column, line, column + end - start

    def offset(self, line: int, column: int) -> int:
        """The offset of a position. One past the end of its line, or of the text, is that end."""
        text = self.text
        with self._marking:
            while self._positions[-1] <= (line, column) and self._add_mark():
                pass
            mark = bisect_right(self._positions, (line, column)) - 1
            at, (at_line, at_column) = self._offsets[mark], self._positions[mark]
            next_mark = self._offsets[mark + 1] if mark + 1 < len(self._offsets) else len(text)
        if down := line - at_line:
            stretch = text[at:next_mark]
            lines = LINE_BREAK.split(stretch, down) if self._has_cr else stretch.split("\n", down)
            if len(lines) <= down:
                return len(text)
            at, at_column = next_mark - len(lines[-1]), 0
        units = column - at_column
        end = min(at + units, len(text))
        if found := LINE_BREAK.search(text, at, end):
            end = found.start()
        while (excess := self._width(at, end) - units) > 0:
            end -= max(1, excess // 4)
        return end

    def edited(self, start: int, end: int, new: str) -> "Lines":
        """The index after `text[start:end]` is replaced, without reading the rest again."""
        text = "".join((self.text[:start], new, self.text[end:]))
        lines = Lines(text, self.encoding, may_have_cr=self._has_cr or "\r" in new)
        with self._marking:
            offsets, positions = self._offsets[:], self._positions[:]
        keep = max(1, bisect_left(offsets, start))
        lines._offsets, lines._positions = offsets[:keep], positions[:keep]
        resume = bisect_right(offsets, end)
        if resume < len(offsets):
            shift = len(new) - (end - start)
            was_line, was_column = positions[resume]
            now_line, now_column = lines.position(offsets[resume] + shift)
            down, right = now_line - was_line, now_column - was_column
            lines._offsets += [offset + shift for offset in offsets[resume:]]
            later = positions[resume:]
            if down or right:
                later = [(at + down, column + right * (at == was_line)) for at, column in later]
            lines._positions += later
        return lines

    def _add_mark(self) -> bool:
        start = self._offsets[-1]
        end = start + _STRIDE
        if end >= len(self.text):
            return False
        end += self.text.startswith("\r\n", end - 1)
        self._positions.append(self._advance(start, self._positions[-1], end))
        self._offsets.append(end)
        return True

    def _advance(self, start: int, position: Position, end: int) -> Position:
        text = self.text
        line, column = position
        breaks = text.count("\n", start, end)
        last = text.rfind("\n", start, end) if breaks else -1
        if self._has_cr:
            breaks += text.count("\r", start, end) - text.count("\r\n", start, end)
            last = max(last, text.rfind("\r", start, end))
        if breaks:
            start, column = last + 1, 0
        return line + breaks, column + (end - start if self._narrow else self._width(start, end))

    def _width(self, start: int, end: int) -> int:
        if self._narrow:
            return end - start
        if self.encoding == "utf-8":
            return len(self.text[start:end].encode("utf-8", "surrogatepass"))
        return len(self.text[start:end].encode("utf-16-le", "surrogatepass")) // 2
