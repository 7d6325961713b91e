"""Converts URIs to paths, and paths to URIs that are spelt as the client spells them."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

_DRIVE = re.compile(r"/[A-Za-z]:(?=/|$)")


def to_path(uri: str) -> str | None:
    """The path of a URI. None if it is not a file, such as one side of a `git:` diff."""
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


def join(folder_uri: str, relative: str) -> str:
    """The URI of a path below a folder."""
    if relative == ".":
        return folder_uri.rstrip("/")
    return (
        f"{folder_uri.rstrip('/')}/{quote(relative.replace(os.sep, '/'), errors='surrogateescape')}"
    )


def beside(folder_uri: str, folder: str, name: str) -> str:
    """The URI of a relative path, which may start with `..`. `folder` has no link in it."""
    uri, rest = folder_uri.rstrip("/"), name
    while rest.startswith("../"):
        uri, rest = parent(uri), rest[3:]
    path = os.path.normpath(os.path.join(folder, name))
    # Above a link, the client's spelling of the folder leads somewhere else.
    spelt = to_path(uri := join(uri, rest))
    is_same = spelt == path or (spelt and os.path.realpath(spelt) == os.path.realpath(path))
    return uri if is_same else Path(path).as_uri()


def parent(uri: str) -> str:
    """The URI of the folder above."""
    return uri.rpartition("/")[0]
