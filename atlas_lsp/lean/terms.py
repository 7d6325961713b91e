"""Reads the structure of a statement: which names it binds, and how its operators group.

The result is the statement in postfix order, with no brackets that change nothing and with its
bound names numbered. Two statements with the same postfix form are the same theorem. Lean's syntax
has no end, so where a symbol is unknown the brackets around and beside it are kept: the form may
then differ for the same theorem, but never agrees for different ones.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, takewhile
from typing import NamedTuple

from atlas_lsp.lean import MAX_NESTING
from atlas_lsp.lean.groups import Item, grouped, index_of, is_name, names_in
from atlas_lsp.lean.operators import (
    APPLICATION,
    BINDERS,
    INFIX,
    MODULUS,
    POSTFIX,
    PREFIX,
    SAME_NAME,
    SEPARATORS,
    is_known,
)
from atlas_lsp.lean.tokens import LOCAL_DEFINITIONS, LeanError

# `(a b : T)` is read as `(a : T) (b : T)`. This bounds how much that may repeat.
_MOST_REPEATS = 50
_INTERPOLATED = re.compile(r"\{\s*+([^\W\d][\w']*+)")  # The `n` of `s!"{n}"`.
_HEADER_END = dict.fromkeys(BINDERS, ",") | {"fun": "=>", "if": "else"}


class Term(NamedTuple):
    """A statement in postfix order, and the first part of each name that it does not bind."""

    postfix: list[str]
    free_names: set[str]


def read_term(statement: str) -> Term:
    """Reads a statement that has no comment. Raises `LeanError` if it is past a limit."""
    items = grouped(statement)
    reader = _TermReader(budget=_MOST_REPEATS * len(statement))
    colon = next((at for at, one in enumerate(items) if not (one.inside or is_name(one))), -1)
    if items and items[colon].text == ":":
        pending = reader.bind("∀", items[:colon], 0) if colon else []
        reader.expression(items[colon + 1 :], 0)
        reader.finish(pending, -1)
    else:
        reader.expression(items, 0)
    return Term(reader.postfix, reader.free_names)


class _Bound:
    """A bound name. It gets its `label` when it is first used."""

    def __init__(self, name: str, label: str = "") -> None:
        self.name = name
        self.label = label
        self.is_visible = True


class _Definition(NamedTuple):
    """The names that a `let` binds after its value, and the parameters that it binds within it."""

    binds: list[_Bound]
    parameters: list["_Pending"]


class _Pending(NamedTuple):
    """An operator that awaits the end of its last operand, and the names that it binds there."""

    symbol: str
    reach: int  # It takes in each later operator of at least this precedence.
    binds: Sequence[_Bound] = ()


class _TermReader:
    """Writes expressions in postfix order, by the shunting-yard method."""

    def __init__(self, budget: int) -> None:
        self.postfix: list[str] = []
        self.free_names: set[str] = set()
        self._scope: dict[str, list[_Bound]] = {}
        self._labels = 0
        self._budget = budget

    def expression(self, items: Sequence[Item], depth: int) -> None:
        """Reads all that is between two brackets."""
        self._budget -= len(items)
        if depth > MAX_NESTING or self._budget < 0:
            raise LeanError(f"binders nest deeper than the limit of {MAX_NESTING} levels")
        while len(items) == 1 and items[0].text == "(" and not _is_a_form(items[0].inside):
            items = items[0].inside
        headers, is_certain = _headers(items), _is_certain(items)
        pending: list[_Pending] = []
        defining: _Definition | None = None  # A `let` whose value is still being read.
        at, has_operand = 0, False
        while at < len(items):
            item, at = items[at], at + 1
            word = item.text
            if defining and (word in (";", "then", "do") or (item.opens_line and has_operand)):
                self._end_definition(defining, pending)
                defining = None
            if word == ";" or (has_operand and self._postfix(item, pending, depth)):
                continue
            if has_operand and word in INFIX:
                precedence, reach = INFIX[word]
                self.finish(pending, precedence)
                pending.append(_Pending(word, reach))
                has_operand = False
                continue
            if word == "|" and (arrow := index_of(items, at, "=>", before="|")) is not None:
                # An alternative of a `match`. Its names stay as they are: some are constructors.
                self.finish(pending, -2)
                pending += _Pending("|", -1), self._shadow(list(names_in(items[at:arrow])))
                self.postfix.append("|")
            if has_operand:
                self.finish(pending, APPLICATION)
                pending.append(_Pending("apply", APPLICATION + 1))
            arrow_binds = not has_operand and _is_arrow_binder(items[at - 1 : at + 1])
            has_operand = not (word in PREFIX or at - 1 in headers or arrow_binds)
            if arrow_binds:
                pending += self.bind("∀" if items[at].text == "→" else "×", [item], depth)
                at += 1
            elif word in PREFIX:
                pending.append(_Pending(f"prefix {word}", PREFIX[word]))
            elif (end := headers.get(at - 1)) is not None:
                read_header = self._branches if word == "if" else partial(self.bind, word)
                pending += read_header(items[at:end], depth)
                at = end + 1
            elif word in LOCAL_DEFINITIONS or word == "for":
                self.postfix.append(word)
                if at < len(items) and items[at].text in ("rec", "mut"):
                    at += 1
                heading = list(
                    takewhile(_may_be_bound, map(items.__getitem__, range(at, len(items))))
                )
                defining = self._start_definition(heading, pending, depth) if heading else defining
                at += len(heading)
            elif items[at : at + 1] and items[at].text == ":=" and is_name(item) and depth:
                self.postfix.append(word)  # A field or an argument, by name.
            else:
                self._operand(item, depth, keep_brackets=not is_certain)
        self.finish(pending, -2)

    def finish(self, pending: list[_Pending], precedence: int) -> None:
        """Writes the pending operators whose operands end at an operator of this precedence."""
        while pending and pending[-1].reach > precedence:
            symbol, _, binds = pending.pop()
            for bound in binds:
                self._scope[bound.name].pop()
            labels = "".join(bound.label for bound in binds)
            if symbol:  # A hypothesis that nothing refers to is an implication.
                self.postfix.append("→" if symbol == "∀" and not labels else symbol + labels)

    def bind(self, symbol: str, header: Sequence[Item], depth: int) -> list[_Pending]:
        """Reads the binders between a quantifier and its comma, one pending operator for each."""
        pending = []
        split = next(
            (at for at, one in enumerate(header) if not (one.inside or is_name(one))), len(header)
        )
        for names, condition in _binders(header[:split], header[split:]):
            for name in names:
                ahead = index_of(condition, 0, "with") is not None  # `∑ i ∈ s with 0 < i`.
                binds = self._declare(name) if ahead else []
                if condition and condition[0].text == ":":
                    self.expression(condition[1:], depth + 1)
                else:
                    self.expression([Item("_"), *condition], depth + 1)
                reach = INFIX["×"][1] if symbol == "×" else BINDERS.get(symbol, 0)
                pending.append(_Pending(symbol, reach, binds or self._declare(name)))
        return pending

    def _declare(self, binder: Item) -> list[_Bound]:
        """Brings a name, or those of a pattern such as `⟨a, b⟩`, into scope."""
        binds = [_Bound(name) for name in names_in([binder])]
        for bound in binds:
            self._scope.setdefault(bound.name, []).append(bound)
        if binder.inside:
            self.postfix += map(self._name, _flat([binder]))
        return binds

    def _shadow(self, names: list[str]) -> _Pending:
        """Brings names into scope that keep their spelling."""
        binds = [_Bound(name, name) for name in names]
        for bound in binds:
            self._scope.setdefault(bound.name, []).append(bound)
        return _Pending("", -1, binds)

    def _start_definition(
        self, heading: Sequence[Item], pending: list[_Pending], depth: int
    ) -> _Definition:
        """Reads what a `let` or a `for` binds, as in `x`, `f (n : ℕ)`, `some x` and `⟨a, b⟩`."""
        first, *rest = heading
        binds = self._declare(first)
        if not first.inside:
            self.postfix.append(self._name(first.text))
        for bound in binds:  # They are not in scope in their own value.
            self._scope[bound.name].pop()
        parameters = self.bind("fun", rest, depth) if rest else []
        pending += (one._replace(reach=-1) for one in parameters)  # They outlast the `:=`.
        is_function = all(item.text in "({[" for item in rest)
        return _Definition(binds, parameters if is_function else [])

    def _end_definition(self, definition: _Definition, pending: list[_Pending]) -> None:
        for parameter in definition.parameters:
            for bound in parameter.binds:
                bound.is_visible = False
        for bound in definition.binds:
            self._scope[bound.name].append(bound)
        pending.append(_Pending("", -1, definition.binds))

    def _branches(self, header: Sequence[Item], depth: int) -> list[_Pending]:
        """Reads what is between an `if` and its `else`."""
        if header and header[0].text == "let":  # What it binds is in scope after the `then`.
            self.expression(header, depth + 1)
            return [_Pending("if", 0)]
        then = index_of(header, 0, "then") or 0
        condition, is_named = header[:then], then > 2 and header[1].text == ":"
        self.expression(condition[2:] if is_named else condition, depth + 1)
        named = self._declare(condition[0]) if is_named else []
        self.expression(header[then + 1 :], depth + 1)
        return [_Pending("if", 0, named)]

    def _postfix(self, item: Item, pending: list[_Pending], depth: int) -> bool:
        """Reads a postfix operator, if this is one."""
        if item.text == "[" and item.inside and item.inside[0].text in MODULUS:
            self.finish(pending, INFIX["≡"][0] + 1)
        elif not (item.text in POSTFIX or (item.hugs and item.text[0] in ".[")):
            return False
        if item.text == "[":
            self.expression(item.inside, depth + 1)
            self.postfix.append("index")
        else:
            self.postfix.append(item.text)
        return True

    def _operand(self, item: Item, depth: int, *, keep_brackets: bool) -> None:
        inside = item.inside
        if not inside:
            head, *fields = item.text.split(".") if is_name(item) else [item.text]
            if self._bound(head):
                self.postfix += self._name(head), *(f".{field}" for field in fields)
            else:
                self.postfix.append(SAME_NAME.get(item.text, item.text))
                names = (
                    [head] if is_name(item) else _INTERPOLATED.findall(head) if item.hugs else []
                )
                self.free_names.update(one for one in names if one != "_" and not self._bound(one))
            return
        bar = index_of(inside, 0, "|", "//") if item.text == "{" else None
        if bar and _is_a_binder(inside[:bar]):
            pending = self.bind(f"{{{inside[bar].text}", inside[:bar], depth)
            self.expression(inside[bar + 1 :], depth + 1)
            self.finish(pending, -1)
            return
        if bar and inside[bar].text == "|" and _are_binders(header := inside[bar + 1 :]):
            pending = []  # The image of a set, as in `{2 * n | n : ℕ}`.
            for _, binder in groupby(header, key=lambda one: one.text == ","):
                if (items := list(binder))[0].text != ",":
                    pending += self.bind("image", items, depth)
            self.expression(inside[:bar], depth + 1)
            self.finish(pending, -1)
            return
        self.expression(inside, depth + 1)
        is_idle = len(inside) == 1 or (not keep_brackets and _is_certain(inside))
        if item.text != "(" or not is_idle or _is_a_form(inside):
            self.postfix.append(f"{item.text}…")

    def _name(self, name: str) -> str:
        if not (bound := self._bound(name)):
            return name
        if not bound.label:
            self._labels += 1
            bound.label = f"${self._labels}"
        return bound.label

    def _bound(self, name: str) -> _Bound | None:
        for bound in reversed(self._scope.get(name, ())):
            if bound.is_visible:
                return bound
        return None


def _is_a_form(inside: Sequence[Item]) -> bool:
    """Whether parentheses mean something themselves, as in `(a, b)`, `(x : ℝ)` and `(· + 1)`."""
    at, headers = 0, _headers(inside)
    while at < len(inside):
        if inside[at].text in SEPARATORS:
            return True
        at = headers.get(at, at) + 1
    return any(item.text == "·" for item in inside)


def _is_certain(items: Sequence[Item]) -> bool:
    """Whether it is known how all of these group."""
    opened = sum(item.text in _HEADER_END for item in items)
    return all(map(is_known, items)) and (not opened or opened == len(_headers(items)))


def _is_arrow_binder(pair: Sequence[Item]) -> bool:
    """Whether two items are such as `(n : ℕ) →`, which binds `n` as `∀` does, or `(n : ℕ) ×`."""
    if len(pair) < 2 or pair[1].text not in ("→", "×") or pair[0].text not in "({⦃[":
        return False
    after_names = next((one.text for one in pair[0].inside if not is_name(one)), "")
    return pair[0].text == "[" or (after_names == ":" and is_name(pair[0].inside[0]))


def _is_a_binder(items: Sequence[Item]) -> bool:
    """Whether what comes before the bar of `{… | …}` names the elements, as `x ∈ s` does."""
    follows = len(items) == 1 or items[1].text in (":", "∈")
    return follows and (is_name(items[0]) or items[0].text in ("(", "⟨"))


def _are_binders(items: Sequence[Item]) -> bool:
    """Whether what follows the bar of `{… | …}` binds names, as `n : ℕ` and `(n : ℕ)` do."""
    return bool(items) and (all(one.text == "(" for one in items) or _is_a_binder(items[:2]))


def _may_be_bound(item: Item) -> bool:
    return bool(item.inside) or is_name(item) or item.text[0] == "."


def _headers(items: Sequence[Item]) -> dict[int, int]:
    """For the index of each quantifier, `fun` and `if`, that of its comma, `=>` or `else`."""
    ends: dict[int, int] = {}
    waiting: dict[str, list[int]] = {}
    for at, item in enumerate(items):
        if closer := _HEADER_END.get(item.text):
            if items[at + 1 : at + 2] and items[at + 1].text != "|":
                waiting.setdefault(closer, []).append(at)
        elif waiting.get(item.text):
            ends[waiting[item.text].pop()] = at
    return ends


def _binders(
    names: Sequence[Item], condition: Sequence[Item]
) -> Iterator[tuple[Sequence[Item], Sequence[Item]]]:
    """Each group of a header such as `(a b : ℕ) [Ring R] x y > 0`: its names, and their type."""
    for item in names or [Item("_")]:
        inside = item.inside
        colon = next((at for at, one in enumerate(inside) if not is_name(one)), len(inside))
        is_typed = 0 < colon < len(inside) and inside[colon].text == ":"
        if item.text == "[" and not is_typed:
            yield [Item("_")], [Item(":"), *inside]
        elif colon and item.text != "⟨" and (colon == len(inside) or inside[colon].text != ","):
            yield inside[:colon], inside[colon:]
        else:
            yield [item], condition


def _flat(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        yield item.text
        if item.inside:
            yield from _flat(item.inside)
            yield f"{item.text}…"
