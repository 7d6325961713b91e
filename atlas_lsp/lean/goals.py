"""Reads a goal as Lean prints it, with a line for each hypothesis and then `⊢`."""

import re

from atlas_lsp.lean.tokens import spelt_tokens

_NAME = r"[^\s:,()\[\]{}⦃⦄⟨⟩∀∃⊢]++"
_HYPOTHESIS = re.compile(rf"(?s)((?:{_NAME}\s++)*{_NAME})\s*+:(?![:=])\s*+(\S.*)")
_TURNSTILE = re.compile(r"(?<!\S)⊢\s")
_CASE = re.compile(r"case [^\r\n]*+\s*+")
# A hypothesis that is too long for its line goes on, indented, on the next. Data sets that keep a
# goal on one line part the hypotheses with tabs or commas.
_BETWEEN_HYPOTHESES = re.compile(rf"[\r\n]++(?=\S)|(?:\t|, )(?=(?:{_NAME} ){{1,100}}: )")
_NEXT_GOAL = re.compile(r"\n\s*\n")


def as_statement(text: str) -> str | None:
    """The binders and the goal of the first goal in a text, or None if it is no printed goal."""
    text = _without_margin(text)
    if not (turnstile := _TURNSTILE.search(text)):
        return None
    case = _CASE.match(text)
    context = text[case.end() if case else 0 : turnstile.start()].strip()
    binders = []
    for line in _BETWEEN_HYPOTHESES.split(context) if context else ():
        if not (hypothesis := _HYPOTHESIS.fullmatch(line.strip().removesuffix(","))):
            return None
        names, type_ = hypothesis[1].split(), hypothesis[2]
        # In `Γ : Γ ⊢ φ` the turnstile is notation, and `Γ` is a theorem's binder.
        if names[0] in ("theorem", "lemma") or (
            "\n" not in text and any(word in names for word in spelt_tokens(type_))
        ):
            return None
        if all(name.startswith("inst✝") for name in names):
            binders += [f"[{type_}]"] * len(names)
        else:
            binders.append(f"({' '.join(names)} : {type_})")
    goal = _NEXT_GOAL.split(text[turnstile.end() :], 1)[0]
    return " ".join([*binders, ":", goal])


def _without_margin(text: str) -> str:
    """A text less the indentation of its line with `⊢`, as when it was quoted in a message."""
    lines = text.strip("\r\n").splitlines()
    marked = next((line for line in lines if line.lstrip().startswith("⊢")), "")
    margin = marked[: len(marked) - len(marked.lstrip())]
    return "\n".join(line.removeprefix(margin) for line in lines).strip()
