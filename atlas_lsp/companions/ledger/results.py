"""The results of searching a claim and of checking a citation. None proves a claim."""

from typing import Literal, NamedTuple

from atlas_lsp.text.display import quote

Result = Literal[
    "refuted", "held", "no_counterexample", "not_decided", "not_understood", "not_searched"
]
Objection = Literal[
    "LEMMA_REFUTED", "LEMMA_NOT_EXHAUSTIBLE", "LEMMA_CARRIER_MISMATCH", "LEMMA_DOMAIN_UNCLEAR"
]


class Word(NamedTuple):
    """A word of a claim that is not understood, and its offset. It is empty at the text's end."""

    part: Literal["statement", "domain"]
    text: str
    start: int

    @property
    def place(self) -> str:
        """Where it is, as a message gives that."""
        if not self.text:
            return f"at the end of the {self.part}"
        return f"at {quote(self.text)} in the {self.part}"


class Search(NamedTuple):
    """How the search for a counterexample to a claim ended.

    Attributes:
        summary: A clause that is safe to show as plain text.
        is_inexhaustible: The claim says that every point was checked, and its domain is infinite.
        conflict: An error's code and a clause, if the claim may not be about its domain's points.
        strange: The words that kept the claim from being searched or decided.
    """

    result: Result
    summary: str
    is_inexhaustible: bool = False
    conflict: tuple[Objection, str] | None = None
    strange: tuple[Word, ...] = ()

    @property
    def objection(self) -> Objection | None:
        """The code of the error that keeps the claim from being used, if there is one."""
        if self.result == "refuted":
            return "LEMMA_REFUTED"
        if self.conflict:
            return self.conflict[0]
        return "LEMMA_NOT_EXHAUSTIBLE" if self.is_inexhaustible else None

    @property
    def why_unusable(self) -> str:
        """The objection as a clause."""
        if self.result == "refuted":
            return f"it is {self.summary}"
        if self.conflict:
            return self.conflict[1]
        return "its domain is infinite, and so cannot have been checked in full"


class Containment(NamedTuple):
    """Whether a citation's domain is shown to lie within its lemma's.

    If not, `fault` is a sentence that says why. `narrowed` pairs a variable with its carrier,
    where the citation has it in ℕ or ℤ and the lemma in a wider one.
    """

    fault: str | None = None
    narrowed: tuple[tuple[str, str], ...] = ()
