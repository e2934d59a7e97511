"""What a refiner is given, and what it returns: one family of ways to specialize a node by one step."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from conceptlearn.core.conditions import Condition
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.node import Refinement, SearchNode

MAX_OBJECTS = 12
"""How many objects a search adds to a description."""

COSTS = {
    "link": 0.3,
    "trait": 0.3,
    "object": 0.6,
    "threshold": 1.2,
    "comparison": 1.2,
    "no link": 1.6,
    "denial": 2.0,
    "count": 2.5,
    "individual": 2.5,
}
"""In negatives: how many a step has to exclude to be worth saying. The easier luck fits it, the more."""


Family = Literal["link", "held link", "component", "no link", "trait", "denial", "object", "threshold", "comparison"]


class Expansion(NamedTuple):
    """A node, with what all the refiners read from its table. The `subjects` are `it` and the node's variables."""

    node: SearchNode
    subjects: list[Variable]
    labels: Floats
    """For the examples that the node covers, a row that is 1 at the positives and a row that is 1 at the negatives."""
    objects: Ints
    """For each subject and row of the table, what it stands for."""
    slots: Ints
    """Where those objects are in `Traits`."""
    present: Mask
    """For each subject, example and trait, whether some match has the trait."""


class Refinements(NamedTuple):
    """`kept` counts the positives and the negatives that each would keep, and `build` makes one's conditions."""

    family: Family
    kept: Floats
    surprise: Floats
    cost: Floats
    build: Callable[[int], tuple[Condition | tuple[Condition, ...], tuple[Variable, ...]]]

    @property
    def stage(self) -> int:
        return {"link": 0, "component": 0, "trait": 1}.get(self.family, 2)

    def refinement(self, at: int) -> Refinement:
        built, fresh = self.build(at)
        conditions = built if isinstance(built, tuple) else (built,)
        return Refinement(conditions, fresh, float(self.surprise[at]), float(self.cost[at]), self.stage)


Refiner = Callable[[Expansion], Iterator[Refinements]]
