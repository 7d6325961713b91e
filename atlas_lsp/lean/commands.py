"""Splits Lean code into its commands: declarations, `namespace`, `variable`, `open` and so on.

This is the one list of command words and modifiers. `import`, the leak scan, `select` and
`evaluate` all read through it, so a modifier cannot hide a proof from one of them.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

THEOREMS = ("theorem", "lemma")
TYPES = ("def", "abbrev", "structure", "inductive", "class")  # These can define a type.
DEFINITIONS = (*TYPES, "opaque", "axiom")
NOTATIONS = ("notation", "notation3", "infix", "infixl", "infixr", "prefix", "postfix")
# Lean reserves these, so wherever one stands it starts a command, and no statement holds one.
_RESERVED = frozenset(
    (
        *("theorem", *DEFINITIONS, "example", "instance", "variable", "include", "omit"),
        *("namespace", "section", "mutual", "end", "import", "universe"),
    )
)
# These start a command only at the start of a line. Most are Lean's, and a few are Mathlib's.
_AT_A_LINE_START = frozenset(
    (
        *("open", "set_option", "attribute", "deriving", "export", "seal", "unseal", "initialize"),
        *(*NOTATIONS, "macro", "macro_rules", "syntax", "elab", "elab_rules", "declare_syntax_cat"),
        *("simproc", "dsimproc", "simproc_decl", "dsimproc_decl", "builtin_simproc", "unif_hint"),
        *("grind_pattern", "recommended_spelling", "add_decl_doc", "binder_predicate", "run_cmd"),
        *("init_quot", "init_grind_norm", "gen_injective_theorems%", "norm_cast_add_elim"),
        *("alias", "irreducible_def", "initialize_simps_projections", "assert_not_exists"),
        "coinductive",
    )
)
COMMAND_WORDS = _RESERVED | _AT_A_LINE_START | set(THEOREMS)
_HASH_WORD = r"#(?:eval|check|print|reduce|exit|align|guard|synth|lint)\w*+"
_ATTRIBUTES = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]{0,300}+\]){0,300}+\]){0,2000}+\]"
_MODIFIER_WORDS = (
    *("private", "protected", "public", "noncomputable", "nonrec"),
    *("meta", "unsafe", "partial", "local", "scoped"),
)
_MODIFIERS = (
    rf"(?:@{_ATTRIBUTES}\s*+|(?:scoped{_ATTRIBUTES}|{'|'.join(_MODIFIER_WORDS)})\s++){{0,16}}+"
)
_NOT_IN_A_NAME = r"(?![\w'!?]|\.[^\W\d])"
_AFTER_IN = re.compile(r"\bin\s++\Z")
_ENDS_WITH_IN = re.compile(r"(?<![\w.'])in\Z")
_IN = re.compile(r"(?:[^\r\n]{0,1000}?\s|[^\r\n]{0,1000}+\s++)in(?![\w.'])\s*+")
_NAME_AND_BINDER = re.compile(r"\s++[^\s:(\[{⦃]{1,1000}+\s*+(?:[(\[{⦃]|:(?![:=]))")
_NO_NAME = re.compile(r"\s*+(?:[^\w\s«]|\Z)")
_LOOK_BACK = 1000


class Command(NamedTuple):
    """One command of a file.

    Attributes:
        word: Its keyword, such as "theorem".
        start: Where it starts, with its attributes and modifiers.
        word_start: Where its keyword starts.
        limit: Where the next command starts.
    """

    word: str
    start: int
    word_start: int
    limit: int

    @property
    def word_end(self) -> int:
        """Where the rest of it starts."""
        return self.word_start + len(self.word)


def commands_in(code: str, keywords: Collection[str] = THEOREMS) -> list[Command]:
    """The commands of `Uncommented.code`. `keywords` are further words that declare a theorem."""
    head = _head(frozenset(keywords))
    found, at = [], 0
    for candidate in _first_letters(frozenset(keywords)).finditer(code):
        if candidate.start() >= at and (one := head.match(code, candidate.start())):
            at = one.end()
            if _starts_a_command(code, one, head):
                found.append(one)
    limits = [*(one.start() for one in found[1:]), len(code)]
    return [
        Command(one["word"], one.start(), one.start("word"), limit)
        for one, limit in zip(found, limits, strict=False)
    ]


def only_for_the_next(code: str, command: Command) -> int | None:
    """Where the `in` of a command such as `open Real in` is, or None if it has none."""
    end = command.word_end + len(code[command.word_end : command.limit].rstrip())
    found = _ENDS_WITH_IN.match(code, max(command.word_end, end - 2), end)
    return found.start() if found else None


def theorem_lines(text: str) -> list[int]:
    """Where a theorem may start in any text, prose too: at each keyword that opens a line."""
    return [found.end() for found in _THEOREM_LINE.finditer(text)]


def _any_of(words: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(words)))


_THEOREM_LINE = re.compile(
    rf"(?m)(?:^|(?<=\r)|(?<=-/))[ \t]*+"
    rf"(?:(?:{_any_of(COMMAND_WORDS.difference(THEOREMS))}|{_HASH_WORD})\b"
    rf"[^\r\n]{{0,1000}}\sin[ \t]++)?{_MODIFIERS}(?=(?:{_any_of(THEOREMS)})\s)"
)


@lru_cache(maxsize=8)
def _head(keywords: frozenset[str]) -> re.Pattern[str]:
    """Matches a command's modifiers and keyword."""
    words = _any_of(COMMAND_WORDS | keywords)
    # The `instance` of `attribute [instance]` and of `deriving instance` declares nothing.
    return re.compile(
        rf"(?<![\w.'`!?$])(?=[@#]|\w\w){_MODIFIERS}(?P<word>{words}|{_HASH_WORD}){_NOT_IN_A_NAME}"
        rf"(?:(?<=attribute)\s*+{_ATTRIBUTES}|(?<=deriving)\s++instance\b)?"
    )


@lru_cache(maxsize=8)
def _first_letters(keywords: frozenset[str]) -> re.Pattern[str]:
    """Finds where `_head` may match, in under half the time that its own search would take."""
    starts = {word[:4] for word in COMMAND_WORDS | keywords | set(_MODIFIER_WORDS)} | {"@[", "#"}
    firsts = re.escape("".join(sorted({start[0] for start in starts})))
    seconds = re.escape("".join(sorted({*"[abcdefghijklmnopqrstuvwxyz"}.union(*keywords))))
    return re.compile(rf"[{firsts}](?=[{seconds}])(?<![\w.'`!?$].)(?<=(?={_any_of(starts)}).)")


def _starts_a_command(code: str, found: re.Match[str], head: re.Pattern[str]) -> bool:
    word, start = found["word"], found.start()
    if word in _RESERVED:
        return code[max(0, start - 2) : start] != "| "  # A constructor may be called `end`.
    before = code[max(0, start - _LOOK_BACK) : start]
    indent = before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]
    opens_line = not indent.strip() or bool(_AFTER_IN.search(indent))
    if word in ("open", "set_option"):
        # With `in` these can be a tactic or a term too. What follows the `in` tells which.
        scoped = _IN.match(code, found.end())
        return opens_line and (not scoped or _leads_to_a_command(code, scoped.end(), head))
    if word in _AT_A_LINE_START or word.startswith("#"):
        return opens_line and (not indent or word not in ("alias", "prefix", "deriving"))
    # A word such as `lemma` is a plain name where no library has reserved it.
    if opens_line:
        return not indent or not _NO_NAME.match(code, found.end())
    is_bound = before.rstrip()[-1:] in ("(", "{", "[", "⦃", "∀", "∃")
    return not is_bound and bool(_NAME_AND_BINDER.match(code, found.end()))


def _leads_to_a_command(code: str, at: int, head: re.Pattern[str]) -> bool:
    """Whether a command starts here, after any further `open … in` and `set_option … in`."""
    for _ in range(16):
        if not (found := head.match(code, at)):
            return False
        if found["word"] not in ("open", "set_option"):
            break
        if not (scoped := _IN.match(code, found.end())):
            break
        at = scoped.end()
    return True
