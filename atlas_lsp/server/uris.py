"""One identity for a file, however the client spells its URI."""

import os
import re
from urllib.parse import quote, unquote, urlsplit

_DRIVE = re.compile(r"/[A-Za-z]:(?=/|$)")


def to_path(uri: str) -> str | None:
    """None for a document that is no file, such as one side of a `git:` diff."""
    try:
        # A file's URI has no query or fragment, so a bare ? or # is part of its name.
        parts = urlsplit(uri.replace("#", "%23").replace("?", "%3F"))
    except ValueError:
        return None
    path = unquote(parts.path, errors="surrogateescape")
    if parts.scheme != "file" or "\0" in path or not path:
        return None
    if _DRIVE.match(path):
        path = (path[:2].lower() + path[2:])[os.name == "nt" :]
    if parts.netloc not in ("", "localhost"):
        path = f"//{parts.netloc}{path}"
    return os.path.normpath(path)


def identity(path: str) -> str:
    """Links are resolved in the folder only: a linked file belongs to the atlas it appears in."""
    folder, name = os.path.split(path)
    return os.path.normcase(os.path.join(os.path.realpath(folder), name))


def join(folder_uri: str, relative: str) -> str:
    if relative == ".":
        return folder_uri.rstrip("/")
    return (
        f"{folder_uri.rstrip('/')}/{quote(relative.replace(os.sep, '/'), errors='surrogateescape')}"
    )


def parent(uri: str) -> str:
    return uri.rpartition("/")[0]
