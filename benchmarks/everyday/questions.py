"""Active learning: from one positive and one negative, how many labels does `suggest` need?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from statistics import mean, median
from typing import NamedTuple

import conceptlearn as cl
from benchmarks.everyday.scoring import described
from benchmarks.everyday.tasks import GeneratedTask, Task

GOAL = 0.97
MAX_LABELS = 25
FIRST_LABELS = 2
TITLES = f"Reach {GOAL}", "Median labels", "Last accuracy", "Picked at random"

Teacher = Callable[[cl.Model], cl.Example | None]
"""The model's next question with its true label, or `None` if it has no more."""


class Dialogue(NamedTuple):
    """`labels` counts the first two, and is one more than `MAX_LABELS` if the goal is not reached."""

    lesson: str
    labels: int = MAX_LABELS + 1
    accuracy: float = 0.5
    picked_at_random: int = 0
    definition: str = ""
    error: str = ""


class Pool:
    """A teacher who can label only the given examples. If the model asks about none of them, one is drawn."""

    def __init__(self, examples: Sequence[cl.Example], random: Random) -> None:
        shuffled = random.sample(list(examples), len(examples))
        named = [replace(it, own_name=f"candidate-{at}", place=None) for at, it in enumerate(shuffled)]
        self.left = {example.name: example for example in named}
        self.picked_at_random = 0

    def __call__(self, model: cl.Model) -> cl.Example | None:
        if not self.left:
            return None
        question = model.suggest([replace(example, label=None) for example in self.left.values()])
        if question is not None and question.name in self.left:
            return self.left.pop(question.name)
        self.picked_at_random += 1
        return self.left.pop(next(iter(self.left)))


def made_up(task: GeneratedTask, number: int) -> Dialogue:
    """Membership queries: the model makes up scenes, and the concept's predicate labels them."""
    name = f"{task.name}, lesson {number}, made-up questions"
    try:
        return _taught(name, task, task.lesson(number, FIRST_LABELS), partial(_answered, task))
    except Exception as error:
        return Dialogue(name, error=described(error))


def from_pool(task: Task, number: int) -> Dialogue:
    """Pool-based sampling: the model picks among unlabelled scenes."""
    name = f"{task.name}, lesson {number}, questions from a pool"
    try:
        data = task.pool(number)
        pool = Pool(data.examples[FIRST_LABELS:], Random(name))
        dialogue = _taught(name, task, replace(data, examples=data.examples[:FIRST_LABELS]), pool)
        return dialogue._replace(picked_at_random=pool.picked_at_random)
    except Exception as error:
        return Dialogue(name, error=described(error))


def _answered(task: GeneratedTask, model: cl.Model) -> cl.Example | None:
    question = model.suggest()
    return None if question is None else replace(question, label=task.truth(question))


def _taught(name: str, task: Task, start: cl.Dataset, teacher: Teacher) -> Dialogue:
    model, labels = cl.learn(start), FIRST_LABELS
    while (accuracy := _accuracy(model, task.test)) < GOAL:
        if labels == MAX_LABELS or (answer := teacher(model)) is None:
            return Dialogue(name, accuracy=accuracy, definition=str(model))
        model.observe(answer)
        labels += 1
    return Dialogue(name, labels, accuracy, definition=str(model))


def _accuracy(model: cl.Model, test: cl.Dataset) -> float:
    return mean(guess == it.label for guess, it in zip(model.predict(test).tolist(), test.examples, strict=True))


def summary(dialogues: Sequence[Dialogue]) -> tuple[str, ...]:
    """The cells under `TITLES`. The median is a number only if it falls among dialogues that reached the goal."""
    labels = [it.labels if it.labels <= MAX_LABELS else float("inf") for it in dialogues]
    return (
        f"{sum(count <= MAX_LABELS for count in labels)} of {len(labels)}",
        f"{median(labels):g}" if median(labels) <= MAX_LABELS else f"over {MAX_LABELS}",
        f"{mean(it.accuracy for it in dialogues):.3f}",
        str(sum(it.picked_at_random for it in dialogues)),
    )
