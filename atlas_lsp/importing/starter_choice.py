"""Chooses the starter that fits some theorems, and says why."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from atlas_lsp.evidence.splits.held_out import HeldOut, will_be_held_out
from atlas_lsp.importing.starter_files import MATHEMATICS, PROGRAMS
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.text.display import count

_ENOUGH_THEOREMS, _ENOUGH_FILES, _MOST_JUDGED = 2000, 20, 5000

# Signs in a statement, the surest first. `List ℕ` is a program's type, and `List ℝ` hardly ever.
_STRUCTURES = re.compile(
    r"[ℚℝℂ∑∏∫√π𝓝⟶]|Type\*|\b(?:Real|Complex|Finset|Fintype|Set|Polynomial|Matrix|ZMod|Filter|Prime"
    r"|MOD|ZMOD|\w*(?:Group|Ring|Field|Monoid|Space))\b"
)
_DATA = re.compile(
    r"\+\+|::|#\[|&&&|\|\|\||\^\^\^|<<<|>>>|>>=|\b(?:\w*(?:List|Array|BitVec|HashMap|HashSet"
    r"|TreeMap|TreeSet)|Vector|Option|Except|Bool|String|Char|U?Int(?:8|16|32|64)|[UI]Size|Monad)\b"
)
_NUMBERS = re.compile(r"[ℕℤ]")
# Where Mathlib is not imported, these are signs of a program too.
_CORE_NUMBERS = re.compile(r"\b(?:Nat|Int|Fin)\b")
_DEFINITION = re.compile(r"(?m)^(?:def|inductive|structure) ")


class _Setting(NamedTuple):
    """What the file or the header of a theorem shows."""

    has_mathlib: bool
    has_definitions: bool


def fitting_starter(files: Iterable[Sequence[SourceTheorem]], held_out: HeldOut) -> tuple[str, str]:
    """A starter's name, and a clause with the reason. It reads only as many files as it needs.

    Held-out theorems have a say only if there are no others.
    """
    opened: list[SourceTheorem] = []
    held: list[SourceTheorem] = []
    is_whole = True
    for number, theorems in enumerate(files):
        if number >= _ENOUGH_FILES and len(opened) >= _ENOUGH_THEOREMS:
            is_whole = False
            break
        for theorem in theorems:
            (held if will_be_held_out(theorem.split, held_out) else opened).append(theorem)
    every = opened or held
    sample = every[:: len(every) // _MOST_JUDGED + 1]
    setting_of = cache(_setting)
    votes = Counter(_subject(one.text, setting_of(one.surroundings)) for one in sample)
    sampled = "" if is_whole and len(sample) == len(every) else "sampled "
    which = sampled + ("open " if opened and held else "")
    reason = (
        f"of {count(len(sample), f'{which}statement')}, {votes[PROGRAMS]:,} had "
        f"the types of programs and {votes[MATHEMATICS]:,} the notation of mathematics"
    )
    return PROGRAMS if votes[PROGRAMS] > votes[MATHEMATICS] else MATHEMATICS, reason


def _setting(surroundings: str) -> _Setting:
    return _Setting("import Mathlib" in surroundings, bool(_DEFINITION.search(surroundings)))


def _subject(statement: str, setting: _Setting) -> str | None:
    if _STRUCTURES.search(statement):
        return MATHEMATICS
    if _DATA.search(statement):
        return PROGRAMS
    if _NUMBERS.search(statement):
        return MATHEMATICS
    is_code = setting.has_definitions or _CORE_NUMBERS.search(statement)
    return PROGRAMS if is_code and not setting.has_mathlib else None
