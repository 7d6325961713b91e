"""The score. It is given tags, terms, candidates and cards, and can see nothing else."""

import sys
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Final, Literal, NamedTuple, TypeVar

TRIGGER_WEIGHT = 4
NEGATIVE_PENALTY = 3
BONUS_CAP = 2
# The weights, as `scoring_model` and the records name them.
WEIGHTS = {
    "trigger_feature_weight": TRIGGER_WEIGHT,
    "negative_trigger_penalty": NEGATIVE_PENALTY,
    "retrieval_term_bonus": 1,  # The bonus is a count of matches.
    "retrieval_bonus_cap": BONUS_CAP,
}
UNKNOWN = "unknown"
MATCHED: Final = "matched_strategy"
MISSED: Final = "STRATEGY_SELECTION_MISS"

_CACHE_BYTES = 32 << 20
_MANY_TAGS = 64
_TERMS_AT_ONCE = 255 - BONUS_CAP  # As many as a byte can count on top of a capped sum.
_CAPPED = bytes(min(count, BONUS_CAP) for count in range(256))

V = TypeVar("V")
TermLanes = tuple[str, int]  # A term's key, and a one in the lane of each card that it matches.


class Strategy(NamedTuple):
    """The part of a card that scores.

    `expansion` is the card's expansion terms as one text, joined by spaces and in lower case.
    `humps` are the offsets in it at which a capital began a word, as the O of `ContinuousOn` does.
    """

    id: str
    triggers: frozenset[str]
    negatives: frozenset[str]
    expansion: str
    humps: frozenset[int] = frozenset()


class Evidence(NamedTuple):
    """Everything that a case is scored on, apart from the cards.

    `terms` may hold blanks and repeats. If `candidates` is None, every card competes.
    """

    tags: frozenset[str]
    terms: Sequence[str]
    candidates: Sequence[str] | None


class Outcome(NamedTuple):
    """The card that a case selects, and how firmly. A miss selects `UNKNOWN`, with score 0."""

    strategy: str
    score: int
    bonus: int
    lead: int  # Over the next candidate, or over zero if that is more.
    tied_with: str | None
    outsider: str | None  # A card outside the candidates that would win.
    top_score: int  # Among all the cards.

    @property
    def classifier(self) -> Literal["matched_strategy", "STRATEGY_SELECTION_MISS"]:
        """Whether anything was selected, in the reference scorer's words."""
        return MATCHED if self.score else MISSED


class Breakdown(NamedTuple):
    """The tags and terms that make up one card's score for one case."""

    strategy: str
    trigger_matches: list[str]
    negative_matches: list[str]
    term_matches: list[str]

    @property
    def bonus(self) -> int:
        """What the query terms add, up to the cap."""
        return min(len(self.term_matches), BONUS_CAP)

    @property
    def score(self) -> int:
        """The card's score, which may be negative."""
        gain = TRIGGER_WEIGHT * len(self.trigger_matches) + self.bonus
        return gain - NEGATIVE_PENALTY * len(self.negative_matches)


def term_key(term: str) -> str:
    """The form in which two query terms count as the same. It is empty for a blank one."""
    return term.strip().lower()


def query_terms(terms: Iterable[str]) -> list[str]:
    """The terms that count: no blanks, and of repeats only the first spelling."""
    first: dict[str, str] = {}
    for term in terms:
        first.setdefault(term_key(term), term)
    return [term for key, term in first.items() if key]


def break_down(strategy: Strategy, evidence: Evidence) -> Breakdown:
    """Scores one card without the index, and keeps the matches, to explain the score."""
    (name, triggers, negatives, expansion, _), (tags, terms, _) = strategy, evidence
    matching = [term for term in terms if term.lower() in expansion]
    return Breakdown(
        name,
        sorted(tags & triggers),
        sorted(tags & negatives),
        sorted(set(matching).intersection(query_terms(terms))) if matching else [],
    )


def humps_in(written: str) -> frozenset[int]:
    """The `humps` of an expansion, from its text as it is written."""
    if written.islower():
        return frozenset()
    humps, at = set(), 0
    for before, char, after in zip(f" {written}", written, f"{written[1:]} ", strict=False):
        if char.isupper() and before.isalnum() and (not before.isupper() or after.islower()):
            humps.add(at)
        at += len(char.lower())
    return frozenset(humps)


def _is_word_edge(text: str, humps: Container[int], at: int) -> bool:
    """Whether a word can end at an offset: at a hump, or not between two letters or digits."""
    return not (0 < at < len(text) and text[at - 1 : at + 1].isalnum()) or at in humps


def _is_whole_word(text: str, humps: Container[int], start: int, end: int) -> bool:
    return _is_word_edge(text, humps, start) and _is_word_edge(text, humps, end)


def match_kind(term: str, strategy: Strategy) -> Literal["none", "fragment", "word"]:
    """Whether a term matches a card's expansion as a whole word, only inside one, or not at all."""
    needle, expansion = term.lower(), strategy.expansion
    at = first = expansion.find(needle)
    while at >= 0 and not _is_whole_word(expansion, strategy.humps, at, at + len(needle)):
        at = expansion.find(needle, at + 1)
    return "word" if at >= 0 else "fragment" if first >= 0 else "none"


class _Cache(dict[Any, V]):
    """A dictionary that computes what it lacks, and starts afresh when it is full."""

    def __init__(self, compute: Callable[[Any], V], capacity: int) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, key: Any) -> V:
        if len(self) >= self._capacity:
            self.clear()
        value = self[key] = self._compute(key)
        return value


class Scorer:
    """An inverted index from each tag and term to what it adds to every card.

    Those amounts are packed into one big integer, a lane for each card, so adding two integers
    scores all cards at once, which is much quicker than adding up a dictionary.
    Every lane starts at `_zero`, which keeps it from going negative.
    """

    def __init__(self, strategies: Iterable[Strategy]) -> None:
        self.strategies = [strategy for strategy in strategies if strategy.id != UNKNOWN]
        self.ids = [strategy.id for strategy in self.strategies]
        self.position = {name: index for index, name in enumerate(self.ids)}
        self.triggered: dict[str, list[int]] = {}
        self.penalised: dict[str, list[int]] = {}
        for index, strategy in enumerate(self.strategies):
            for tag in strategy.triggers:
                self.triggered.setdefault(tag, []).append(index)
            for tag in strategy.negatives:
                self.penalised.setdefault(tag, []).append(index)
        self._haystack = "\0".join(strategy.expansion for strategy in self.strategies)
        self._starts = list(accumulate((len(s.expansion) + 1 for s in self.strategies), initial=0))
        self._humps = {
            start + hump
            for start, strategy in zip(self._starts, self.strategies, strict=False)
            for hump in strategy.humps
        }

        most_triggers = max((len(s.triggers) for s in self.strategies), default=0)
        self._zero = NEGATIVE_PENALTY * max((len(s.negatives) for s in self.strategies), default=0)
        highest = self._zero + TRIGGER_WEIGHT * most_triggers + BONUS_CAP
        self._width = 1 if highest < 256 else 4
        self._size = self._width * len(self.ids)
        self._not_positive = bytes(range(self._zero + 1)) if self._width == 1 else b""
        ones = self._pack(range(len(self.ids)))
        self._zeros = self._zero * ones
        self._headroom, self._tops = (127 - BONUS_CAP) * ones, 128 * ones

        capacity = _CACHE_BYTES // (self._size + 256)
        this: Scorer = weakref.proxy(self)  # No cycle, so a replaced scorer is freed at once.
        self._tag = _Cache(lambda tag: this._tag_lanes(tag), capacity)
        self._tag_set = _Cache(lambda tags: this._tag_set_lanes(tags), 64)
        self._term = _Cache(lambda term: this._term_lanes(term, whole_words=False), capacity)
        self._word = _Cache(lambda term: this._term_lanes(term, whole_words=True), capacity)
        self._fragment = _Cache(lambda term: this._term[term] != this._word[term], capacity)

    def __reduce__(self) -> tuple[type["Scorer"], tuple[list[Strategy]]]:
        return Scorer, (self.strategies,)

    def revised(self, strategies: Iterable[Strategy]) -> "Scorer":
        """A scorer for other cards, which is this one if their scoring parts are unchanged."""
        wanted = [strategy for strategy in strategies if strategy.id != UNKNOWN]
        return self if wanted == self.strategies else Scorer(wanted)

    def select(self, evidence: Evidence, *, whole_words: bool = False) -> Outcome:
        """Picks the candidate with the best score above zero. The earlier card wins a tie.

        With `whole_words`, a term that matches only inside a word does not count.
        """
        lanes, bonuses = self._lanes(evidence, whole_words=whole_words)
        zero, ids, candidates = self._zero, self.ids, evidence.candidates
        if isinstance(lanes, bytes):
            positive: Sequence[int] = lanes.translate(None, self._not_positive)
        else:
            positive = [lane for lane in lanes if lane > zero]
        if not positive:
            return _MISS
        best = max(positive)
        first = top = lanes.index(best)
        score = runner_up = zero
        if candidates is None:
            score, runner_up = best, sorted(positive)[-2] if len(positive) > 1 else zero
            second = lanes.index(best, first + 1) if runner_up == best else 0
        else:
            second = 0
            for index in map(self.position.get, candidates):
                if index is None or (lane := lanes[index]) <= zero or lane < runner_up:
                    continue
                if lane > score or (lane == score and index < first):
                    first, second, score, runner_up = index, first, lane, score
                elif index != first and (lane > runner_up or index < second):
                    second, runner_up = index, lane
            if score == zero:
                return Outcome(UNKNOWN, 0, 0, 0, None, ids[top], best - zero)
        outcome = (
            ids[first],
            score - zero,
            bonuses >> 8 * self._width * first & 0xFF,
            score - runner_up,
            ids[second] if score == runner_up else None,
            ids[top] if top != first else None,
            best - zero,
        )
        return tuple.__new__(Outcome, outcome)  # Twice as quick as its own constructor.

    def ranking(self, evidence: Evidence) -> list[tuple[str, int]]:
        """Every candidate with its score, best first."""
        lanes, _ = self._lanes(evidence, whole_words=False)
        position, ids, zero = self.position, self.ids, self._zero
        if evidence.candidates is None:
            order = list(range(len(ids)))
        else:
            order = sorted([position[name] for name in evidence.candidates if name in position])
        order.sort(key=lanes.__getitem__, reverse=True)
        return [(ids[index], lanes[index] - zero) for index in order]

    def scores(self, evidence: Evidence) -> list[int]:
        """Every card's score, in step with `ids`, whether or not it is a candidate."""
        zero = self._zero
        return [lane - zero for lane in self._lanes(evidence, whole_words=False)[0]]

    def with_score(self, evidence: Evidence, score: int) -> list[str]:
        """The candidates that have just this score, in the order of the cards."""
        lanes, _ = self._lanes(evidence, whole_words=False)
        places, lane = [-1], self._zero + score
        for _ in range(lanes.count(lane)):
            places.append(lanes.index(lane, places[-1] + 1))
        names, listed = [self.ids[place] for place in places[1:]], evidence.candidates
        return names if listed is None else [*filter({*listed}.__contains__, names)]

    def strategy(self, name: str) -> Strategy:
        """The scoring part of the card with this id, which must be one of `ids`."""
        return self.strategies[self.position[name]]

    def nearest(self, evidence: Evidence) -> str | None:
        """The best of the candidates that have a trigger match. None if there is none."""
        triggered, strategies, listed = self.triggered, self.strategies, evidence.candidates
        if listed is None:
            near = {index for tag in evidence.tags for index in triggered.get(tag, ())}
        else:
            places = [self.position[name] for name in listed if name in self.position]
            near = {at for at in places if not evidence.tags.isdisjoint(strategies[at].triggers)}
        if not near:
            return None
        lanes, _ = self._lanes(evidence, whole_words=False)
        return self.ids[max(sorted(near), key=lanes.__getitem__)]

    def has_fragment(self, terms: Iterable[str]) -> bool:
        """Whether some term matches some card only inside a word."""
        return any(map(self._fragment.__getitem__, terms))

    def matched_by(self, term: str, *, whole_words: bool = False) -> Iterator[int]:
        """The positions of the cards whose expansion holds `term`."""
        needle, haystack, starts = term.lower(), self._haystack, self._starts
        at = haystack.find(needle) if needle.strip() else -1
        while at >= 0:
            index, end = bisect_right(starts, at) - 1, at + len(needle)
            if end < starts[index + 1] and (
                not whole_words or _is_whole_word(haystack, self._humps, at, end)
            ):
                yield index
                at = starts[index + 1] - 1
            at = haystack.find(needle, at + 1)

    def _lanes(self, evidence: Evidence, *, whole_words: bool) -> "tuple[bytes | array[int], int]":
        tags, terms, _ = evidence
        if len(tags) > _MANY_TAGS:
            total = self._tag_set[tags]
        else:
            total, of_tag = self._zeros, self._tag
            for tag in tags:
                if lanes := of_tag[tag]:  # Adding 0 would copy every lane.
                    total += lanes
        lookup = self._word if whole_words else self._term
        matches: dict[str, int] = {}
        bonuses = 0
        for term in terms:
            key, lanes = lookup[term]
            if key not in matches:  # Of two equal terms the first spelling counts.
                matches[key] = lanes
                bonuses = bonuses + lanes if bonuses else lanes
        # A lane that is above the cap reaches its top bit once the headroom is added.
        if len(matches) > BONUS_CAP and (
            len(matches) > 127 or (bonuses + self._headroom) & self._tops
        ):
            bonuses = self._capped_sum([*matches.values()])
        packed = (total + bonuses).to_bytes(self._size, "little")
        if self._width == 1:
            return packed, bonuses
        wide = array("I", packed)
        if sys.byteorder == "big":
            wide.byteswap()
        return wide, bonuses

    def _capped_sum(self, matches: list[int]) -> int:
        """Adds up lanes that each hold 0 or 1, and stops each lane at `BONUS_CAP`."""
        total = 0
        for at in range(0, len(matches), _TERMS_AT_ONCE):
            lanes = sum(matches[at : at + _TERMS_AT_ONCE], total).to_bytes(self._size, "little")
            total = int.from_bytes(lanes.translate(_CAPPED), "little")
        return total

    def _pack(self, positions: Iterable[int]) -> int:
        """A one in the lane of each position."""
        lanes = bytearray(self._size)
        for index in positions:
            lanes[index * self._width] = 1
        return int.from_bytes(lanes, "little")

    def _tag_lanes(self, tag: str) -> int:
        gains, losses = self.triggered.get(tag), self.penalised.get(tag)
        gain = TRIGGER_WEIGHT * self._pack(gains) if gains else 0
        return gain - NEGATIVE_PENALTY * self._pack(losses) if losses else gain

    def _tag_set_lanes(self, tags: frozenset[str]) -> int:
        return sum(map(self._tag_lanes, tags), self._zeros)

    def _term_lanes(self, term: str, *, whole_words: bool) -> TermLanes:
        return term_key(term), self._pack(self.matched_by(term, whole_words=whole_words))


_MISS = Outcome(UNKNOWN, 0, 0, 0, None, None, 0)
