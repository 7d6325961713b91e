"""Reads a domain as a set: variables with carriers, comparisons, and clauses that stay opaque."""

import re
from collections.abc import Collection, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from atlas_lsp.companions.ledger.syntax import (
    NAME,
    ClaimTerm,
    NotUnderstood,
    compared,
    find_word,
    name,
    number,
    parse,
)
from atlas_lsp.text.display import quote

MOST_CLAUSES = 100

_NAMES = rf"{NAME}(?:\s+{NAME})*?"
_MEMBERSHIP = re.compile(rf"({_NAMES})\s*(?:∈|:|\sin\s)\s*(.+)", re.DOTALL)
_INTERVAL = re.compile(r"([(\[])([^,]+),([^,]+)([)\]])")
_INFINITY = re.compile(r"\s*([-−]?|\+)\s*(?:∞|inf|infinity|oo)\s*")
_ONE_SIDED = re.compile(rf"{NAME}\s*([<>=!≤≥≠]=?[^<>=≤≥≠]+)")
# A comma that groups digits joins no clauses.
_PIECE = re.compile(
    r"""\d,\d{3}(?:,\d{3})*\b | \band\b | /\\ | [,∧∀∃()\[\]{}]
    | (?P<looser_than_and> \b(?:or|not|if|iff|implies|unless)\b | [-=]> | \\/ | \s\|\|\s | [∨¬→⇒↔⇔])
    """,
    re.VERBOSE,
)
# A clause that starts so makes the earlier clauses conditional.
_ALTERNATIVE = re.compile(r"(?:or|if|when|unless|otherwise|else)\b|∨|\\/")
# A variable with no carrier counts as real, unless an opaque clause names it with one of these.
_OTHER_KIND = re.compile(
    r"ℂ|\b(?:complex|imaginary|gaussian|quaternion|matri[xc]|vector|polynomial|function|operator"
    r"|float|residue|zmod|element|group|ring|field|set)",
    re.IGNORECASE,
)
# Lean's other kinds of number. Any other text after an `∈` may be a mere set of numbers.
_OTHER_CARRIER = re.compile(
    r"(?:ZMod|Fin|BitVec|U?Int\d+|Float(?:32)?|E?NNReal|EReal|NNRat|ENat)\b|[ℝℚ]≥0|ℕ∞"
)
_TWO_READINGS = re.compile(rf"[<≤]=?\s*(({NAME})\s*,\s*(?!\2\b){NAME})\s*[<≤]")
# Unless they are given a carrier, these are numbers that cannot be written exactly.
_CONSTANTS = frozenset(("π", "pi", "e", "inf", "infinity", "oo"))


class Carrier(IntEnum):
    """The kinds of number, each within the next."""

    NATURAL, INTEGER, RATIONAL, REAL, COMPLEX = range(5)

    @property
    def symbol(self) -> str:
        """Its letter, such as ℕ."""
        return "ℕℤℚℝℂ"[self]


_CARRIERS = {carrier.symbol: carrier for carrier in Carrier}
_CARRIERS |= dict(zip(("Nat", "Int", "Rat", "Real", "Complex"), Carrier, strict=True))


class Opaque(NamedTuple):
    """A clause that is not understood from `word` on. A citation must repeat it word for word.

    `start` is where the word is in the clause's text, if that is known.
    """

    text: str
    word: str
    start: int = 0

    def place_in(self, domain: str) -> int:
        """Where the word is in the text of the domain that has this clause."""
        # The clause's text is not always as written: `a, b ∈ S` gives `a ∈ S`.
        clause = re.search(rf"(?<!\w){re.escape(self.text)}(?!\w)", domain)
        return find_word(domain, self.word, clause.start() + self.start if clause else 0)

    def spelling(self, names: Mapping[str, str]) -> str:
        """Its text with some variables renamed, and with no spaces."""
        renamed = re.sub(NAME, lambda found: names.get(found[0], found[0]), self.text)
        return "".join(renamed.split())

    def mentions(self, names: Collection[str]) -> bool:
        """Whether one of some names is a word of it."""
        return any(word in names for word in re.findall(NAME, self.text))


class Domain(NamedTuple):
    """The points at which every clause holds.

    `carriers` has the variables in order of appearance, and None where the carrier is opaque.
    `undeclared` are those that are real only because nothing else is said.
    `named_carriers` has each carrier that is written out, as its letter or else as its text.
    """

    carriers: dict[str, Carrier | None]
    comparisons: list[ClaimTerm]
    opaque: list[Opaque]
    undeclared: list[str]
    named_carriers: dict[str, str]


class _DomainReader:
    """What the clauses of a domain have said so far."""

    def __init__(self) -> None:
        self.order: dict[str, None] = {}
        self.declared: dict[str, Carrier | None] = {}
        self.named_carriers: dict[str, str] = {}
        self.comparisons: list[tuple[str, list[ClaimTerm]]] = []
        self.opaque: list[Opaque] = []
        self.constants = set(_CONSTANTS)

    def take(self, clause: str, others: list[str]) -> None:
        """Reads a clause. `others` are the names that were listed before it, as in `a, b ∈ ℝ`."""
        if membership := _MEMBERSHIP.fullmatch(clause):
            for variable in [*others, *membership[1].split()]:
                self._take_member(variable, membership[2].strip())
        elif others and (shared := _ONE_SIDED.fullmatch(clause)):
            self.constants -= {*others, clause[: shared.start(1)].strip()}
            for one in [*(other + shared[1] for other in others), clause]:
                self.take(one, [])
        else:
            try:
                self._note(clause, parse(clause, "comparison").conjuncts())
                self.opaque += [Opaque(other, other) for other in others]
            except NotUnderstood as error:
                text = ", ".join([*others, clause])
                start = len(text) - len(clause) + (error.start if error.word else 0)
                self.opaque.append(Opaque(text, error.word or clause, start))

    def _take_member(self, variable: str, of: str) -> None:
        self.order[variable] = None
        clause, known = f"{variable} ∈ {of}", self.declared.get(variable)
        carrier = _CARRIERS.get(plain := of.removesuffix("⁺").removesuffix("+"))
        if carrier is not None:
            if known is None or carrier <= known or variable not in self.named_carriers:
                self.named_carriers[variable] = carrier.symbol
            if plain != of:
                self._note(clause, [compared(name(variable), ">", number(0))])
        elif (bounds := _bounds_in(variable, of)) is not None:
            carrier = Carrier.REAL
            self._note(clause, bounds)
        else:
            self.opaque.append(Opaque(clause, of.split()[0], len(clause) - len(of)))
            if _OTHER_CARRIER.match(of):
                self.named_carriers.setdefault(variable, of)
        self.declared[variable] = min(
            (one for one in (known, carrier) if one is not None), default=None
        )

    def _note(self, clause: str, comparisons: list[ClaimTerm]) -> None:
        # Not in the terms' order, since `a > b` is kept as `b < a`.
        used = [variable for one in comparisons for variable in one.names()]
        written = [word for word in re.findall(NAME, clause) if word in used]
        self.order |= dict.fromkeys(written + used)
        self.comparisons.append((clause, comparisons))

    def domain(self) -> Domain:
        constants, comparisons = self.constants - self.declared.keys(), []
        for clause, terms in self.comparisons:
            comparisons += [one for one in terms if constants.isdisjoint(one.names())]
            if found := [word for one in terms for word in one.names() if word in constants]:
                self.opaque.append(Opaque(clause, found[0]))
        variables = [variable for variable in self.order if variable not in constants]
        kinds = [clause for clause in self.opaque if _OTHER_KIND.search(clause.text)]
        undeclared = [
            variable
            for variable in variables
            if variable not in self.declared and not any(k.mentions([variable]) for k in kinds)
        ]
        known = dict.fromkeys(undeclared, Carrier.REAL) | self.declared
        carriers = {variable: known.get(variable) for variable in variables}
        return Domain(carriers, comparisons, self.opaque, undeclared, self.named_carriers)


def read_domain(text: str) -> Domain:
    """The set that a text describes. What cannot be read of it is opaque."""
    clauses = list(_clauses(text))
    if len(clauses) > MOST_CLAUSES:
        return Domain({}, [], [Opaque(text, clauses[MOST_CLAUSES])], [], {})
    clauses = _with_lists_joined(clauses)
    if alternative := next(filter(None, map(_ALTERNATIVE.match, clauses)), None):
        return Domain({}, [], [Opaque(text, alternative[0])], [], {})
    reading, listed, previous = _DomainReader(), [], ""
    for clause in clauses:
        if re.fullmatch(NAME, clause):
            listed.append(clause)
            continue
        # In `0 < x, y, z < 1` it is not clear which bounds are y's.
        if listed and re.search(rf"[<>=≤≥≠]\s*{NAME}$", previous) and _ONE_SIDED.fullmatch(clause):
            reading.opaque.append(Opaque(", ".join([*listed, clause]), listed[0]))
        else:
            reading.take(clause, listed)
        listed, previous = [], clause
    reading.opaque += [Opaque(word, word) for word in listed]
    return reading.domain()


def two_readings_in(text: str) -> str:
    """A remark for a message, if a domain may have meant `0 < a, b < 1` to bound both. Else ""."""
    found = _TWO_READINGS.search(text)
    return f" (the comma in {quote(found[1])} ends a clause)" if found else ""


def _with_lists_joined(clauses: list[str]) -> list[str]:
    """Joins a list of values to its clause, so that `n = 1, 2, 3` is not read as `n = 1`."""
    joined: list[str] = []
    for at, clause in enumerate(clauses):
        is_item = bool(joined) and _is_value(clause) and not _is_value(joined[-1])
        # A name may open a later clause, as in `a, b ∈ ℝ`, or be a word, as in `n > 2, odd`.
        if is_item and re.fullmatch(NAME, clause):
            is_item = len(clause) < 3 and not any(map(_has_subject, clauses[at + 1 :]))
        if is_item:
            joined[-1] += f", {clause}"
        else:
            joined.append(clause)
    return joined


def _has_subject(clause: str) -> bool:
    return bool(re.match(NAME, clause)) and not re.fullmatch(NAME, clause)


def _is_value(clause: str) -> bool:
    """Whether a clause says nothing by itself, as `2`, `n - 1`, `√2`, `…` and `etc.` do not."""
    if re.fullmatch(r"[^\w<>=≤≥≠∣|]*(?:[\d./]+|etc\.?|so on)?", clause):
        return True
    try:
        parse(clause, "sum")
    except NotUnderstood:
        return False
    return True


def _clauses(text: str) -> Iterator[str]:
    for part in _split(text, (",",)):
        is_loose = any(found["looser_than_and"] for found in _outside_brackets(part))
        for clause in [part] if is_loose else _split(part, ("∧", "and", "/\\")):
            inner = clause[1:-1].strip()
            is_enclosed = clause[0] + clause[-1] == "()" and not re.search(r"[()]", inner)
            yield from _clauses(inner) if is_enclosed else [clause]


def _split(text: str, joins: Collection[str]) -> list[str]:
    parts, start = [], 0
    for found in _outside_brackets(text):
        if found[0] in "∀∃":  # Its scope runs to the end.
            break
        if found[0] in joins:
            parts.append(text[start : found.start()])
            start = found.end()
    return list(filter(None, map(str.strip, [*parts, text[start:]])))


def _outside_brackets(text: str) -> Iterator[re.Match[str]]:
    depth = 0
    for found in _PIECE.finditer(text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if depth == 0:
            yield found


def _bounds_in(variable: str, interval: str) -> list[ClaimTerm] | None:
    """The comparisons that an interval stands for. None if it is no interval of reals."""
    if not (parts := _INTERVAL.fullmatch(interval)):
        return None
    opening, low, high, closing = parts.groups()
    bounds = []
    for end, bracket, is_low in (low, opening, True), (high, closing, False):
        if infinity := _INFINITY.fullmatch(end):
            if bracket in "[]" or (infinity[1] in ("-", "−")) != is_low:
                return None
            continue
        try:
            sides = parse(end, "sum"), name(variable)
        except NotUnderstood:
            return None
        left, right = sides if is_low else sides[::-1]
        bounds.append(compared(left, "≤" if bracket in "[]" else "<", right))
    return bounds
