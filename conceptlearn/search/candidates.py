"""Ways to specialize a draft by one step, a family at a time."""

from collections.abc import Callable
from typing import NamedTuple

from conceptlearn.core.conditions import Condition
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Floats
from conceptlearn.search.node import Refinement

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


class Proposals(NamedTuple):
    """`kept` has a row of positives and a row of negatives, and `build` makes one proposal's conditions."""

    family: str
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
