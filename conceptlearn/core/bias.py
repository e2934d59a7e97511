"""Declared language bias: the limits that a Popper bias file or Aleph's modes put on a learned program."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Signature = tuple[str, int]
"""A predicate's name and arity."""


@dataclass(frozen=True)
class Bias:
    """With nothing declared, nothing is limited.

    `body` lists the predicates that a rule may use. For a predicate's positions, `types` names each
    one's type, `inputs` holds those that must already have a value, and `constants` those where a
    constant may stand. A rule has just one variable of each of the `single_types`. `max_body` counts
    conditions. Popper's format cannot declare a threshold or a place for a constant, so where
    `can_declare_constants` is false, a learner may use them if it finds little without.
    """

    heads: tuple[Signature, ...] = ()
    body: frozenset[Signature] | None = None
    types: Mapping[Signature, tuple[str, ...]] = field(default_factory=dict)
    inputs: Mapping[Signature, frozenset[int]] = field(default_factory=dict)
    constants: Mapping[Signature, frozenset[int]] | None = None
    single_types: frozenset[str] = frozenset()
    max_vars: int | None = None
    max_body: int | None = None
    max_clauses: int | None = None
    recursion: bool = True
    invention: bool = True
    can_declare_constants: bool = True
