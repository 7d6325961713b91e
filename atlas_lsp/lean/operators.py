"""The precedences that Lean and Mathlib give their common notation."""

from atlas_lsp.lean.groups import RAISED_LETTERS, Item, is_name
from atlas_lsp.lean.tokens import BIG_OPERATORS

APPLICATION = 1024
SEPARATORS = frozenset((",", ":", ":="))

_TO_THE_LEFT = {
    30: "||",
    35: "&&",
    20: "↔",
    50: "= ≠ < ≤ > ≥ ∣ ∈ ∉ ⊆ ⊂ ⊇ ⊃ ≡ ==",
    55: "|||",
    58: "^^^",
    60: "&&&",
    65: "+ - ++ ∪",
    70: "* / % ∩ \\",
    75: "<<< >>>",
}
_TO_THE_RIGHT = {
    -1: " ".join(SEPARATORS),
    25: "→",
    30: "∨",
    35: "∧ ×",
    67: "::",
    73: "•",
    80: "^",
    90: "∘",
}
# For each infix operator, its precedence, and the lowest that its right operand takes in.
INFIX = {
    symbol: (precedence, precedence + step)
    for table, step in ((_TO_THE_LEFT, 1), (_TO_THE_RIGHT, 0))
    for precedence, symbols in table.items()
    for symbol in symbols.split()
}
# For each prefix operator and each binder, the lowest precedence that its operand takes in.
PREFIX = {"¬": 40, "-": 75, "↑": APPLICATION + 1, "√": APPLICATION + 1}
BINDERS = (
    dict.fromkeys(("∀", "∃", "∃!", "fun"), 0)
    | dict.fromkeys(BIG_OPERATORS, 60)
    | dict.fromkeys(("∑", "∏", "∑'", "∏'", "∑ᶠ", "∏ᶠ"), 67)
    | dict.fromkeys(("∮", "∯"), 60)
    | {quantifier + letter: 0 for quantifier in "∀∃" for letter in RAISED_LETTERS}
)
POSTFIX = frozenset(("⁻¹", "!", "ᶜ", "₊"))
MODULUS = frozenset(("MOD", "ZMOD", "PMOD"))  # As in `a ≡ b [MOD n]`.
SAME_NAME = {"ℕ": "Nat", "ℤ": "Int", "ℚ": "Rat", "ℝ": "Real", "ℂ": "Complex", "π": "Real.pi"}

_KNOWN = frozenset((*INFIX, *PREFIX, *BINDERS, *POSTFIX, "=>", "if", "then", "else", "∅", "⊤", "⊥"))


def is_known(item: Item) -> bool:
    """Whether it is known how an item groups with its neighbours."""
    text = item.text
    is_literal = text[0] in '0123456789"' or text in ("()", "[]", "{}")
    is_field = text[0] == "." and text[1:2].isalnum()
    return bool(item.inside) or text in _KNOWN or is_literal or is_field or is_name(item)
