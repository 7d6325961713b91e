"""A file's contents, or the reason why there are none."""

import codecs
import weakref
from functools import cached_property

MAX_BYTES = 256 * 1024 * 1024

_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


class File:
    """A file's text, with the encoding and byte-order mark that it is written back in.

    With a `failure`, `text` is only the part that could be read before it. `undecoded` holds the
    bytes of a file that could not be decoded.
    """

    def __init__(
        self,
        text: str,
        *,
        encoding: str = "utf-8",
        mark: bytes = b"",
        failure: str | None = None,
        too_large: bool = False,
        undecoded: bytes | None = None,
    ) -> None:
        self.text = text
        self.encoding = encoding
        self.mark = mark
        self.failure = failure
        self.too_large = too_large
        self.undecoded = undecoded
        self._edit: tuple[weakref.ref[File], int, int] | None = None

    def after_edit(self, text: str, kept_start: int, kept_end: int) -> "File":
        """The next version in an editor, whose first and last `kept_*` characters are the same."""
        file = File(text)
        file._edit = weakref.ref(self), kept_start, kept_end
        return file

    def kept_of(self, earlier: "File | None") -> tuple[int, int]:
        """How many characters at the start and at the end are known to be as in `earlier`."""
        return self._edit[1:] if earlier and self._edit and self._edit[0]() is earlier else (0, 0)

    def with_text(self, text: str) -> "File":
        """The file as it would be with other text."""
        return File(text, encoding=self.encoding, mark=self.mark)

    @property
    def data(self) -> bytes:
        """The file's bytes, in its own encoding and with its byte-order mark."""
        if self.undecoded is not None:
            return self.undecoded
        return self.mark + self.text.encode(self.encoding, "surrogatepass")

    @cached_property
    def sha256(self) -> str:
        """The digest of the file's bytes, in hexadecimal."""
        import hashlib

        return hashlib.sha256(self.data).hexdigest()


def oversized(size: int) -> File:
    """What stands for a file of `size` bytes, which is too large to read."""
    failure = f"it is {size / 2**20:,.1f} MiB, and the limit is {MAX_BYTES >> 20} MiB"
    return File("", failure=failure, too_large=True)


def decode(data: bytes) -> File:
    """Reads bytes as UTF-8, or as their byte-order mark says. Bad bytes give a `failure`."""
    mark, encoding = next(
        (pair for pair in _BYTE_ORDER_MARKS if data.startswith(pair[0])), (b"", "utf-8")
    )
    if not mark and len(data) > 3 and b"\0\0" in (data[0:4:2], data[1:4:2]):
        failure = "it looks like UTF-16 with no byte-order mark, and UTF-8 is expected"
        return File("", failure=failure, undecoded=data)
    body = memoryview(data)[len(mark) :]
    try:
        return File(str(body, encoding), encoding=encoding, mark=mark)
    except UnicodeDecodeError as error:
        failure = (
            f"byte 0x{body[error.start]:02X} is not valid {encoding[:6].upper()}. "
            "UTF-8 is expected, and this may be Latin-1 or Windows-1252"
        )
        return File(str(body[: error.start], encoding), failure=failure, undecoded=data)
