"""Reachability without networkx, whose import takes a quarter of a short run."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable_from(start: Node, edges: Mapping[Any, Iterable[Node]]) -> set[Node]:
    """The start, and everything that edges lead to from it."""
    found, waiting = {start}, [start]
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found
