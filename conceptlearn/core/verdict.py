"""What a model says of an example."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from conceptlearn.core.conditions import Condition
from conceptlearn.core.terms import Number, Term

Answer: TypeAlias = Literal["yes", "no", "maybe"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """`binding` says which object played each part, in the match or else in the closest attempt.

    Where there are many classes, or a number is predicted, `answer` is `None`. A table's class is text.
    `broken` holds the conditions that the reason blames.
    """

    answer: Answer | None
    prediction: bool | str | Number
    reason: str
    binding: Mapping[str, Term] = field(default_factory=dict)
    broken: tuple[Condition, ...] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.answer or self.prediction}: {self.reason}"
