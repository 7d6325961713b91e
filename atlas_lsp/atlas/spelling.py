"""Finds the known name that a misspelt name was meant to be, without comparing every pair."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from atlas_lsp.text.lookalikes import skeleton

_WORD = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_LONGEST_WORD = 40
_MOST_ANSWERS = 200_000

# Real words that differ from another real word by one letter, and so are not typos of it.
_TERMS_OF_ART = frozenset(
    _WORD.findall("""
    homeomorphism homomorphism, homeomorphic homomorphic holomorphic, coset closet, unity units,
    moduli modulo module modules modulus, string strong, simple sample simplex, parity purity,
    product produce, real rel, cons cos, sign sin, ring rng rig, trial triad, state stage,
    scale stale, causal casual, form from, adjoint adjoin, score scope store core, title tile,
    interval internal, even event, plane place, trace track,
    fraction friction,
    contract contrast, compute commute
    """)
)


def _plain(name: str) -> str:
    return "".join(
        skeleton(name).casefold().replace("_", "").replace("-", "").replace(".", "").split()
    )


def _without_one_letter(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]


def _is_slip(written: str, meant: str, *, cautious: bool, alone: bool) -> bool:
    """Whether two words differ by one letter added, dropped or changed, or by two swapped.

    `alone` says that the word is the only one in its name.
    """
    short, long = sorted((written, meant), key=len)
    at = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    changed = len(short) == len(long)
    swapped = changed and short[at : at + 2] == long[at : at + 2][::-1] and at + 1 < len(long)
    if len(long) < 3 or short[at + changed + swapped :] != long[at + 1 + swapped :]:
        return False
    if long == short + "s" and len(short) > 2:
        return True
    if written in _TERMS_OF_ART and meant in _TERMS_OF_ART:
        return False
    if not cautious:
        return True
    if swapped or (not changed and at and long[at] == long[at - 1]):
        return len(long) >= 3 + alone
    if at == 0:  # asymmetric, conic, border: the first letter carries meaning.
        return not changed and len(long) >= 8 and long[0] not in "aen"
    # Short words lie close together: add and odd, even and event, plane and place.
    if changed or at == len(short):
        return len(long) >= (7 if alone else 5)
    return len(long) >= 4 + alone


class Speller:
    """Suggests which of some known names a misspelt one meant.

    Digits always count, so `degree_2` is no slip of `degree_3`. A `cautious` speller would rather
    miss a typo than doubt a real word.
    """

    def __init__(self, names: Iterable[str], *, cautious: bool = False) -> None:
        self.names = frozenset(names)
        self._by_plain = {_plain(name): name for name in sorted(self.names, reverse=True)}
        self._joined = skeleton(" ".join(self._by_plain.values())).casefold()
        self._cautious = cautious
        self._near_words: dict[str, list[str]] = {}
        self._answers: dict[str, str | None] = {}

    @cached_property
    def _words(self) -> dict[str, str]:
        """The known words, under each spelling of them with at most one letter dropped.

        Two words that are one slip apart share such a spelling. They are joined by spaces, since
        a list for each spelling would double the index.
        """
        index: dict[str, str] = {}
        for word in set(_WORD.findall(self._joined)):
            if len(word) <= _LONGEST_WORD:
                for key in _without_one_letter(word):
                    index[key] = f"{index[key]} {word}" if key in index else word
        return index

    def nearest(self, name: str) -> str | None:
        """The known name that `name` is a slip away from. None if it is itself known."""
        if name in self.names or len(name) > 8 * _LONGEST_WORD:
            return None
        with suppress(KeyError):
            return self._answers[name]
        if len(self._answers) > _MOST_ANSWERS:
            self._answers.clear()
            self._near_words.clear()
        answer = self._answers[name] = self._search(name)
        return answer

    def _search(self, name: str) -> str | None:
        folded = skeleton(name).casefold()
        guesses = [folded]
        words = list(_WORD.finditer(folded))
        for word in words:
            for near in self._near(word[0]):
                if _is_slip(word[0], near, cautious=self._cautious, alone=len(words) == 1):
                    guesses.append(folded[: word.start()] + near + folded[word.end() :])
        for guess in guesses:
            found = self._by_plain.get(_plain(guess))
            if found and _DIGITS.findall(skeleton(found)) == _DIGITS.findall(folded):
                return found
        return None

    def _near(self, word: str) -> list[str]:
        if (near := self._near_words.get(word)) is None:
            keys = _without_one_letter(word)
            close = {other for key in keys for other in self._words.get(key, "").split()}
            near = self._near_words[word] = sorted(close - {word})
        return near


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The one of our own few words (commands, settings, codes) that a user probably meant.

    It is looser than a `Speller`, since the word is known to be wrong and a guess costs nothing.
    """
    from difflib import get_close_matches  # Only ever needed on the way to an error.

    return next(iter(get_close_matches(word, list(choices), n=1)), None)
