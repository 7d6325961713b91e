"""Section variables, and which of them Lean gives to a theorem.

Lean's rule: those that the statement mentions or that `include` names, those that their types
mention in turn, and then each instance all of whose variables are there, unless `omit` names it.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from atlas_lsp.lean import MAX_VARIABLES
from atlas_lsp.lean.terms import read_term
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS, WHOLE_NAME, LeanError, spelt_tokens, tokens_in

# Lean makes an undeclared name of this shape, in a variable's type, into a variable of its own.
_AUTOMATIC = re.compile(r"[A-Za-zα-ω][0-9'₀-₉_]*+")
_INSTANCE = re.compile("inst(?![a-z])")
_SYMBOL = re.compile(r'"\s*+([^"\s]++)')
_UNIVERSE = re.compile(r"\b(?:Type|Sort)\s*+(?:\([^()]*+\)|[\w']++)|\.\{[^}]*+\}")


class _Variable(NamedTuple):
    """A section variable. Variables refer to one another by their place in `Variables.declared`."""

    name: str  # Empty for an instance with no name.
    bracket: str  # Empty for one that Lean adds by itself, and that is never written.
    type: str  # With its colon, if it has a name.
    group: int  # The same for those that share a pair of brackets.
    needs: frozenset[int]

    @property
    def is_instance(self) -> bool:
        """Whether Lean finds it by its type. Its library writes `{_ : BEq α}` for such a one."""
        return self.bracket == "[" or self.name == "_" or bool(_INSTANCE.match(self.name))


class Variables(NamedTuple):
    """The section variables in scope. A command gives a new value, so each scope keeps its own."""

    declared: tuple[_Variable, ...] = ()
    included: frozenset[int] = frozenset()
    omitted: frozenset[int] = frozenset()
    notations: tuple[tuple[str, frozenset[int]], ...] = ()  # Each symbol, and what it mentions.

    def declare(self, binders: str, constants: Container[str]) -> "Variables":
        """After `variable BINDERS`. `constants` are the names that the file has defined."""
        declared, places = list(self.declared), self._places()
        for bracket, inside in _binders(binders):
            names, type_ = _names_and_type(bracket, inside, places)
            if not type_ and all(name in places for name in names):
                for name in names:  # As `variable (α)` does, this only changes the brackets.
                    declared[places[name]] = declared[places[name]]._replace(bracket=bracket)
                continue
            mentioned = _free_names(_UNIVERSE.sub("Type", type_).removeprefix(":"))
            for name in sorted(mentioned - places.keys()):
                if _AUTOMATIC.fullmatch(name) and name not in constants:
                    places[name] = len(declared)
                    declared.append(_Variable(name, "", "", -1, frozenset()))
            needs, group = frozenset(places[n] for n in mentioned if n in places), len(declared)
            for name in names:
                places[name] = len(declared)
                declared.append(_Variable(name, bracket, type_, group, needs))
            if len(declared) > MAX_VARIABLES:
                raise LeanError(f"there are more variables than the limit of {MAX_VARIABLES:,}")
        return self._replace(declared=tuple(declared))

    def with_notation(self, command: str) -> "Variables":
        """After `local notation "N" => n + 1`, which lets a statement mention `n` unseen."""
        symbol, places = _SYMBOL.search(command), self._places()
        if not (symbol and places) or len(self.notations) >= MAX_VARIABLES:
            return self
        own, _, meaning = command.partition("=>")
        # Its syntax may be anything, so every name in it counts but its own parameters.
        heads = [{word.partition(".")[0] for word in spelt_tokens(part)} for part in (meaning, own)]
        names = heads[0] - heads[1]
        mentioned = frozenset(places[name] for name in names if name in places)
        notations = (*self.notations, (symbol[1], mentioned))
        return self._replace(notations=notations) if mentioned else self

    def include(self, names: str) -> "Variables":
        """After `include NAMES`."""
        chosen = self._named(names)
        return self._replace(included=self.included | chosen, omitted=self.omitted - chosen)

    def omit(self, names: str) -> "Variables":
        """After `omit NAMES`, where an instance may be named by its type, in square brackets."""
        chosen = self._named(names)
        return self._replace(included=self.included - chosen, omitted=self.omitted | chosen)

    def binders_for(self, statement: str) -> str:
        """The binders that Lean writes before a theorem's own, or "" if there are none."""
        if not self.declared:
            return ""
        places = self._places()
        used = {places[name] for name in read_term(statement).free_names if name in places}
        used |= self.included
        for symbol, mentioned in self.notations:
            if re.search(rf"(?<![\w.]){re.escape(symbol)}(?!\w)", statement):
                used |= mentioned
        for place in reversed(range(len(self.declared))):
            if place in used:
                used |= self.declared[place].needs
        for place, variable in enumerate(self.declared):
            if variable.is_instance and place not in self.omitted and variable.needs <= used:
                used.add(place)
        return " ".join(_written([self.declared[place] for place in sorted(used)]))

    def _places(self) -> dict[str, int]:
        return {variable.name: place for place, variable in enumerate(self.declared)}

    def _named(self, names: str) -> frozenset[int]:
        places, chosen = self._places(), set()
        for bracket, inside in _binders(names):
            if bracket == "[":
                chosen |= {
                    place
                    for place, variable in enumerate(self.declared)
                    if variable.bracket == "[" and _fits(inside, variable.type.removeprefix(":"))
                }
            elif inside in places:
                chosen.add(places[inside])
        return frozenset(chosen)


def _free_names(expression: str) -> set[str]:
    return read_term(f": {expression}").free_names


def _binders(text: str) -> Iterator[tuple[str, str]]:
    """Each bracket at the start of a text, with what is inside it. A bare name has no bracket."""
    depth = start = 0
    for word, at, end in tokens_in(text):
        if word in CLOSER_OF:
            start, depth = start if depth else at, depth + 1
        elif word in CLOSERS and depth:
            depth -= 1
            if not depth:
                inside = " ".join(text[start + 1 : at].split())
                is_strict = inside.startswith("{") and text[start] == "{"  # `{{x}}` is `⦃x⦄`.
                yield ("⦃", inside[1:-1].strip()) if is_strict else (text[start], inside)
        elif not depth:
            if not WHOLE_NAME.fullmatch(text, at, end):
                return
            yield "", word
    if depth:
        raise LeanError(f"a {text[start]} never closes")


def _names_and_type(bracket: str, inside: str, known: Container[str]) -> tuple[list[str], str]:
    """The names that a binder declares, and the rest of it. An instance may have the name ""."""
    names: list[str] = []
    for word, at, end in tokens_in(inside if bracket else ""):
        if word in (":", ":=") and names:
            return names, inside[at:]
        if not WHOLE_NAME.fullmatch(inside, at, end):
            break
        names.append(word)
    return ([""], inside) if bracket == "[" and inside not in known else (names, "")


def _fits(pattern: str, type_: str) -> bool:
    """Whether an instance's type is the one that `omit` names, in which `_` is any argument."""
    wanted, actual = spelt_tokens(pattern), spelt_tokens(type_)
    if "_" in wanted:
        wanted = wanted[: wanted.index("_")]
        return wanted == actual[: len(wanted)]
    return wanted == actual


def _written(variables: list[_Variable]) -> Iterator[str]:
    """The binders of some variables. Those that were declared in one bracket stay in one."""
    names: list[str] = []
    for variable, following in zip(variables, [*variables[1:], None], strict=False):
        names.append(variable.name)
        bracket = variable.bracket
        if not (following and (following.group, following.bracket) == (variable.group, bracket)):
            inside = " ".join(filter(None, [*names, variable.type]))
            if bracket:
                yield f"{bracket}{inside}{CLOSER_OF[bracket]}"
            names = []
