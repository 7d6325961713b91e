"""Reads finished proofs: which theorems a Lean text proves, and with which tactics."""

from collections.abc import Collection, Iterator, Set
from typing import NamedTuple

from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.declarations import Declaration, LeanFile
from atlas_lsp.lean.proofs import is_proof, word_of
from atlas_lsp.lean.tokens import LeanError, normalised, tokens_in

_GIVES_UP = frozenset(("sorry", "admit", "sorryAx", "_root_.sorryAx"))
_HELPERS = (*THEOREMS, "axiom", "def", "abbrev", "instance", "opaque")
_MOST_PARTS = 20  # Of a name that is looked up.


class Proved(NamedTuple):
    """A theorem, and what its proof rests on, the helpers that it names included.

    Attributes:
        name: Its full name.
        statement: Its statement, or None if only a proof was given.
        tactics: Those of the tactics that were asked about which the proof uses.
        is_finished: Whether it rests on no `sorry`, `admit`, `stop` or axiom of the text.
    """

    name: str
    statement: str | None
    tactics: frozenset[str]
    is_finished: bool


class ProofReader:
    """Reads one file, or the code blocks of one reply. A later text may use an earlier's helpers.

    Of a proof's words it keeps only `tactics`, so that no other can reach an output.
    """

    def __init__(self, tactics: Set[str], keywords: Collection[str] = THEOREMS) -> None:
        self.used_as_helpers: set[str] = set()
        self._tactics = tactics
        self._keywords = keywords
        self._helpers: dict[str, Proved] = {}  # By each ending of their names.

    def theorems(
        self, text: str, *also: str, last_proof: str | None = None
    ) -> Iterator[Proved | LeanError]:
        """Each theorem of a text, and each declaration that starts with a word of `also`.

        `last_proof` stands in for whatever follows the statement of the last.
        """
        file = LeanFile(text, self._keywords)
        found = list(file.declarations({*_HELPERS, *self._keywords, *also}))
        for one in found:
            if isinstance(one, LeanError):
                yield one
                continue
            proof = last_proof if last_proof is not None and one is found[-1] else one.proof
            proved = self._read(one, file.source.text[one.name_span.end : one.span.end], proof)
            parts = one.name.split(".")[-_MOST_PARTS:]
            self._helpers |= {".".join(parts[at:]): proved for at in range(len(parts))}
            if one.keyword in (*self._keywords, *also):
                yield one.statement if isinstance(one.statement, LeanError) else proved

    def alone(self, name: str, proof: str) -> Proved:
        """A proof that comes with no statement."""
        return self._resting_on(name, None, [], _words(proof), has_proof=is_proof(proof))

    def _read(self, one: Declaration, whole: str, proof: str) -> Proved:
        if isinstance(one.statement, LeanError) or one.keyword in ("abbrev", "opaque"):
            # Such as a `def` with no type. A `sorry` anywhere in it still counts.
            is_assumed = one.keyword == "axiom"
            return self._resting_on(one.name, None, _words(whole), [], has_proof=not is_assumed)
        stated, proving = _words(one.statement), _words(proof)
        has_proof = is_proof(proof) or (one.keyword in ("def", "instance") and bool(proving[1:]))
        return self._resting_on(one.name, one.statement, stated, proving, has_proof=has_proof)

    def _resting_on(
        self,
        name: str,
        statement: str | None,
        stated: list[str],
        proving: list[str],
        *,
        has_proof: bool,
    ) -> Proved:
        words = {*stated, *proving}
        helpers = {one for word in words for one in self._named_by(word) if one.name != name}
        self.used_as_helpers.update(helper.name for helper in helpers)
        tactics = frozenset(word for word in map(word_of, proving) if word in self._tactics)
        # `stop` is also a common name for the end of a range.
        stops = "stop" in proving and "stop" not in stated
        gives_up = stops or not words.isdisjoint(_GIVES_UP)
        is_finished = has_proof and not gives_up and all(one.is_finished for one in helpers)
        return Proved(name, statement, tactics.union(*(h.tactics for h in helpers)), is_finished)

    def _named_by(self, word: str) -> Iterator[Proved]:
        """The helpers that a word may stand for, as `key.mp` and `h.key` do for `key`."""
        parts = word.removeprefix("_root_.").split(".", _MOST_PARTS)
        for end in range(1, len(parts) + 1):
            if helper := self._helpers.get(".".join(parts[:end])):
                yield helper
        for field in parts[1:] if not word[0].isupper() else ():
            if (helper := self._helpers.get(field)) and "." in helper.name:
                yield helper


def _words(lean: str) -> list[str]:
    source = without_comments(normalised(lean))
    spans = (token[1:] for token in tokens_in(source.code) if token.text[0] != '"')
    return [source.text[start:end].replace("«", "").replace("»", "") or "_" for start, end in spans]
