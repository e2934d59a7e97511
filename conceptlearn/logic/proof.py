"""A proof: a condition, the rule that gave it, and the proofs of that rule's conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from conceptlearn.core.conditions import Condition, Kind, Link, Test, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Fact

if TYPE_CHECKING:
    import networkx as nx

MAX_INDENT_DEPTH = 20


@dataclass(frozen=True, eq=False)
class Proof:
    """`children` go one for one with the body of the `rule`, or with the `option` of a `one of`.

    Under an `at least`, an `exactly` or an aggregate they are the proofs for each match, and under a chain those of
    its links. `fact` is the stated fact that met the condition, if one did, and a `remark` gives the figure of an
    aggregate or the length of a chain. Children are made when first asked for, so depth costs no recursion.
    """

    condition: Condition
    rule: Rule | None = None
    fact: Fact | None = None
    in_scene: bool = False
    option: int | None = None
    remark: str = ""
    expand: Callable[[], tuple[Proof, ...]] = field(default=tuple, repr=False)

    @cached_property
    def children(self) -> tuple[Proof, ...]:
        return self.expand()

    @property
    def graph(self) -> nx.DiGraph[Condition]:
        """An edge from each condition to those that it rests on. A node's data are its `rule` and `fact`."""
        import networkx as nx

        graph: nx.DiGraph[Condition] = nx.DiGraph()
        for _, proof, is_repeat in self.walk():
            if not is_repeat:
                graph.add_node(proof.condition, rule=proof.rule, fact=proof.fact)
                graph.add_edges_from((proof.condition, child.condition) for child in proof.children)
        return graph

    def walk(self) -> Iterator[tuple[int, Proof, bool]]:
        """Each node from the top, with its depth and whether it is a repeat, whose children are left out."""
        seen: set[Condition] = set()
        pending = [(0, self)]
        while pending:
            depth, proof = pending.pop()
            is_repeat = proof.condition in seen and bool(proof.children)
            yield depth, proof, is_repeat
            if not is_repeat:
                seen.add(proof.condition)
                pending += [(depth + 1, child) for child in reversed(proof.children)]

    @property
    def _source(self) -> str:
        if self.remark:
            return self.remark
        if self.rule:
            place = self.rule.place
            return f"by the rule at {place.file}:{place.line}" if place else f"by {self.rule}"
        if self.fact is None or not isinstance(self.condition, Link | Kind | Test):
            return ""
        return "stated" if link(self.fact.link, *self.fact.args) == self.condition else f"stated: {self.fact}"

    def __str__(self) -> str:
        return indented(
            (depth, str(proof.condition), "as above" if is_repeat else proof._source)
            for depth, proof, is_repeat in self.walk()
        )


def indented(lines: Iterable[tuple[int, str, str]]) -> str:
    """A tree from each line's depth, text and remark. Past a point, depth is a number and not more spaces."""
    return "\n".join(
        "  " * min(depth, MAX_INDENT_DEPTH)
        + (f"[{depth}] " if depth > MAX_INDENT_DEPTH else "")
        + text
        + (remark and f"  # {remark}")
        for depth, text, remark in lines
    )
