"""Gives a new rule its name, its description and its `when`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count, groupby

from atlas_lsp.companions.attempts.suggesting.patterns import Pattern, usual_types
from atlas_lsp.companions.attempts.suggesting.plan import NewRule
from atlas_lsp.companions.attempts.suggesting.results import SuggestedRule
from atlas_lsp.companions.attempts.suggesting.sample import Sample
from atlas_lsp.text.display import series
from atlas_lsp.text.values import Json

# What Lean users call a symbol. Any other goes by its name in Unicode.
_GLOSSARY = """
= eq   ≠ ne   < lt   ≤ le   > gt   ≥ ge   == beq   ↔ iff   → arrow   ∧ and   ∨ or   ¬ not
∀ forall   ∃ exists   ∃! exists_unique   + add   - sub   * mul   / div   % mod   ^ pow   ∣ dvd
∈ mem   ∉ not_mem   ⊆ subset   ⊂ ssubset   ∪ union   ∩ inter   ∅ empty   ++ append   :: cons
&& bool_and   || bool_or   &&& bitwise_and   ||| bitwise_or   ^^^ xor   <<< shift_left
>>> shift_right   ~ tilde   >>= bind   <$> functor_map   <*> seq   <|> or_else   <| pipe_left
|> pipe   <+ sublist   <+: prefix   <:+ suffix   <:+: infix   ∘ comp   × prod   ⊕ sum_type
∑ sum   ∏ product   ∑' tsum   ∫ integral   √ sqrt   ⁻¹ inv   ↑ coe   · cdot   • smul   # hash
? question_mark   ! bang   | bar   ‖ norm   ⌊ floor   ⌈ ceil   ⟨ anonymous_constructor
← left_arrow   ≡ congruent   @ explicit   ' prime   "" empty_string   ℕ nat   ℤ int   ℚ rat
ℝ real   ℂ complex   0 zero   1 one   2 two
"""
_WORDS: dict[str, str] = dict(re.findall(r"(\S+) (\w+)", _GLOSSARY))
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_SUBJECTS = {
    "statement": ("has", "lacks", "the statement has", "the statement has no"),
    "goal": ("goal_has", "goal_lacks", "the goal has", "the goal has no"),
    "binders": ("binders_have", "binders_lack", "the binders have", "the binders have no"),
    "conclusion": ("goal_is", "goal_is_not", "the conclusion is", "the conclusion is not"),
    "type": ("binds", "binds_no", "a binder has the type", "no binder has the type"),
}


class Namer:
    """Gives each new rule one name, which no other rule and no tag of the atlas has."""

    def __init__(self, sample: Sample, defined: Iterable[str]) -> None:
        self._sample = sample
        self._taken = {*defined, *(tag for tag in sample.rows_with if isinstance(tag, str))}
        self._taken |= {*sample.atlas.scorer.triggered, *sample.atlas.scorer.penalised}
        self._named: dict[NewRule, SuggestedRule] = {}

    def rule(self, rule: NewRule) -> SuggestedRule:
        """A rule as it is written."""
        if rule not in self._named:
            stem, description = self._worded(rule)
            stem = stem if self._sample.may_write(stem) else "suggested"
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            self._taken.add(name := next(one for one in names if one not in self._taken))
            self._named[rule] = SuggestedRule(name, description, _when(rule))
        return self._named[rule]

    def _worded(self, rule: NewRule) -> tuple[str, str]:
        names, clauses = [], []
        for is_absent, patterns in enumerate((rule.present, rule.absent)):
            for place, group in groupby(_by_place(patterns), key=lambda one: one.place):
                own, inner = list(group), "or" if is_absent else "and"
                words = f"_{inner}_".join(
                    ("var_" if self._is_variable(one) else "") + _word(one.token) for one in own
                )
                names.append(f"{_SUBJECTS[place][is_absent]}_{words}")
                things = [self._thing(one, article="" if is_absent else "a ") for one in own]
                clauses.append(f"{_SUBJECTS[place][2 + is_absent]} {series(things, inner)}")
        sentence = ", and ".join(clauses)
        return "_and_".join(names), f"{sentence[0].upper()}{sentence[1:]}"

    def _is_variable(self, pattern: Pattern) -> bool:
        sample = self._sample
        return 2 * len(sample.rows_with_variable[pattern]) > len(sample.rows_with[pattern])

    def _thing(self, pattern: Pattern, article: str) -> str:
        token = pattern.token
        if self._is_variable(pattern) and pattern.place not in ("type", "conclusion"):
            types = [f"`{one}`" for one in usual_types(token, self._sample.statements)]
            usual = f" (usually {series(types, 'or')})" if types else ""
            return f"{article}variable `{token}`{usual}"
        if any(char.isalnum() for char in token):
            return f"`{token}`"
        return f"`{token}` ({_word(token).replace('_', ' ')})"


def _by_place(patterns: Sequence[Pattern]) -> list[Pattern]:
    return sorted(patterns, key=lambda one: (one.place, one.token))


def _word(token: str) -> str:
    """A token in lower-case ASCII words, joined by underscores."""
    if token in _WORDS:
        return _WORDS[token]
    pieces = []
    for char in unicodedata.normalize("NFKD", _HUMP.sub("_", token)):
        if char.isascii() and (char.isalnum() or char in "._"):
            pieces.append(char)
        else:
            name = _WORDS.get(char) or unicodedata.name(char, "symbol").rpartition("LETTER ")[2]
            pieces.append(f"_{name}_")
    return "_".join(re.findall("[a-z0-9]+", "".join(pieces).lower())) or "symbol"


def _when(rule: NewRule) -> Json:
    parts = [*map(_condition, _by_place(rule.present))]
    parts += [{"not": _condition(one)} for one in _by_place(rule.absent)]
    return {"all": parts} if parts[1:] else parts[0]


def _condition(pattern: Pattern) -> Json:
    token, place = pattern
    if place == "conclusion":
        return {"goal_is": token}
    if place == "type":
        return {"contains": f": {token}", "in": "binders"}
    return {"contains": token} if place == "statement" else {"contains": token, "in": place}
