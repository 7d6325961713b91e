"""Good matchings between two graphs, found quickly. Any matching bounds their edit distance.

Deleting one graph and inserting the other costs all their nodes and edges. Matching two nodes, or
two edges, saves 1 of that, or 2 if their labels are equal.
"""

import math
import random
import time
from collections import deque
from typing import NamedTuple

_HOT, _COLD = 0.5, 0.1
_MOVES_BETWEEN_LOOKS = 200


class Graph(NamedTuple):
    labels: list[str]
    edges: dict[tuple[int, int], str]

    @property
    def size(self) -> int:
        return len(self.labels) + len(self.edges)

    def neighbours(self) -> list[list[tuple[int, bool, str]]]:
        """For each node: the other end of each edge, whether it leads out, and its label."""
        around: list[list[tuple[int, bool, str]]] = [[] for _ in self.labels]
        for (source, target), label in self.edges.items():
            around[source].append((target, True, label))
            around[target].append((source, False, label))
        return around


class Matcher:
    """A matching gives each node of the `small` graph its own node of the `large` one."""

    def __init__(self, small: Graph, large: Graph) -> None:
        self.small, self.large = small, large
        self._around, self._around_large = small.neighbours(), large.neighbours()
        self._alike: dict[str, list[int]] = {}
        for node, label in enumerate(large.labels):
            self._alike.setdefault(label, []).append(node)
        self._chance = random.Random(0)

    def saving(self, matching: list[int]) -> int:
        return self._saving_at(range(len(matching)), matching)

    def _saving_at(self, nodes: range | tuple[int, ...], matching: list[int]) -> int:
        """Of these nodes and their edges. An edge between two of them counts once."""
        edges, total = self.large.edges, 0
        for node in nodes:
            image = matching[node]
            total += 1 + (self.small.labels[node] == self.large.labels[image])
            for other, leads_out, label in self._around[node]:
                if leads_out or other not in nodes:
                    there = edges.get(
                        (image, matching[other]) if leads_out else (matching[other], image)
                    )
                    if there is not None:
                        total += 1 + (there == label)
        return total

    def greedy(self, *, by_label: bool) -> list[int]:
        """Grows along edges, from the nodes with equal labels or else from the first nodes."""
        matching, free = [-1] * len(self.small.labels), dict.fromkeys(range(len(self.large.labels)))
        growing: deque[int] = deque()

        def match(node: int, image: int) -> None:
            matching[node] = image
            del free[image]
            growing.append(node)

        unused = {label: deque(nodes) for label, nodes in self._alike.items()} if by_label else {}
        for node, label in enumerate(self.small.labels):
            if unused.get(label):
                match(node, unused[label].popleft())
        for start in range(len(matching)):
            if matching[start] < 0 and not growing:
                match(start, next(iter(free)))
            while growing:
                node = growing.popleft()
                for other, leads_out, label in self._around[node]:
                    options = [
                        (self.large.labels[image] != self.small.labels[other], its != label, image)
                        for image, out, its in (
                            self._around_large[matching[node]] if matching[other] < 0 else ()
                        )
                        if out == leads_out and image in free
                    ]
                    if options:
                        match(other, min(options)[2])
            if matching[start] < 0:
                match(start, next(iter(free)))
        return matching

    def anneal(self, start: list[int], moves: int, deadline: float, enough: int) -> list[int]:
        """Simulated annealing, cooled over the moves or the time, whichever runs out first."""
        matching, best = start.copy(), start
        holder = {image: node for node, image in enumerate(matching)}
        now = most = self.saving(matching)
        began, chance = time.monotonic(), self._chance.random
        for done in range(0, moves, _MOVES_BETWEEN_LOOKS):
            if most >= enough or (clock := time.monotonic()) >= deadline:
                break
            heat = _HOT + (_COLD - _HOT) * max(done / moves, (clock - began) / (deadline - began))
            for _ in range(_MOVES_BETWEEN_LOOKS):
                node = int(chance() * len(matching))
                was, image = matching[node], self._propose(node, matching)
                if image == was:
                    continue
                other = holder.get(image)
                moved = (node,) if other is None else (node, other)
                before = self._saving_at(moved, matching)
                matching[moved[-1]], matching[node] = was, image
                change = self._saving_at(moved, matching) - before
                if change < 0 and chance() > math.exp(change / heat):
                    matching[moved[-1]], matching[node] = image, was
                    continue
                del holder[was]
                holder |= {matching[one]: one for one in moved}
                now += change
                if now > most:
                    most, best = now, matching.copy()
        return best

    def _propose(self, node: int, matching: list[int]) -> int:
        """Mostly a node that would keep one of this node's edges."""
        chance, around = self._chance.random, self._around[node]
        roll = chance()
        if roll < 0.8 and around:
            beside = self._around_large[matching[around[int(chance() * len(around))][0]]]
            if beside:
                return beside[int(chance() * len(beside))][0]
        if roll < 0.9 and (alike := self._alike.get(self.small.labels[node])):
            return alike[int(chance() * len(alike))]
        return int(chance() * len(self.large.labels))
