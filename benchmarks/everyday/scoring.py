"""Learn one lesson with the default options, and score its predictions and verdicts on the test."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import mean
from typing import NamedTuple

import conceptlearn as cl
from benchmarks.everyday.tasks import Task
from benchmarks.timing import timed

TITLES = "Accuracy", "Firm", "Of those, wrong", "Mean seconds", "Slowest"


class Outcome(NamedTuple):
    """`firm` and `firm_and_wrong` are both shares of the whole test. The defaults are those of a failed lesson."""

    lesson: str
    accuracy: float = 0.5
    firm: float = 0
    firm_and_wrong: float = 0
    seconds: float | None = None
    definition: str = ""
    error: str = ""


def outcome(task: Task, number: int, size: int, wrong_labels: int = 0) -> Outcome:
    name = f"{task.name}, lesson {number} of {size} examples"
    try:
        lesson = mislabelled(task.lesson(number, size), wrong_labels, Random(name))
        model, seconds = timed(lambda: cl.learn(lesson))
        verdicts = model.classify_all(task.test)
        if [verdict.prediction for verdict in verdicts] != model.predict(task.test).tolist():
            return Outcome(name, error="classify and predict disagree")
        return Outcome(name, *shares(verdicts, task.test.examples), seconds, str(model))
    except Exception as error:
        return Outcome(name, error=described(error))


def shares(verdicts: Sequence[cl.Verdict], examples: Sequence[cl.Example]) -> tuple[float, float, float]:
    """Of the examples, the share that is predicted rightly, that gets `yes` or `no`, and that gets it wrongly."""
    pairs = list(zip(verdicts, (example.label for example in examples), strict=True))
    return (
        mean(verdict.prediction == label for verdict, label in pairs),
        mean(verdict.answer in ("yes", "no") for verdict, _ in pairs),
        mean(verdict.answer == ("no" if label else "yes") for verdict, label in pairs),
    )


def mislabelled(lesson: cl.Dataset, count: int, random: Random) -> cl.Dataset:
    wrong = random.sample(range(len(lesson.examples)), count)
    examples = (replace(it, label=not it.label) if at in wrong else it for at, it in enumerate(lesson.examples))
    return replace(lesson, examples=tuple(examples))


def described(error: Exception) -> str:
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"


def summary(outcomes: Sequence[Outcome]) -> tuple[str, ...]:
    """The cells under `TITLES`."""
    firm, wrong = mean(it.firm for it in outcomes), mean(it.firm_and_wrong for it in outcomes)
    seconds = [it.seconds for it in outcomes if it.seconds is not None]
    return (
        f"{mean(it.accuracy for it in outcomes):.3f}",
        f"{firm:.1%}",
        f"{wrong / firm:.1%}" if firm else "-",
        f"{mean(seconds):.2f}" if seconds else "-",
        f"{max(seconds):.2f}" if seconds else "-",
    )
