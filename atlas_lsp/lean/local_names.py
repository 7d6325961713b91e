"""Tells the names that a proof binds, such as a hypothesis `h`, from those that it looks up."""

from collections.abc import Iterator, Set

from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS, normalised, tokens_in

# The value that follows one of these does not see the new names: `have key := key 1`.
_BINDS_LATER = frozenset(("have", "let", "set", "obtain", "by_cases"))
_BINDS = _BINDS_LATER | {
    *("intro", "intros", "rintro", "fun", "by_contra", "by_contra!", "ext", "funext", "rename_i"),
    *("with", "|"),
}
_ENDS_THE_NAMES = frozenset((":", ":=", "=>", ";", "<;>", "using"))
_BEFORE_A_STEP = frozenset(("·", ".", ";", "<;>", "by", "=>"))


def words_in(lean: str) -> list[str]:
    """The tokens of a text, outside its comments, strings and quotations."""
    return [word for line in _lines(lean) for word, _ in line]


def looked_up(proof: str, bound: Set[str]) -> set[str]:
    """The words of a proof less its own names and those in `bound`. In doubt, a word is kept.

    Of `h.key`, where `h` is bound, it gives `_.key`.
    """
    found: set[str] = set()
    # The names by the column of the step that binds them. A line further left ends them.
    active: dict[int, set[str]] = {}
    waiting: dict[int, set[str]] = {}  # Those whose value is still being read.
    for line in _lines(proof):
        words, indent = [word for word, _ in line], line[0][1]
        active = {column: names for column, names in active.items() if column <= indent}
        active.setdefault(indent, set()).update(waiting.get(indent, ()))
        waiting = {column: names for column, names in waiting.items() if column < indent}
        naming: set[str] | None = None
        until_semicolon: int | None = None
        brackets: list[int] = []  # The columns of those that are open.
        for at, (word, column) in enumerate(line):
            head, dot, fields = word.partition(".")
            if word in CLOSER_OF:
                brackets.append(column)
            elif word in CLOSERS:
                opened = brackets.pop() if brackets else indent
                active = {column: names for column, names in active.items() if column <= opened}
            elif word in _ENDS_THE_NAMES:
                naming = None
                if word == ";" and until_semicolon is not None:
                    active.setdefault(until_semicolon, set()).update(waiting[until_semicolon])
            elif naming is not None and not dot:
                naming.add(word)
            elif _binds(words, at):
                if word == "with":  # It belongs to the step that opens the line, after any bullet.
                    step = line[1 if words[0] == "·" else 0][1]
                else:
                    step = column + 1 if word == "|" else column
                until_semicolon = step if word in _BINDS_LATER else None
                scopes = active if until_semicolon is None else waiting
                naming = scopes.setdefault(step, set())
            elif head in bound or any(head in names for names in active.values()):
                found.add(f"_{dot}{fields}")
            else:
                found.add(word)
                until_semicolon = None if word == "by" else until_semicolon
    return found


def _binds(words: list[str], at: int) -> bool:
    if words[at] == "|":  # As in `| succ k ih =>`, and not in `|x|`.
        return at == 0 and "=>" in words and {"|", "fun"}.isdisjoint(words[1 : words.index("=>")])
    if at and words[at] not in ("fun", "with") and words[at - 1] not in _BEFORE_A_STEP:
        return False  # As in `apply ext key`.
    return words[at] in _BINDS and (words[at] != "by_cases" or words[at + 2 : at + 3] == [":"])


def _lines(lean: str) -> Iterator[list[tuple[str, int]]]:
    """The words of each line that has any, with their columns."""
    source = without_comments(normalised(lean))
    line: list[tuple[str, int]] = []
    line_start = last = 0
    for token, start, end in tokens_in(source.code):
        if (line_break := source.code.rfind("\n", last, start)) >= 0:
            if line:
                yield line
            line, line_start = [], line_break + 1
        last = end
        if token[0] != '"':
            word = (
                source.text[start:end].replace("«", "").replace("»", "") if "«" in token else token
            )
            line.append((word or "_", start - line_start))
    if line:
        yield line
