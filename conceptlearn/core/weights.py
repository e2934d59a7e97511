"""A weighted sum and its threshold: the definition that a perceptron learns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from conceptlearn.core.conditions import Condition
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.errors import Place
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import Number, Term, spell_head


@dataclass(frozen=True, slots=True)
class Measure:
    """The example's own amount, or `fallback` where it has none.

    `spread` plays no part in the sum. It is how far amounts lie from the fallback, which sizes a learning step.
    """

    attribute: str
    fallback: Number | None = None
    spread: Number | None = None


Input: TypeAlias = Measure | tuple[Condition, ...]
"""An amount, or conditions that count as 1 where they are certainly met and else as 0."""


class Weight(NamedTuple):
    amount: Number
    on: Input

    def __str__(self) -> str:
        if not isinstance(self.on, Measure):
            return f"{self.amount} if {spell_conjunction(self.on)}"
        fallback = "" if self.on.fallback is None else f" or {self.on.fallback}"
        spread = "" if self.on.spread is None else f" with spread {self.on.spread}"
        return f"{self.amount} * [{spell_name(self.on.attribute)}{fallback}]{spread}"


@dataclass(frozen=True)
class Weights:
    """Speaks for its class, or with none for the concept itself, where the sum is above the threshold.

    >>> print(Weights("ripe", "yes", (Weight(0.5, Measure("size", 3)),), 2))
    weights ripe for yes {
      0.5 * [size or 3]
      threshold 2
    }
    """

    target: str
    favoured: str | None
    terms: tuple[Weight, ...]
    threshold: Number
    head: tuple[Term, ...] = ()
    place: Place | None = field(default=None, compare=False)

    def __str__(self) -> str:
        favoured = "" if self.favoured is None else f" for {spell_name(self.favoured)}"
        lines = "".join(f"  {term}\n" for term in self.terms)
        return f"weights {spell_head(self.target, self.head)}{favoured} {{\n{lines}  threshold {self.threshold}\n}}"
