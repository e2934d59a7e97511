"""What a model says of an example."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from conceptlearn.core.conditions import Condition
from conceptlearn.core.terms import Number, Term

Answer: TypeAlias = Literal["yes", "no", "maybe"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """`binding` says which object played each part, in the match or else in the closest attempt.

    Where there are many classes, or a number is predicted, `answer` is `None`.
    `broken` holds the conditions that the reason blames.

    A verdict is true if it predicts the concept or a table's positive class, and a `maybe` is as true as its guess.

    >>> [bool(verdict) for verdict in (Verdict("no", "not good", ""), Verdict("maybe", True, ""))]
    [False, True]
    """

    answer: Answer | None
    prediction: bool | str | Number
    reason: str
    binding: Mapping[str, Term] = field(default_factory=dict)
    broken: tuple[Condition, ...] = field(default=(), compare=False, repr=False)
    _guess: bool | None = field(default=None, compare=False, repr=False)
    """The prediction of a `maybe` as true or false, which a copy keeps when it is given the name of a class."""

    def __post_init__(self) -> None:
        if self.answer == "maybe" and isinstance(self.prediction, bool):
            object.__setattr__(self, "_guess", self.prediction)

    def __bool__(self) -> bool:
        if isinstance(self.prediction, bool):
            return self.prediction
        truth = self._guess if self.answer in (None, "maybe") else self.answer == "yes"
        if truth is None:
            raise TypeError(f"a verdict of {self.prediction!r} is neither true nor false; compare its `prediction`")
        return truth

    def __str__(self) -> str:
        if self.answer == "maybe":
            guess = ("yes" if self.prediction else "no") if isinstance(self.prediction, bool) else self.prediction
            return f"maybe (best guess: {guess}): {self.reason}"
        return f"{self.answer or self.prediction}: {self.reason}"


def record_of(example: str, label: object, verdict: Verdict) -> dict[str, Any]:
    """What `classify --json` prints for an example."""
    return {
        "example": example,
        "verdict": verdict.answer,
        "prediction": verdict.prediction,
        "label": label,
        "reason": verdict.reason,
    }
