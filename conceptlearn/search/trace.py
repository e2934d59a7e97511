"""The record of what a learner did. Traces are views of these."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from textwrap import indent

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
        return f"{self.operator}: {self.change}".replace(": \n", ":\n", 1)


def trace_text(steps: Iterable[Step]) -> str:
    """The steps as text, example by example."""
    paragraphs = []
    for _, group in groupby(steps, key=lambda step: id(step.example)):
        told = list(group)
        differences = dict.fromkeys(difference for step in told for difference in step.differences)
        lines = [f"difference: {difference}" for difference in differences] + [str(step) for step in told]
        paragraphs.append(f"{_title(told[0])}\n" + indent("\n".join(lines), "  "))
    return "\n".join(paragraphs)


def _title(step: Step) -> str:
    if step.operator == "generation":
        return "The search"
    if step.operator == "unfold":
        return "From the rules alone"
    if step.example is None:
        return "In the end"
    if step.example.label is None:
        return step.example.name
    return f"{step.example.name} ({'positive' if step.example.label else 'negative'})"
