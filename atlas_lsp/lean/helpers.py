"""Which declarations each proof of a file or a reply rests on, whether it names them or not."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

# How a declaration can be used without being named.
Reach = Literal["by any proof", "by simp", "by a search"]

_MOST_PARTS = 20  # Of a name that is looked up.
_SEARCHES = frozenset(("exact?", "apply?", "rw?", "hint", "library_search", "try?", "hammer"))
_CALLS_SIMP = re.compile(
    r"(?!.*\.)(?:.*simp|norm_|aesop|grind|bv_|push_cast|nontriviality|continuity|measurability"
    r"|finiteness|bound\Z|tidy|auto)"
)
_MAY_RECURSE = frozenset(("termination_by", "decreasing_by", "match", "=>"))


@dataclass(eq=False, slots=True)
class ProofNode:
    """A declaration, a macro, or a command such as `attribute`.

    Attributes:
        name: Its full name, or "" if it has none.
        text: Which text it is in, counting from 0.
        words: The names and symbols that it looks up.
        tactics: The tactics that it uses. `link` adds those of the helpers that it names.
        is_finished: Whether it is finished. After `link`, all that it rests on must be too.
        symbols: The symbols by which it is used, if it is a macro or a notation.
        mutual: Tells its `mutual` block from the others. It is 0 outside one.
        is_type: Whether it is a definition that an instance could be for.
        place: Its position among the nodes of all the texts.
        named_by: The nodes that name it.
        reached_by: The nodes that can use it without naming it.
    """

    name: str = ""
    text: int = 0
    words: Set[str] = frozenset()
    tactics: frozenset[str] = frozenset()
    is_finished: bool = True
    reach: Reach = "by a search"
    symbols: Sequence[str] = ()
    mutual: int = 0
    is_type: bool = False
    place: int = 0
    named_by: list["ProofNode"] = field(default_factory=list)
    reached_by: list["ProofNode"] = field(default_factory=list)


def link(texts: Sequence[Sequence[ProofNode]], opened: set[str]) -> None:
    """Passes each node's tactics, and its being unfinished, on to those that rest on it.

    `opened` holds each part of the name of each namespace that a text opens.
    """
    nodes = [node for text in texts for node in text]
    names = _Names(nodes, opened)
    for node in nodes:
        for helper in names.used_by(node):
            helper.named_by.append(node)
    pending = [*nodes, *_link_unnamed(texts, names)][::-1]
    while pending:
        helper = pending.pop()
        for users, tactics in (helper.named_by, helper.tactics), (helper.reached_by, frozenset()):
            for user in users:
                if (user.is_finished and not helper.is_finished) or not tactics <= user.tactics:
                    user.is_finished &= helper.is_finished
                    user.tactics |= tactics
                    pending.append(user)


def _link_unnamed(texts: Sequence[Sequence[ProofNode]], names: "_Names") -> Iterator[ProofNode]:
    """Links each node to the earlier ones that it can use unnamed. Gives the nodes that it adds.

    Each added node stands for all that came before it, so the links grow only with the file.
    """
    earlier: list[ProofNode] = []
    for text in texts:
        written_again = {node.name for node in text} - {""}
        earlier = [node for node in earlier if node.name not in written_again]
        so_far: dict[str, ProofNode] = {}
        for at, node in enumerate([*earlier, *text]):
            for way in _ways_open_to(node) if at >= len(earlier) else ():
                if way in so_far:
                    so_far[way].reached_by.append(node)
            # An instance for a type of the file matters only where that type is named.
            types = names.types_in(node) if node.reach == "by any proof" else []
            for way in types or [node.reach]:
                yield (joined := ProofNode())
                for part in filter(None, (node, so_far.get(way))):
                    part.reached_by.append(joined)
                so_far[way] = joined
        earlier += text


def _ways_open_to(node: ProofNode) -> Iterator[str]:
    yield "by any proof"
    yield from {part for word in node.words for part in word.split(".")}
    searches = not _SEARCHES.isdisjoint(node.words)
    if searches or any(map(_CALLS_SIMP.match, node.words)):
        yield "by simp"
    if searches:
        yield "by a search"


class _Names:
    """Finds the nodes that a word stands for. If Lean's choice is in doubt, it gives them all."""

    def __init__(self, nodes: Sequence[ProofNode], opened: set[str]) -> None:
        self._opened = opened
        self._by_ending: dict[str, dict[str, list[ProofNode]]] = {}
        self._by_symbol: dict[str, list[ProofNode]] = {}
        for place, node in enumerate(nodes):
            node.place, parts = place, node.name.split(".")[-_MOST_PARTS:]
            for at in range(len(parts)) if node.name else ():
                namesakes = self._by_ending.setdefault(".".join(parts[at:]), {})
                namesakes.setdefault(node.name, []).append(node)
            for symbol in node.symbols:
                self._by_symbol.setdefault(symbol, []).append(node)

    def types_in(self, instance: ProofNode) -> list[str]:
        """The last part of the name of each type of the file that an instance is for."""
        types = {one.name for one in self.used_by(instance) if one.is_type and one.is_finished}
        return [] if instance.symbols else [name.rpartition(".")[2] for name in types]

    def used_by(self, user: ProofNode) -> set[ProofNode]:
        """The nodes that one names, as `key.mp` and `h.key` name `key`."""
        found: set[ProofNode] = set()
        for word in user.words:
            found.update(one for one in self._by_symbol.get(word, ()) if one.place < user.place)
            is_full = word.startswith("_root_.")
            parts = word.removeprefix("_root_.").split(".", _MOST_PARTS)
            for end in range(1, len(parts) + 1):
                found.update(self._meant(".".join(parts[:end]), user, is_full=is_full))
            for part in parts[1:] if not word[0].isupper() else ():
                found.update(*(v for k, v in self._visible(part, user).items() if "." in k))
        return found

    def _meant(self, word: str, user: ProofNode, *, is_full: bool) -> Iterable[ProofNode]:
        if not (visible := self._visible(word, user)):
            return ()
        namespace = "" if is_full else user.name
        while namespace := namespace.rpartition(".")[0]:
            if inner := visible.get(f"{namespace}.{word}"):
                return inner
        if word in visible:  # A namesake in a namespace then counts only if that is open.
            spaces = {name: name.removesuffix(word).split(".")[:-1] for name in visible}
            visible = {k: v for k, v in visible.items() if self._opened.issuperset(spaces[k])}
        return [node for nodes in visible.values() for node in nodes]

    def _visible(self, word: str, user: ProofNode) -> dict[str, list[ProofNode]]:
        """For each full name that ends in a word, the nodes of that name which a user may mean."""
        visible = {}
        for name, nodes in self._by_ending.get(word, {}).items():
            if name == user.name and not _MAY_RECURSE.isdisjoint(user.words):
                continue
            # A later text writes a helper anew. Within one text, Lean would keep the first.
            before = [one for one in nodes if one.place < user.place]
            after = [
                one
                for one in nodes
                if one.place > user.place
                and name != user.name
                and (one.text > user.text or name == word or 0 < one.mutual == user.mutual)
            ]
            own = [one for one in after if one.text == user.text]
            if before and (before[-1].text == user.text or not own):
                visible[name] = [one for one in before if one.text == before[-1].text]
            elif after:
                visible[name] = own or [one for one in after if one.text == after[-1].text]
        return visible
