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
        example = told[0].example
        title = "In the end" if example is None else f"{example.name} ({'positive' if example.label else 'negative'})"
        title = example.name if example is not None and example.label is None else title
        title = "The search" if told[0].operator == "generation" else title
        title = "From the rules alone" if told[0].operator == "unfold" else title
        differences = dict.fromkeys(difference for step in told for difference in step.differences)
        lines = [f"difference: {difference}" for difference in differences] + [str(step) for step in told]
        paragraphs.append(f"{title}\n" + indent("\n".join(lines), "  "))
    return "\n".join(paragraphs)
