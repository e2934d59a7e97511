"""What all the examples of a data set share."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from conceptlearn.core.bias import Bias
from conceptlearn.core.definitions import Rule
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, Fact, Term, leaves, spell
from conceptlearn.core.vocabulary import Vocabulary

_Item = TypeVar("_Item")


class AsWritten(NamedTuple):
    """What Prolog can tell about its files' facts, and a set of facts with one form for each number cannot."""

    repeats: Mapping[tuple[str, int], tuple[tuple[Term, ...], ...]] = {}
    """All the facts, in order, of each predicate that states one twice."""
    floats: frozenset[int] = frozenset()
    """The whole numbers that are written as floats."""

    def joined(self, other: AsWritten) -> AsWritten:
        return AsWritten({**self.repeats, **other.repeats}, self.floats | other.floats)


@dataclass(frozen=True, eq=False)
class Background:
    """The vocabulary, the world's facts and the rules, each without repeats."""

    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    world: tuple[Fact, ...] = ()
    rules: tuple[Rule, ...] = ()
    functions: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Python functions that stand as predicates. They are never saved."""
    bias: Bias | None = None
    individuals: tuple[str, ...] = ()
    """The named things of a knowledge base. They are never saved."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The other names of individuals (`owl:sameAs`), each with the name that holds the facts. They are never saved."""
    written: AsWritten = field(default_factory=AsWritten)

    @cached_property
    def names(self) -> frozenset[Term]:
        """Everything that the world mentions, and that is therefore the same in every scene."""
        return frozenset(leaf for fact in self.world for arg in fact.args for leaf in leaves(arg))

    @cached_property
    def rule_constants(self) -> frozenset[Term]:
        return frozenset().union(*(rule.constants for rule in self.rules))

    @cached_property
    def shared_values(self) -> tuple[Term, ...]:
        """The declared values, if there are rules: `led(clubs)` must join with `[suit = clubs]` in either engine."""
        domains = self.vocabulary.attributes.values() if self.rules else ()
        return tuple(value for domain in domains for value in domain.values)

    def joined(self, other: Background) -> Background:
        """Everything that either holds; the same object where `other` adds nothing."""
        if other is self:
            return self
        vocabulary = self.vocabulary.joined(other.vocabulary)
        world, individuals = _united(self.world, other.world), _united(self.individuals, other.individuals)
        rules = tuple(dict.fromkeys(self.rules + other.rules))
        functions = {**self.functions, **other.functions}
        aliases = {**self.aliases, **other.aliases}
        is_same = len(world) == len(self.world) and len(rules) == len(self.rules) and functions == self.functions
        bias, written = other.bias or self.bias, self.written.joined(other.written)
        if (
            is_same
            and vocabulary is self.vocabulary
            and (bias, written) == (self.bias, self.written)
            and (len(individuals), len(aliases)) == (len(self.individuals), len(self.aliases))
        ):
            return self
        return Background(vocabulary, world, rules, functions, bias, individuals, aliases, written)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Background) or self._content() != other._content():
            return False
        return self.world is other.world or set(self.world) == set(other.world)

    def _content(self) -> tuple[object, ...]:
        return self.vocabulary, set(self.rules), self.functions

    def __str__(self) -> str:
        facts = fact_lines(self.world, self.vocabulary.attributes)
        parts = [str(self.vocabulary), "\n".join(map(str, self.rules)), "\n".join(facts)]
        return "\n\n".join(filter(None, parts))


def _united(first: tuple[_Item, ...], second: tuple[_Item, ...]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(first + second)) if first and second and first is not second else first or second


def fact_lines(facts: Iterable[Fact], attributes: Container[str]) -> list[str]:
    """Facts as text: a line for each object's kinds and attributes, then the links.

    The line for the example's own attributes has no subject.
    """
    about: dict[Term, tuple[list[str], list[str]]] = {}
    links = []
    for fact in facts:
        name, args = fact
        if len(args) == 1 and isinstance(args[0], str):
            about.setdefault(args[0], ([], []))[0].append(spell_name(name))
        elif len(args) == 2 and (args[0] == IT or (name in attributes and isinstance(args[0], str))):
            about.setdefault(args[0], ([], []))[1].append(f"{spell_name(name)} = {spell(args[1])}")
        else:
            links.append(str(fact))
    lines = []
    for subject, (kinds, values) in about.items():
        line = ("" if subject == IT else spell(subject)) + (f": {' & '.join(kinds)}" if kinds else "")
        lines.append(f"{line} [{', '.join(values)}]".lstrip() if values else line)
    return lines + links
