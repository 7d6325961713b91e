"""Reads statements and the clauses of domains into terms. Nothing here is ever run as code."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from atlas_lsp.companions.ledger.numbers import Number, spelt

# With no more symbols than this, no term is too deep to walk.
MOST_SYMBOLS = 300
NAME = r"[A-Za-zΑ-Ωα-ωϵℓ][A-Za-z0-9_₀-₉'′]*"

_GRAMMAR = rf"""
?formula: implication | implication ("↔" | "⇔" | "<->") implication -> iff
?implication: any | any ("→" | "⇒" | "->" | "=>") implication -> implies
?any: all | any ("∨" | "or" | "\\/") all -> either
?all: negation | all ("∧" | "and" | "/\\") negation -> both
?negation: fact | ("¬" | "not") negation -> untrue
?fact: comparison
    | sum ("∣" | "|") sum -> divides
    | sum "∤" sum -> does_not_divide
    | sum "is" "prime" -> prime
    | sum "is" "even" -> even
    | sum "is" "odd" -> odd
    | "(" formula ")"
comparison: sum (RELATION sum)+

?sum: product | sum "+" product -> add | sum ("-" | "−") product -> subtract
?product: signed
    | product ("*" | "·" | "⋅" | "×") signed -> multiply
    | product ("/" | "÷") signed -> divide
    | product "%" signed -> remainder
?signed: power | ("-" | "−") signed -> negative | "+" signed
?power: atom | atom ("^" | "**") signed -> power | atom SUPERSCRIPT -> superscript
?atom: NUMBER -> number | NAME -> name | "(" sum ")" | "|" sum "|" -> absolute

RELATION: /<=|>=|!=|==|<(?!->)|=(?!>)|[>≤≥≠⩽⩾]/
NUMBER: /[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{{1,3}})?/
NAME: /{NAME}/
SUPERSCRIPT: /[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱᵃᵇᶜᵈʲᵏᵐᵖʳˢᵗˣʸᶻ]+/
%ignore /\s+/
"""
_SPELLINGS = {"<=": "≤", "⩽": "≤", ">=": "≥", "⩾": "≥", "!=": "≠", "==": "="}
_REVERSED = {">": "<", "≥": "≤"}
_WORD = re.compile(r"[\w.']+|\S")
_SYMBOL = re.compile(r"[A-Za-z0-9]{1,100}|\S")  # A very long number counts as several.

RELATIONS = ("=", "≠", "<", "≤")


class ClaimTerm(NamedTuple):
    """A number or a name, which has `text`, or an operation on other terms."""

    operator: str
    operands: tuple["ClaimTerm", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["ClaimTerm"]:
        """This term and all that it is made of, from left to right."""
        waiting = [self]
        while waiting:
            yield (term := waiting.pop())
            waiting += reversed(term.operands)

    def names(self) -> list[str]:
        """The variables in it, each once."""
        return list(dict.fromkeys(one.text for one in self.walk() if one.operator == "name"))

    def is_curved(self) -> bool:
        """Whether it anywhere multiplies two variables, divides by one, or has one in a power."""
        return any(map(_curves, self.walk()))

    def substituted(self, terms: Mapping[str, "ClaimTerm"]) -> "ClaimTerm":
        """The same with terms in place of some of its variables."""
        if self.operator == "name":
            return terms.get(self.text, self)
        operands = [one.substituted(terms) for one in self.operands]
        if self.operator in RELATIONS:  # Its one spelling depends on the names.
            return compared(operands[0], self.operator, operands[1])
        return self._replace(operands=tuple(operands))

    def conjuncts(self) -> list["ClaimTerm"]:
        """The terms that must each hold for this one to."""
        if self.operator != "and":
            return [self]
        return [part for one in self.operands for part in one.conjuncts()]


def _curves(operation: ClaimTerm) -> bool:
    sign = operation.operator.split()[-1]  # "total /" divides as "/" does.
    varies = (bool(operand.names()) for operand in operation.operands)
    if sign in ("/", "%", "divides"):
        return bool(operation.operands[0 if sign == "divides" else 1].names())
    return (sign == "*" and all(varies)) or (sign == "^" and any(varies))


def term(operator: str, *operands: ClaimTerm) -> ClaimTerm:
    """An operation on some terms."""
    return ClaimTerm(operator, operands)


def name(text: str) -> ClaimTerm:
    """A variable."""
    return ClaimTerm("name", text=text)


def number(value: Number) -> ClaimTerm:
    """A number."""
    return ClaimTerm("number", text=spelt(value))


def compared(left: ClaimTerm, relation: str, right: ClaimTerm) -> ClaimTerm:
    """A comparison in its one spelling, so that `x ≥ 0` and `0 ≤ x` are equal."""
    relation = _SPELLINGS.get(relation, str(relation))
    if relation in _REVERSED:
        return term(_REVERSED[relation], right, left)
    return term(relation, *(sorted((left, right)) if relation in "=≠" else (left, right)))


class NotUnderstood(Exception):
    """A text cannot be read from `word` on, which is at `start`. It is empty at the text's end."""

    def __init__(self, text: str, at: int) -> None:
        found = _WORD.search(text, at)
        self.word, self.start = (found[0], found.start()) if found else ("", len(text))


def find_word(text: str, word: str, after: int = 0) -> int:
    """Where a word first stands alone in a text, from `after` on. Else where it is part of one."""
    alone = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(text, after)
    return alone.start() if alone else max(after, text.find(word, after))


class TooLong(NotUnderstood):
    """A text has more than `MOST_SYMBOLS`."""


def _operation(operator: str) -> Any:
    return lambda _, *operands: term(operator, *operands)


@v_args(inline=True)
class _Terms(Transformer[Token, ClaimTerm]):
    add, subtract, multiply, divide, remainder, power = map(_operation, "+-*/%^")
    both, either, untrue, iff = map(_operation, ("and", "or", "not", "iff"))
    negative, absolute, divides = map(_operation, ("negative", "abs", "divides"))
    prime, even, odd = map(_operation, ("prime", "even", "odd"))

    def number(self, digits: Token) -> ClaimTerm:
        return ClaimTerm("number", text=digits.value)

    def name(self, letters: Token) -> ClaimTerm:
        return name(letters.value)

    def superscript(self, base: ClaimTerm, raised: Token) -> ClaimTerm:
        try:
            return term("^", base, parse(unicodedata.normalize("NFKC", raised), "sum"))
        except NotUnderstood:
            error = NotUnderstood(raised, 0)
            error.word, error.start = str(raised), raised.start_pos or 0
            raise error from None

    def does_not_divide(self, divisor: ClaimTerm, value: ClaimTerm) -> ClaimTerm:
        return term("not", term("divides", divisor, value))

    def implies(self, premise: ClaimTerm, conclusion: ClaimTerm) -> ClaimTerm:
        return term("or", term("not", premise), conclusion)

    def comparison(self, *parts: Any) -> ClaimTerm:
        links = [compared(*parts[at : at + 3]) for at in range(0, len(parts) - 1, 2)]
        return term("and", *links) if links[1:] else links[0]


@cache
def _parser() -> Lark:
    starts = ["formula", "comparison", "sum"]
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start=starts, transformer=_Terms())


def parse(text: str, start: str, variables: Collection[str] | None = None) -> ClaimTerm:
    """Reads a `formula`, a `comparison` or a `sum`, whose names must be `variables` if given.

    Raises `NotUnderstood` at the first word that cannot be read.
    """
    if len(_SYMBOL.findall(text)) > MOST_SYMBOLS:
        raise TooLong(text, 0)
    parser, at = _parser().parse_interactive(text, start), 0
    try:
        for token in parser.iter_parse():
            at = token.start_pos or 0
            if token.type == "NAME" and variables is not None and token not in variables:
                raise NotUnderstood(text, at)
        at = len(text)
        read: ClaimTerm = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        raise NotUnderstood(text, max(at, error.pos_in_stream or 0)) from None
    return read
