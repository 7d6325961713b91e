"""Queries: functions whose results are reused for as long as their inputs stay the same.

A query reads only through its `QueryReader`, which records each read. The next `Database` reuses
the query's result if every recorded read gives the same object, and reruns the query otherwise.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import wraps
from operator import is_
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

Call = tuple[Any, ...]  # A query's function and then its arguments, or None and an input's name.
Reads = dict[Call, Any]  # The calls that a query made, each with its result.


class Database(dict[Call, Any]):
    """The result of each call for one set of inputs, worked out when it is first looked up.

    An input that is not among `inputs` is got from `fetch`.
    """

    def __init__(
        self,
        inputs: Mapping[Hashable, object],
        fetch: Callable[[Any], object],
        reader: "type[QueryReader]",
        earlier: "Database | None" = None,
    ) -> None:
        self._inputs = inputs
        self._fetch: Callable[[Any], object] | None = fetch
        self._reader = reader
        self.reads: dict[Call, Reads] = {}  # What each query read.
        self._earlier_results: Mapping[Call, Any] = earlier or {}
        self._earlier_reads: Mapping[Call, Reads] = earlier.reads if earlier else {}

    def __missing__(self, call: Call) -> Any:
        if call[0] is None:
            value, was = self._input(call[1]), self._earlier_results.get(call)
            # Reads are compared by identity, so an unchanged input must keep its earlier object.
            return self.setdefault(call, was if was == value else value)
        previous = None
        if (reads := self._earlier_reads.get(call)) is not None:
            previous = self._earlier_results[call]
            # In the order of reading, since a later read may make sense only after an earlier one.
            for read, was in reads.items():
                if self[read] is not was:
                    break
            else:
                self[call], self.reads[call] = previous, reads
                return previous
        reads = {}
        reader = self._reader(self, reads, previous)
        result = call[0](reader, *call[1:])
        reader.close()
        if previous is not None and is_same(previous, result):
            result = previous
        self[call], self.reads[call] = result, reads
        return result

    def _input(self, name: Hashable) -> object:
        if name in self._inputs:
            return self._inputs[name]
        return self._fetch(name) if self._fetch else None

    def inputs_read(self) -> list[Hashable]:
        """The name of each input that has been read so far."""
        return [call[1] for call in list(self) if call[0] is None]

    def finish(self) -> None:
        """Fetches no more inputs, and lets go of the earlier database so that it can be freed."""
        self._earlier_results, self._earlier_reads, self._fetch = {}, {}, None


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
        self, database: Database, reads: Reads | None = None, previous: Any = None
    ) -> None:
        self._database: Database | None = database
        self._reads = reads
        # The query's last result, which it may update instead of starting anew.
        self.previous = previous

    def ask(self, call: Call) -> Any:
        """The result of a query, or the value of an input."""
        if self._database is None:
            raise RuntimeError(
                "A context was read after its check ended. Read it inside the check."
            )
        result = self._database[call]
        if self._reads is not None:
            self._reads[call] = result
        return result

    def close(self) -> None:
        """Refuses further reads, since they would no longer be recorded."""
        self._database = self.previous = None


R = TypeVar("R", bound=QueryReader)


def query(function: Callable[[R, *Arguments], T]) -> Callable[[R, *Arguments], T]:
    """Makes a function of a context and hashable arguments into a query.

    This only ever saves time. A plain function is as correct, since its caller records its reads.
    """

    @wraps(function)
    def ask(reader: R, *arguments: *Arguments) -> T:
        result: T = reader.ask((function, *arguments))
        return result

    return ask
