"""What a `notation`, a macro or an instance does to the symbols of later statements and proofs."""

import re

from atlas_lsp.lean.commands import NOTATIONS
from atlas_lsp.lean.operators import SAME_NAME
from atlas_lsp.lean.tokens import STRING, spelt_tokens

EXTENDS_SYNTAX = frozenset(("macro_rules", "elab_rules"))
DEFINES_SYNTAX = EXTENDS_SYNTAX | {*NOTATIONS, "macro", "elab"}
NUMERAL = "0"  # It stands for every numeral.

# A statement is taken to use these as Lean and Mathlib do. Any other notation may be its own.
_STANDARD = frozenset(
    (
        *"=≠<≤>≥+-*/%^∣∧∨¬→↔∈∉⊆⊂∪∩∀∃∑∏√!|,ℕℤℚℝℂ",
        *("++", "∃!", "⁻¹", "Nat", "Int", "Rat", "Real", "Complex", "True", "False", "Prop", "Fin"),
        *("Even", "Odd", "Prime", "Irrational", "Set", "Finset", "List", "IsLeast", "IsGreatest"),
        *("abs", "min", "max", "gcd", "lcm"),
    )
)
_SYMBOLS_OF_CLASS = {
    "Dvd": "∣",
    "LE": "≤≥",
    "LT": "<>",
    "Neg": "-",
    "OfNat": NUMERAL,
    "Add": "+",
    "Sub": "-",
    "Mul": "*",
    "Div": "/",
    "Mod": "%",
    "Pow": "^",
}
_ON_NUMBERS = re.compile(
    rf":\s*+H?({'|'.join(_SYMBOLS_OF_CLASS)})(?:\s++(?:Nat|Int|Rat|Real|Complex|[ℕℤℚℝℂ]))++"
    r"(?:\s++(?:\d++|[a-z]))?\s*+(?::=|where)"
)
_STRING = re.compile(STRING)
_ARROW = re.compile(r'(?<!")=>(?!")')
_TERM_PATTERN = re.compile(
    r"\|\s*+`\((?!\s*+(?!term)\w++\s*+\|)(?:term\s*+\|)?([^\n]{0,500}?)\)\s*+=>"
)
_PLACEHOLDER = re.compile(r"\$[\w:]++|[()]")


def symbols_of(command: str) -> list[str]:
    """The tokens in which the notation or the macro that a command defines is written."""
    head = _ARROW.split(command, 1)[0]
    return [word for text in _STRING.findall(head) for word in spelt_tokens(text[1:-1])]


def redefined_by(word: str, command: str) -> list[frozenset[str]]:
    """Each group of standard symbols to which a command gives a new meaning.

    `command` is all that follows its `word`.
    """
    if word == "instance":
        found = _ON_NUMBERS.search(command)
        return [frozenset(symbol) for symbol in _SYMBOLS_OF_CLASS[found[1]]] if found else []
    if word in EXTENDS_SYNTAX:
        groups = [
            spelt_tokens(_PLACEHOLDER.sub(" ", one)) for one in _TERM_PATTERN.findall(command)
        ]
    else:
        groups, meaning = [symbols_of(command)], spelt_tokens(_ARROW.split(command, 1)[-1])
        if _spelt_alike(groups[0]) == _spelt_alike(meaning):  # As in `notation "ℕ" => Nat`.
            return []
    return [frozenset(one) for one in groups if one and all(map(_is_standard, one))]


def symbols_in(statement: str) -> set[str]:
    """The tokens of a statement, to be compared with those that `redefined_by` gives."""
    words = set(spelt_tokens(statement))
    return words | {NUMERAL} if any(map(str.isdigit, words)) else words


def _is_standard(symbol: str) -> bool:
    return symbol.isdigit() or symbol.partition(".")[0] in _STANDARD


def _spelt_alike(words: list[str]) -> list[str]:
    return [SAME_NAME.get(word, word) for word in words]
