"""The record of what a learner did. Traces are views of these."""

from dataclasses import dataclass

from conceptlearn.core.conditions import Condition
from conceptlearn.core.example import Example


@dataclass(frozen=True)
class Step:
    """One application of an operator.

    `example` caused it, if any one did. `condition` is what it worked on, `change` says what came
    of that, and `differences` are those between the example and the model that led to it.
    """

    operator: str
    example: Example | None
    change: str
    condition: Condition | None = None
    differences: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.operator}: {self.change}"
