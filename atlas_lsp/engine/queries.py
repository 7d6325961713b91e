"""Queries: functions whose results are reused for as long as their inputs stay the same.

A query reads only through its `QueryReader`, which records each read. The next `Database` reuses
the query's result if every recorded read gives the same object, and reruns the query otherwise.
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
    """One set of inputs, and the results of the queries that have been asked of them.

    An input that is not among `inputs` is got from `fetch` when it is first read.
    """

    def __init__(
        self,
        inputs: Mapping[Hashable, object],
        fetch: Callable[[Any], object],
        reader: "type[QueryReader]",
        earlier: "Database | None" = None,
    ) -> None:
        self._earlier_inputs = earlier.inputs if earlier else {}
        self.inputs: dict[Hashable, object] = {}
        for name, value in inputs.items():
            self._store(name, value)
        self._fetch: Callable[[Any], object] | None = fetch
        self._reader = reader
        self.memos: dict[Call, _Memo] = {}
        self._earlier = earlier.memos if earlier else {}

    def result(self, call: Call) -> Any:
        """What a call gives for these inputs."""
        if call[0] is None:
            if self._fetch and call[1] not in self.inputs:
                self._store(call[1], self._fetch(call[1]))
            return self.inputs.get(call[1])
        if (memo := self.memos.get(call)) is None:
            memo = self.memos[call] = self._renewed(call, self._earlier.get(call))
        return memo.result

    def _store(self, name: Hashable, value: object) -> None:
        # Reads are compared by identity, so an unchanged input must keep its earlier object.
        was = self._earlier_inputs.get(name)
        self.inputs[name] = was if was == value else value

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

    def finish(self) -> None:
        """Fetches no more inputs, and lets go of the earlier database so that it can be freed."""
        self._earlier, self._earlier_inputs, self._fetch = {}, {}, None


def is_same(old: object, new: object) -> bool:
    """Whether a recomputed result is unchanged, so that the queries that read it need not rerun.

    Plain equality would not do: it takes the JSON value `1` for `true`.
    """
    if old is new or type(old) is not type(new):
        return old is new
    if isinstance(old, tuple) and isinstance(new, tuple):
        return len(old) == len(new) and all(map(is_, old, new))
    return isinstance(old, frozenset | str | int) and old == new


class QueryReader:
    """Asks queries of a database, and records each call and its result in `reads` if given."""

    def __init__(
        self, database: Database, reads: dict[Call, Any] | None = None, previous: Any = None
    ) -> None:
        self._database: Database | None = database
        self._reads = reads
        # The query's last result, which it may update instead of starting anew.
        self.previous = previous

    def ask(self, *call: Any) -> Any:
        """Reads a query as `ask(function, *arguments)`, or an input as `ask(None, name)`."""
        if self._database is None:
            raise RuntimeError(
                "A context was read after its check ended. Read it inside the check."
            )
        result = self._database.result(call)
        if self._reads is not None:
            self._reads[call] = result
        return result

    def close(self) -> None:
        """Refuses further reads, since they would no longer be recorded."""
        self._database = self.previous = None


R = TypeVar("R", bound=QueryReader)


def query(function: Callable[Concatenate[R, P], T]) -> Callable[Concatenate[R, P], T]:
    """Makes a function of a context and hashable arguments into a query.

    This only ever saves time. A plain function is as correct, since its caller records its reads.
    """

    @wraps(function)
    def ask(reader: R, /, *arguments: P.args, **named: P.kwargs) -> T:
        assert not named, "a query takes its arguments by position"
        result: T = reader.ask(function, *arguments)
        return result

    return ask
