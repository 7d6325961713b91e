"""Spells a path as a code host wants it: from the top of the repository."""

import os
from functools import cache

from atlas_lsp.workspace.paths import ancestors, is_within, repository_of


@cache
def in_repository(path: str) -> str:
    """A path from the top of its checkout, wherever that is and wherever the step ran."""
    folder, name = os.path.split(os.path.abspath(path))
    folder = os.path.realpath(folder)
    top = _top_of(folder)
    return os.path.relpath(os.path.join(folder, name), top).replace(os.sep, "/") if top else path


def _top_of(folder: str) -> str | None:
    """The root for `folder`: the outermost checkout in the CI job's folder that contains it.

    With none, it is the job's folder, and outside that it is `folder`'s own checkout. A checkout
    inside another is a submodule or another project, so its paths keep their prefix.
    """
    jobs = filter(None, (os.environ.get("GITHUB_WORKSPACE"), repository_of(os.getcwd())))
    for job in map(os.path.realpath, jobs):
        if inside := [one for one in ancestors(folder) if is_within(one, job)]:
            return next((one for one in reversed(inside) if repository_of(one) == one), job)
    return repository_of(folder)
