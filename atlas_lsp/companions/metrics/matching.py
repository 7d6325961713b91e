"""Finds good matchings between two graphs quickly. Any matching bounds their edit distance.

Deleting one graph and inserting the other costs all their nodes and edges. Matching two nodes, or
two edges, saves 1 of that, or 2 if their labels are equal.
"""

import math
import random
import time
from collections import deque
from typing import NamedTuple

# For each node of the small graph, its image: a node of the large graph that no other has.
Matching = list[int]
# An edge, seen from one node: its other end, whether it leads out, and its label.
_Link = tuple[int, bool, str]
# A link's direction, the label of its far node and its own label. None stands for any label.
_Likeness = tuple[bool, str | None, str | None]

_UNMATCHED = -1
_HOT, _COLD = 0.5, 0.1
_SWAPS_AT_ONE_HEAT = 200
# A roll below the first proposes an image that could keep an edge; below the second, a label.
_KEEP_EDGE, _KEEP_LABEL = 0.8, 0.9


class Graph(NamedTuple):
    """A directed graph with labelled edges, whose nodes are the indexes of `labels`."""

    labels: list[str]
    edges: dict[tuple[int, int], str]

    @property
    def size(self) -> int:
        """What it costs to delete the whole graph."""
        return len(self.labels) + len(self.edges)


def _links(graph: Graph) -> list[list[_Link]]:
    """The edges at each node."""
    links: list[list[_Link]] = [[] for _ in graph.labels]
    for (source, target), label in graph.edges.items():
        links[source].append((target, True, label))
        links[target].append((source, False, label))
    return links


def _likenesses(link: _Link, graph: Graph) -> list[_Likeness]:
    """What a link may have in common with another, the best first."""
    far_node, leads_out, label = link
    node_labels, edge_labels = (graph.labels[far_node], None), (label, None)
    return [(leads_out, node, edge) for node in node_labels for edge in edge_labels]


class Matcher:
    """Builds and improves matchings from a graph into one with at least as many nodes."""

    def __init__(self, small: Graph, large: Graph) -> None:
        self._small, self._large = small, large
        self._small_links, self._large_links = _links(small), _links(large)
        self._images_by_label: dict[str, list[int]] = {}
        for image, label in enumerate(large.labels):
            self._images_by_label.setdefault(label, []).append(image)
        self._random = random.Random(0).random

    def saving(self, matching: Matching) -> int:
        """What the matching saves in all."""
        return self._saving_at(range(len(matching)), matching)

    def _saving_at(self, nodes: range | tuple[int, ...], matching: Matching) -> int:
        """What is saved on these nodes and their edges. An edge between two of them counts once."""
        edges, total = self._large.edges, 0
        for node in nodes:
            image = matching[node]
            total += 1 + (self._small.labels[node] == self._large.labels[image])
            for neighbour, leads_out, label in self._small_links[node]:
                if leads_out:
                    image_label = edges.get((image, matching[neighbour]))
                elif neighbour not in nodes:
                    image_label = edges.get((matching[neighbour], image))
                else:
                    continue
                if image_label is not None:
                    total += 1 + (image_label == label)
        return total

    def greedy(self, deadline: float, *, by_label: bool) -> Matching:
        """A first matching, grown along edges from nodes with equal labels or from the roots.

        The nodes that are left at the deadline get any free image.
        """
        matching = [_UNMATCHED] * len(self._small.labels)
        taken: set[int] = set()
        free = (image for image in range(len(self._large.labels)) if image not in taken)
        frontier: deque[int] = deque()

        def match(node: int, image: int) -> None:
            matching[node] = image
            taken.add(image)
            frontier.append(node)

        def match_neighbours(node: int) -> None:
            links = [link for link in self._small_links[node] if matching[link[0]] == _UNMATCHED]
            if not links:
                return
            # Indexed, since comparing each link with each would be quadratic at a wide node.
            images: dict[_Likeness, list[int]] = {}
            for link in sorted(self._large_links[matching[node]], reverse=True):
                for likeness in _likenesses(link, self._large):
                    images.setdefault(likeness, []).append(link[0])
            for link in links:
                neighbour = link[0]
                for likeness in _likenesses(link, self._small):
                    alike = images.get(likeness, [])
                    while alike and alike[-1] in taken:
                        alike.pop()
                    if alike and matching[neighbour] == _UNMATCHED:
                        match(neighbour, alike.pop())

        if by_label:
            unused = {label: iter(images) for label, images in self._images_by_label.items()}
            for node, label in enumerate(self._small.labels):
                if label in unused and (image := next(unused[label], None)) is not None:
                    match(node, image)
        for start in range(len(matching)):
            while frontier and time.monotonic() < deadline:
                match_neighbours(frontier.popleft())
            if matching[start] == _UNMATCHED:
                match(start, next(free))
        return matching

    def anneal(self, start: Matching, swaps: int, deadline: float, ceiling: int) -> Matching:
        """Improves a matching by simulated annealing, and stops early if it reaches `ceiling`.

        It cools over the swaps or over the time, whichever runs out first.
        """
        if time.monotonic() >= deadline:
            return start
        matching, best = start.copy(), start
        node_at = {image: node for node, image in enumerate(matching)}
        saving = best_saving = self.saving(matching)
        began, roll = time.monotonic(), self._random
        for done in range(0, swaps, _SWAPS_AT_ONE_HEAT):
            now = time.monotonic()
            if best_saving >= ceiling or now >= deadline:
                break
            progress = max(done / swaps, (now - began) / (deadline - began))
            heat = _HOT + (_COLD - _HOT) * progress
            for _ in range(_SWAPS_AT_ONE_HEAT):
                if time.monotonic() >= deadline:  # One swap at a wide node can take milliseconds.
                    break
                node = int(roll() * len(matching))
                old_image, new_image = matching[node], self._propose(node, matching)
                if new_image == old_image:
                    continue
                # A node that already has the new image takes the old one in exchange. With no
                # such node, `swapped[-1]` is `node` itself, and the second assignment wins.
                displaced = node_at.get(new_image)
                swapped = (node,) if displaced is None else (node, displaced)
                before = self._saving_at(swapped, matching)
                matching[swapped[-1]], matching[node] = old_image, new_image
                gain = self._saving_at(swapped, matching) - before
                if gain < 0 and roll() > math.exp(gain / heat):
                    matching[swapped[-1]], matching[node] = new_image, old_image
                    continue
                del node_at[old_image]
                node_at |= {matching[one]: one for one in swapped}
                saving += gain
                if saving > best_saving:
                    best_saving, best = saving, matching.copy()
        return best

    def _propose(self, node: int, matching: Matching) -> int:
        """A new image to try for `node`: mostly one beside the image of one of its neighbours."""
        # Scaling `random()` is quicker than `choice`, and this is the innermost loop.
        roll, links = self._random, self._small_links[node]
        rolled = roll()
        if rolled < _KEEP_EDGE and links:
            neighbour, _, _ = links[int(roll() * len(links))]
            if beside := self._large_links[matching[neighbour]]:
                image, _, _ = beside[int(roll() * len(beside))]
                return image
        if rolled < _KEEP_LABEL and (alike := self._images_by_label.get(self._small.labels[node])):
            return alike[int(roll() * len(alike))]
        return int(roll() * len(self._large.labels))
