"""A learner's steps as a story, example by example."""

from collections.abc import Iterable
from itertools import groupby
from textwrap import indent

from conceptlearn.search.record import Step


def story(steps: Iterable[Step]) -> str:
    paragraphs = []
    for _, group in groupby(steps, key=lambda step: id(step.example)):
        told = list(group)
        example = told[0].example
        title = "In the end" if example is None else f"{example.name} ({'positive' if example.label else 'negative'})"
        differences = dict.fromkeys(difference for step in told for difference in step.differences)
        lines = [f"difference: {difference}" for difference in differences] + [str(step) for step in told]
        paragraphs.append(f"{title}\n" + indent("\n".join(lines), "  "))
    return "\n".join(paragraphs)
