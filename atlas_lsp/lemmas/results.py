"""What a look at a claim or a citation found. None of it says that anything is true."""

from typing import Literal, NamedTuple

Result = Literal[
    "refuted", "held", "no_counterexample", "not_decided", "not_understood", "not_searched"
]
Objection = Literal["LEMMA_REFUTED", "LEMMA_NOT_EXHAUSTIBLE"]


class Search(NamedTuple):
    """How the search for a counterexample to a claim ended.

    `summary` is a clause that is safe to show as plain text. `is_inexhaustible` is set where the
    claim says that every point was checked, and its domain is known to be infinite.
    """

    result: Result
    summary: str
    is_inexhaustible: bool = False

    @property
    def objection(self) -> Objection | None:
        """The code of the error that keeps the claim from being used, if there is one."""
        if self.result == "refuted":
            return "LEMMA_REFUTED"
        return "LEMMA_NOT_EXHAUSTIBLE" if self.is_inexhaustible else None

    @property
    def why_unusable(self) -> str:
        """The objection as a clause."""
        if self.result == "refuted":
            return f"it is {self.summary}"
        return "its domain is infinite, and so cannot have been checked in full"


class Containment(NamedTuple):
    """Whether a citation's domain is shown to lie within its lemma's.

    If not, `fault` is a sentence that says why. `narrowed` has each of the citation's variables
    that is in ℕ or ℤ where the lemma's has a wider carrier, with its own.
    """

    fault: str | None = None
    narrowed: tuple[tuple[str, str], ...] = ()
