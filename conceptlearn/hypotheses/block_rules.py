"""`concept` blocks as the rules that hold where they predict true, on a world without scenes or unknowns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import assert_never

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    outside_aggregates,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.description import Description
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Variable
from conceptlearn.core.vocabulary import Vocabulary

_MAX_CLAUSES = 1000


class Apart(Comparison):
    """Two variables of a block: never the same object, though they may be the same number."""


class BlockNotExpressible(NotExpressible):
    def __init__(self, block: Block, why: str) -> None:
        super().__init__(why)
        self.block = block


def rules_of(block: Block, vocabulary: Vocabulary) -> list[Rule]:
    if not block.head:
        raise BlockNotExpressible(
            block, "it describes a whole scene or row, and a predicate needs arguments to speak of"
        )
    # A `maybe` is guessed true by the expected lines, but there is none unless the musts are met.
    guessed = list(_rules(block, block.expected, vocabulary))
    is_tied = all(guessed) and all(_rules(block, block.required, vocabulary))
    found = [rule for rule in (guessed if is_tied else _rules(block, block.whole, vocabulary)) if rule]
    if not found:
        raise BlockNotExpressible(
            block, "it has objects that no link ties to its arguments, and Prolog has no scenes to search"
        )
    return found


def _rules(block: Block, description: Description, vocabulary: Vocabulary) -> Iterator[Rule | None]:
    """A rule for each way through its `one of`s, or `None` for a way that needs a scene."""
    ways = list(islice(_ways(description.conditions), _MAX_CLAUSES + 1))
    if len(ways) > _MAX_CLAUSES:
        raise BlockNotExpressible(block, f"its `one of`s make more than {_MAX_CLAUSES:,} clauses")
    for way in ways:
        own = variables_in(*block.head)
        used = {variable for condition in way for variable in variables(condition)}
        chosen = [variable for variable in description.variables if variable in used or variable in own]
        values = _values(way, vocabulary).difference(own)
        tied = set(own)
        links = [set(variables(condition)) for condition in way if isinstance(condition, Link)]
        for _ in links:
            tied = tied.union(*(link for link in links if link & tied))
        tied |= values.difference(*links)
        apart = [Apart(a, "!=", b) for a, b in combinations([v for v in chosen if v not in values], 2)]
        yield Rule(block.concept, block.head, (*way, *apart), block.place) if tied.issuperset(chosen) else None


def _ways(conditions: Sequence[Condition]) -> Iterator[tuple[Condition, ...]]:
    choices = [[way for one in c.options for way in _ways(one)] if isinstance(c, OneOf) else [(c,)] for c in conditions]
    return (tuple(condition for part in parts for condition in part) for parts in product(*choices))


def _values(conditions: Sequence[Condition], vocabulary: Vocabulary) -> set[Variable]:
    """The variables that stand only for an attribute's value or an equation's result."""
    values: set[Variable] = set()
    objects: set[Variable] = set()
    for condition in conditions:
        match condition:
            case Link(name, (subject, value)) if name in vocabulary.attributes:
                objects.update(variables_in(subject))
                values.update(variables_in(value))
            case Link() | Test():
                objects.update(variables(condition))
            case Comparison(sign="="):
                values.update(outside_aggregates(condition))
            case Kind() | Comparison() | Not() | Count() | OneOf():
                pass  # a value may be of a kind too
            case _:
                assert_never(condition)
    return values - objects
