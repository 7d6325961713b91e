"""Functions whose results are kept for as long as all that they read stays the same.

A query reads only through its `Reader`, which notes each read. In the next `Database`, its result
is used again if every one of those reads gives the same object, and is worked out anew otherwise.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import wraps
from operator import is_
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Call = tuple[Any, ...]  # A query's function and then its arguments, or None and an input's name.


class _Memo(NamedTuple):
    result: Any
    reads: Mapping[Call, Any]


class Database:
    """One set of inputs, and the results of the queries that have been asked of them."""

    def __init__(
        self,
        inputs: Mapping[Hashable, object],
        reader: "type[Reader]",
        earlier: "Database | None" = None,
    ) -> None:
        # An input that is equal to the earlier one keeps that one's object, as results do.
        was = earlier.inputs if earlier else {}
        self.inputs: Mapping[Hashable, object] = {
            name: was[name] if name in was and was[name] == value else value
            for name, value in inputs.items()
        }
        self._reader = reader
        self.memos: dict[Call, _Memo] = {}
        self._earlier = earlier.memos if earlier else {}

    def result(self, call: Call) -> Any:
        """What a call gives for these inputs."""
        if call[0] is None:
            return self.inputs.get(call[1])
        if (memo := self.memos.get(call)) is None:
            memo = self.memos[call] = self._renewed(call, self._earlier.get(call))
        return memo.result

    def _renewed(self, call: Call, old: _Memo | None) -> _Memo:
        # In the order of reading, since a later read may make sense only after an earlier one.
        if old:
            for read, was in old.reads.items():
                if self.result(read) is not was:
                    break
            else:
                return old
        reads: dict[Call, Any] = {}
        reader = self._reader(self, reads, old and old.result)
        result = call[0](reader, *call[1:])
        reader.close()
        return _Memo(old.result if old and is_same(old.result, result) else result, reads)

    def calls_of(self, function: Callable[..., Any]) -> Iterator[tuple[Call, Any]]:
        """The arguments and the result of each call of a query so far."""
        for call, memo in list(self.memos.items()):
            if call[0] is function:
                yield call[1:], memo.result

    def forget_earlier(self) -> None:
        """Lets go of the earlier results, so that databases never form a chain."""
        self._earlier = {}


def is_same(old: object, new: object) -> bool:
    """Whether a result that was worked out anew can keep its old object, and spare its readers.

    Plain equality would not do: it takes the JSON value `1` for `true`.
    """
    if old is new or type(old) is not type(new):
        return old is new
    if isinstance(old, tuple) and isinstance(new, tuple):
        return len(old) == len(new) and all(map(is_, old, new))
    return isinstance(old, frozenset | str | int) and old == new


class Reader:
    """Asks queries of a database. With `reads`, it notes there what it was told."""

    def __init__(
        self, database: Database, reads: dict[Call, Any] | None = None, previous: Any = None
    ) -> None:
        self._database: Database | None = database
        self._reads = reads
        self.previous = previous  # The query's own last result, if it would rather revise that.

    def ask(self, *call: Any) -> Any:
        """The result of a query, given its function and arguments, or an input after None."""
        if self._database is None:
            raise RuntimeError("A read after its check has ended could go stale. Read it sooner.")
        result = self._database.result(call)
        if self._reads is not None:
            self._reads[call] = result
        return result

    def close(self) -> None:
        """Refuses further reads, which nothing would note."""
        self._database = self.previous = None


R = TypeVar("R", bound=Reader)


def query(function: Callable[Concatenate[R, P], T]) -> Callable[Concatenate[R, P], T]:
    """Makes a function of a context and hashable arguments into a query.

    This only ever saves time. A plain function is as correct, since its caller notes its reads.
    """

    @wraps(function)
    def ask(reader: R, /, *arguments: P.args, **named: P.kwargs) -> T:
        assert not named, "a query takes its arguments by position"
        result: T = reader.ask(function, *arguments)
        return result

    return ask
