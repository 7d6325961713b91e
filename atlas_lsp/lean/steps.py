"""Tells the steps of a proof from what a prover writes in their place, or after them.

That is a message such as `FAILED`, a text that breaks off, or a model's remarks.
"""

import re
from collections.abc import Container

from atlas_lsp.lean.commands import commands_in
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.not_lean import is_prose
from atlas_lsp.lean.proofs import word_of
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS, WHOLE_NAME, spelt_tokens, tokens_in

# The first words of a proof that could be English. Any other has a dot, a digit or the like in it.
_PLAIN_STARTS = frozenset(
    re.compile(r"\w+").findall("""
    abel absurd aesop algebraize apply assumption auto beta borelize bound by calc canonical case
    cases cc change choose classical clear compute congr congrm constructor continuity
    contradiction contrapose conv convert decide delta done dsimp duper eapply econstructor erw
    exact exacts exfalso exists existsi ext fapply fconstructor field finiteness first focus fun
    funext gcongr generalize grind grobner group grw hammer have hint id if induction inhabit
    injection injections intro intros introv iterate left let lia lift linarith match measurability
    module mono next nlinarith nofun nomatch nontriviality obtain omega open order peel polyrith
    positivity propext push qify rcases refine refl rename repeat replace revert rewrite rfl rify
    right ring rintro rsuffices rw rwa set show simp simpa skip smt solve specialize split
    subsingleton subst substs suffices swap symm tauto trans transitivity trivial try unfold use
    wlog zify
    """)
)
_OPENING_SYMBOLS = frozenset("⟨({·.@‹|")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*+|[A-Z]++")
_CAPITALISED = re.compile(r"[A-Z][a-z]++|[A-Z][A-Z_]{2,}+")
_FAILURE = re.compile(
    r"(?i)\W*+(?:[a-z.]{0,60}?(?:error|exception)|(?:proof[ _]|search[ _])?(?:failed|failure)"
    r"|timeout|timed[ _]out|no[ _](?:proof|goals|result|output)|(?:proof[ _])?not[ _]found"
    r"|traceback|none\W*+\Z|\w{0,60}?_(?:exhausted|reached|exceeded|error|failed|timeout))"
    r"(?!\w|\.\w)"
)
# Something must follow each of these.
_DANGLING = frozenset(
    (
        *(":=", ":", ",", "=>", "<;>", "<|", "←", "·", "▸", "=", "≠", "<", "≤", "≥", "∣", "∈"),
        *("+", "/", "%", "^", "∧", "∨", "¬", "→", "↔", "∀", "∃", "by", "fun", "from", "at"),
        *("with", "using", "only", "then", "else", "in", "calc", "have", "show", "obtain", "exact"),
        *("apply", "refine", "rw", "rcases", "cases", "induction", "use", "unfold", "where"),
    )
)
# In Lean 3 a line of `calc` starts with three dots and a relation.
_ELLIPSIS = re.compile(r"(?<![^\s(\[⟨])(?:\.\.\.|[…⋯])(?![\w*]|[ \t]*+[=<≤>≥≡∣⊆↔])|\.\.\.\s*+\Z")
_REMARK = re.compile(
    r"\s*+(?:(?:[-*>]|\d++[.)])\s++(?=[A-Z`*])|\#++\s|\*\*|`\w|</?[\w|]++>"
    r"|(?:[A-Z][a-z]*+(?:'[a-z]++)?|[A-Z]{3,}+)(?:[,:!]|\.?(?:\s|\Z))"
    r"|(?:this|that|the|we|it|here|note|which|and|or|so|since|because)\s++[a-z`]{2})"
)
_SORRY_AS_A_STEP = re.compile(r"(?::=|=>|[·;]|\bby|\bexact)\s*+(?:sorry|admit)\b")
_MOST_STRAY_QUOTES = 10
_GIVES_UP = re.compile(r"(?<![\w.])(?:sorry|admit)(?![\w'])")


def opens_as_a_proof(text: str, names: Container[str]) -> bool:
    """Whether a text that has no `theorem` starts as a proof does. `names` may start one too."""
    code = without_comments(text).code
    words = [word for word in spelt_tokens(code) if word != ":="]
    if not any(map(WHOLE_NAME.fullmatch, words)) or is_prose(code) or _FAILURE.match(code):
        return False
    if not WHOLE_NAME.fullmatch(first := word_of(words[0])):
        return words[0] in _OPENING_SYMBOLS
    is_plain = _PLAIN_WORD.fullmatch(first)
    return not is_plain or first in _PLAIN_STARTS or first == "begin" or first in names


def is_written_out(proof: str, names: Container[str]) -> bool:
    """Whether what follows a statement is no message, has no `...`, and does not break off.

    `names` are those that the theorem can see, of which one may look like an English word.
    """
    source = without_comments(proof)
    tokens = list(tokens_in(source.code))
    words = [token.text for token in tokens]
    at = next((at for at, word in enumerate(words) if word not in (":=", "by")), None)
    if at is None or source.error or _ELLIPSIS.search(source.code):
        return False
    first, rest = words[at], source.code[tokens[at].start :]
    is_no_tactic = "by" in words[:at] and (first in ("<", "[") or first[0].isupper())
    is_message = is_no_tactic or _CAPITALISED.fullmatch(first) or _FAILURE.match(rest)
    if is_message and first not in names:
        return False
    return _depth(words) <= 0 and words[-1] not in _DANGLING


def without_remarks(reply: str) -> str:
    """The Lean in a model's reply. From each remark in English to the next command, all is dropped.

    A line that gives up, reports a failure or breaks off in a comment leaves a `sorry`.
    """
    source = without_comments(reply)
    for _ in range(_MOST_STRAY_QUOTES):  # One that opens in a remark would hide all that follows.
        if not (error := source.error):
            break
        if not _REMARK.match(reply, reply.rfind("\n", 0, error.offset) + 1):
            break
        reply = f"{reply[: error.offset]} {reply[error.offset + 1 :]}"
        source = without_comments(reply)
    starts = {command.start for command in commands_in(source.code)}
    kept: list[str] = []
    at = depth = 0
    is_dangling = is_remark = follows_blank = False
    for line in reply.splitlines(keepends=True):
        code, indent = source.code[at : at + len(line)], len(line) - len(line.lstrip())
        is_apart = is_remark or ((follows_blank or not indent) and depth <= 0 and not is_dangling)
        if at + indent in starts:
            is_remark, depth = False, 0
        elif is_apart and _REMARK.match(code):
            gives_up = _FAILURE.match(code) or _SORRY_AS_A_STEP.search(code)
            is_remark, code = True, "sorry" if gives_up else ""
        if is_remark:
            kept.append("  sorry\n" if _GIVES_UP.search(code) else "\n")
        else:
            kept.append(source.text[at : at + len(line)])
            if words := spelt_tokens(code):
                depth, is_dangling = depth + _depth(words), words[-1] in _DANGLING
        at, follows_blank = at + len(line), not line.strip()
    return "".join(kept) + (" sorry" if source.error else "")


def _depth(words: list[str]) -> int:
    """How many more brackets open than close."""
    return sum((word in CLOSER_OF) - (word in CLOSERS) for word in words)
