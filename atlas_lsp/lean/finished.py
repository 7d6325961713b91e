"""Reads finished proofs: which theorems a Lean text proves, and with which tactics."""

import re
from collections.abc import Collection, Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from atlas_lsp.lean.commands import DEFINITIONS, THEOREMS, TYPES, Command
from atlas_lsp.lean.declarations import Declaration, LeanFile
from atlas_lsp.lean.helpers import ProofNode, Reach, link
from atlas_lsp.lean.local_names import looked_up, words_in
from atlas_lsp.lean.notation import (
    DEFINES_SYNTAX,
    EXTENDS_SYNTAX,
    redefined_by,
    symbols_in,
    symbols_of,
)
from atlas_lsp.lean.proofs import is_proof, word_of
from atlas_lsp.lean.steps import is_written_out
from atlas_lsp.lean.terms import read_term
from atlas_lsp.lean.tokens import LeanError, normalised, spelt_tokens

_GIVES_UP = frozenset(("sorry", "admit", "sorryAx", "mkSorry", "admitGoal", "lcProof"))
_HELPERS = (*THEOREMS, *DEFINITIONS, "instance", "alias", "irreducible_def")
_HAS_A_PROOF = (*THEOREMS, "axiom", "def", "instance", "example")
_ATTRIBUTES = re.compile(r"\[(.*)\]")
_INERT_ATTRIBUTES = frozenset(
    ("local", "scoped", "inline", "reducible", "irreducible", "expose", "deprecated", "category")
)


class Proved(NamedTuple):
    """A theorem, and what its proof rests on, its helpers included.

    Attributes:
        keyword: The word that declares it, or "" if only a proof was given.
        name: Its full name, or "" if it has none.
        statement: Its statement, or None if only a proof was given.
        written: That statement as it is written, without the section variables.
        tactics: Those of the tactics that were asked about which the proof uses.
        is_finished: Whether it is all there, and rests on no `sorry`, `admit`, `stop` or axiom.
        is_helper: Whether another proof names it.
        is_redefined: Whether the text gives a standard symbol of the statement a new meaning.
    """

    keyword: str
    name: str
    statement: str | None
    written: str = ""
    tactics: frozenset[str] = frozenset()
    is_finished: bool = False
    is_helper: bool = False
    is_redefined: bool = False


class ProofReader:
    """Reads one file, or the header and the code blocks of one reply, which share their helpers.

    Of a proof's words it keeps only `tactics`, so that no other can reach an output.
    """

    def __init__(self, tactics: Set[str], keywords: Collection[str] = THEOREMS) -> None:
        self._tactics = tactics
        self._keywords = keywords
        self._texts: list[list[ProofNode]] = []
        self._names: set[str] = set()
        self._opened: set[str] = set()
        # For each section that is open, the groups of symbols that have a new meaning in it.
        self._redefined: list[list[frozenset[str]]] = [[]]
        self._found: list[tuple[Proved, ProofNode] | LeanError] = []

    def read(self, text: str, wanted: Collection[str] = (), last_proof: str | None = None) -> None:
        """Takes in a text. `results` will give each declaration whose keyword is `wanted`.

        With `last_proof`, it gives only the last of those, as if that followed its statement.
        """
        file, nodes, mutual = LeanFile(text, self._keywords), list[ProofNode](), 0
        words = {*_HELPERS, *self._keywords, *wanted}
        declarations = file.declarations(words)
        given = [command for command in file.commands if command.word in wanted]
        last = given[-1] if given and last_proof is not None else None
        self._texts.append(nodes)
        for number, command in enumerate(file.commands, 1):
            rest = normalised(file.source.text[command.word_end : command.limit])
            modifiers = file.source.text[command.start : command.word_start]
            mutual = {"mutual": number, "end": 0}.get(command.word, mutual)
            if command.word not in words:
                nodes += self._of_command(command, rest)
            elif isinstance(one := next(declarations), LeanError):
                if wanted:
                    self._found.append(one)
                return
            else:
                proof = last_proof if command is last and last_proof is not None else one.proof
                nodes.append(node := self._of_declaration(one, rest, proof))
                node.mutual, node.reach = mutual, _reach(command.word, modifiers)
                if command is last or (command.word in wanted and last is None):
                    self._note(one, node, file)
            self._follow(command.word, rest, is_local="local" in modifiers)
        if file.source.error and nodes:  # The text breaks off in a comment or a string.
            nodes[-1].is_finished = False
        self._found += [one for one in declarations if wanted and isinstance(one, LeanError)]

    def read_alone(self, proof: str, name: str = "", statement: str | None = None) -> None:
        """Takes in a proof that has no `theorem` before it."""
        self._texts.append([])  # First, since a node takes the number of the last text.
        self._texts[-1].append(node := self._of_proof("", statement or "", proof))
        redefined = self._is_redefined(statement or "")
        self._found.append((Proved("", name, statement, is_redefined=redefined), node))

    def knows(self, word: str) -> bool:
        """Whether a word is a tactic that was asked about, or is defined in a text so far."""
        return word in self._tactics or word in self._names

    def results(self) -> list[Proved | LeanError]:
        """The declarations that were wanted, in order. Call it once, after the last text."""
        link(self._texts, self._opened)
        return [
            one
            if isinstance(one, LeanError)
            else one[0]._replace(
                tactics=one[1].tactics,
                is_finished=one[1].is_finished,
                is_helper=bool(one[1].named_by),
            )
            for one in self._found
        ]

    def _note(self, one: Declaration, node: ProofNode, file: LeanFile) -> None:
        if isinstance(one.statement, LeanError):
            if one.keyword in self._keywords:
                self._found.append(one.statement)
            return
        written = file.source.text[slice(*one.statement_span)]
        proved = Proved(one.keyword, one.name, one.statement, written)
        self._found.append((proved._replace(is_redefined=self._is_redefined(one.statement)), node))

    def _is_redefined(self, statement: str) -> bool:
        groups = [group for section in self._redefined for group in section]
        return bool(groups) and any(map(symbols_in(statement).issuperset, groups))

    def _follow(self, word: str, rest: str, *, is_local: bool) -> None:
        """Notes what a command changes for the later ones."""
        if word in ("namespace", "section", "mutual"):
            self._redefined.append([])
        elif word == "end" and self._redefined[1:]:
            self._redefined.pop()
        elif word in DEFINES_SYNTAX or word == "instance":
            self._redefined[-1 if is_local else 0] += redefined_by(word, rest)
        if word in ("open", "export", "namespace"):
            self._opened.update(rest.replace(".", " ").split())

    def _of_command(self, command: Command, rest: str) -> Iterator[ProofNode]:
        """The node of a macro, a notation or an `attribute`. Other commands have none."""
        if command.word in DEFINES_SYNTAX or command.word == "attribute":
            # A macro's words are inside a quotation, where `words_in` does not look.
            words = set(spelt_tokens(rest))
            node = self._node("", words, words)
            if command.word == "attribute":
                node.reach = _reach(command.word, rest[: rest.find("]") + 1])
            elif command.word in EXTENDS_SYNTAX:
                # Lean calls some tactics by itself, so a new rule for one can reach any proof.
                node.reach, node.symbols = "by any proof", sorted(words & self._names)
            else:
                node.symbols = symbols_of(rest)[:1]
            yield node
        if command.word in ("macro", "elab", "syntax"):
            self._names.update(symbols_of(rest)[:1])

    def _of_declaration(self, one: Declaration, whole: str, proof: str) -> ProofNode:
        self._names.add(one.name.rpartition(".")[2])
        has_a_proof = one.keyword in _HAS_A_PROOF or one.keyword in self._keywords
        if isinstance(one.statement, LeanError) or not has_a_proof:
            # Such as a `def` with no type. A `sorry` anywhere in it still counts.
            node = self._node(one.name, set(words_in(whole)[1:]), ())
            node.is_finished &= one.keyword != "axiom"
        elif one.keyword in ("def", "instance") and one.keyword not in self._keywords:
            node = self._of_proof(one.name, one.statement, proof, is_value=True)
        else:
            node = self._of_proof(one.name, one.statement, proof)
        node.is_type = one.keyword in TYPES
        return node

    def _of_proof(
        self, name: str, statement: str, proof: str, *, is_value: bool = False
    ) -> ProofNode:
        stated, proving = words_in(statement), words_in(proof)
        bound = _bound_in(statement, stated)
        used = looked_up(proof, bound)
        node = self._node(name, used | looked_up(statement, bound), proving)
        if not _GIVES_UP.isdisjoint(proving) or ("stop" in used and "stop" not in stated):
            node.is_finished = False  # `stop` is also a common name for the end of a range.
        elif is_value:
            node.is_finished &= bool(proving[1:]) and proving[-1] not in ("by", ".", "…")
        else:
            first = next((word for word in proving if word not in (":=", "by")), "")
            names = [first] if first in stated or self.knows(first) else []
            node.is_finished &= is_proof(proof) and is_written_out(proof, names)
        if "=>" in proving:
            node.words = {*node.words, "=>"}
        return node

    def _node(self, name: str, words: set[str], proving: Collection[str]) -> ProofNode:
        tactics = frozenset(word for word in map(word_of, proving) if word in self._tactics)
        is_finished = _GIVES_UP.isdisjoint(word.rpartition(".")[2] for word in words)
        return ProofNode(name, len(self._texts) - 1, words, tactics, is_finished)


def _bound_in(statement: str, words: list[str]) -> set[str]:
    """The names that a statement binds."""
    with suppress(LeanError):
        term = read_term(statement)
        return {
            word for word in words if word.isidentifier() or word[0].isalpha()
        } - term.free_names
    return set()


def _reach(word: str, modifiers: str) -> Reach:
    """How a declaration with these attributes can be used without being named."""
    found = _ATTRIBUTES.search(" ".join(modifiers.split()))
    listed = [one.split() for one in found[1].split(",")] if found else []
    firsts = {next((w for w in one if w not in ("local", "scoped")), "local") for one in listed}
    if word == "instance" or firsts - _INERT_ATTRIBUTES - {"simp"}:
        return "by any proof"
    return "by simp" if "simp" in firsts else "by a search"
