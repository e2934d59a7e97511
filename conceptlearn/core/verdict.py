"""What a model says of an example."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from conceptlearn.core.terms import Term

Answer: TypeAlias = Literal["yes", "no", "maybe"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """`binding` says which object played each part, in the match or else in the closest attempt."""

    answer: Answer
    prediction: bool
    reason: str
    binding: Mapping[str, Term] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.answer}: {self.reason}"
