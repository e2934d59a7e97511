"""Reachability without networkx, whose import takes a quarter of a short run."""

from collections.abc import Container, Hashable, Iterable, Mapping
from typing import Any, TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable_from(
    starts: Iterable[Node], edges: Mapping[Any, Iterable[Node]], avoided: Container[Node] = ()
) -> set[Node]:
    """The starts, and everything that edges lead to from them, without entering a node that is `avoided`."""
    found, waiting = set(), list(starts)
    while waiting:
        if (node := waiting.pop()) not in found and node not in avoided:
            found.add(node)
            waiting += edges.get(node, ())
    return found
