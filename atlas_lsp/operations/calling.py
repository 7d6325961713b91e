"""What every operation shares: its workspace, and masking its result."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.leaks.masking import Mask
from atlas_lsp.workspace.disk import cause
from atlas_lsp.workspace.load import Workspace

P = ParamSpec("P")
T = TypeVar("T")

AnyPath = str | os.PathLike[str]

_WORKSPACE: ContextVar[Workspace] = ContextVar("workspace")


def current_workspace() -> Workspace:
    """The workspace of the operation that this thread is running."""
    return _WORKSPACE.get()


@contextmanager
def working_in(workspace: Workspace) -> Iterator[None]:
    """Makes operations use this workspace. The command line does so to show their progress."""
    token = _WORKSPACE.set(workspace)
    try:
        yield
    finally:
        _WORKSPACE.reset(token)


def operation(function: Callable[P, T]) -> Callable[P, T]:
    """Gives a function a workspace, and masks forbidden tokens in its result and in its error."""

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        workspace = _WORKSPACE.get(None) or Workspace()
        try:
            with working_in(workspace):
                result = function(*arguments, **named)
        except AtlasError as error:
            raise AtlasError(workspace.mask().text(str(error))) from None
        except OSError as error:
            message = f"{error.filename or 'input or output'}: {cause(error)}"
            raise AtlasError(workspace.mask().text(message)) from None
        return cast(T, _masked(result, workspace.mask())) if workspace.met_token else result

    return call


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, str):
        return mask.text(value)
    if isinstance(value, tuple):
        return tuple(_masked(item, mask) for item in value)
    if isinstance(value, dict):
        return {_masked(key, mask): _masked(item, mask) for key, item in value.items()}
    if fields := getattr(value, "__dataclass_fields__", None):
        held = {name: getattr(value, name) for name in fields}
        # A page is masked as markup, which leaves its own style sheet and script whole.
        masked = {
            name: mask.markup(item) if name == "html" and item else _masked(item, mask)
            for name, item in held.items()
        }
        return type(value)(**masked)
    return value


def path_of(name: str, given: AnyPath) -> str:
    """An argument as a path. An empty one, which an unset variable gives, is refused."""
    if not (path := os.fspath(given)):
        raise AtlasError(f"{name} is empty: give a path")
    return path


def paths_of(name: str, given: AnyPath | Iterable[AnyPath] | None) -> list[str]:
    """An argument that may have several values, as paths."""
    return [path_of(name, one) for one in one_or_many(given)]


def one_or_many(given: AnyPath | Iterable[AnyPath] | None) -> list[str]:
    """The values of an argument whose flag may be repeated. A single value needs no list."""
    many = [given] if isinstance(given, str | os.PathLike) else given or ()
    return [os.fspath(one) for one in many]


def words_of(argument: str, given: str | Iterable[str] | None) -> list[str]:
    """The values of an argument, stripped. Raises `AtlasError` if one is blank."""
    words = [word.strip() for word in one_or_many(given)]
    if not all(words):
        raise AtlasError(f"--{argument} has an empty value: give a name, or leave it out")
    return words
