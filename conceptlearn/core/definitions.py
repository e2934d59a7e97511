"""Definitions that a person writes or a learner finds: `concept` blocks and rules."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import combinations, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from conceptlearn.core.clauses import COPY, PROCEDURE, PrologClause, flattened, holds_goals, nested
from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Kind,
    Link,
    Not,
    Test,
    arguments_of,
    atoms,
    operands,
    outside_aggregates,
    size,
    substituted,
)
from conceptlearn.core.decision import Leaf
from conceptlearn.core.description import Description, Shape, shape
from conceptlearn.core.errors import Place
from conceptlearn.core.lookups import Lookups, once_each
from conceptlearn.core.terms import IT, Binding, Compound, Number, Term, Variable, number, replaced, spell_head

if TYPE_CHECKING:
    import networkx as nx


class Mark(Enum):
    """How much a condition of a block matters. The value is how its line is written."""

    MUST = "must {}"
    EXPECTED = "usually {} else guess no"
    USUALLY = "usually {}"


class Line(NamedTuple):
    mark: Mark
    condition: Condition

    @property
    def in_words(self) -> tuple[str, Condition]:
        """Its mark as "must", "must not" or "usually", and its condition, less a `not` that went into the mark."""
        match self:
            case Line(Mark.MUST, Not((Link() | Kind() | Test() as forbidden,))):
                return "must not", forbidden
        return "must" if self.mark is Mark.MUST else "usually", self.condition

    def __str__(self) -> str:
        return self.mark.value.format(self.condition)


@dataclass(frozen=True, eq=False)
class Block:
    """One alternative of a concept. Equality ignores variable names and the order of lines."""

    concept: str
    head: tuple[Term, ...]
    lines: tuple[Line, ...]
    place: Place | None = None

    def marked(self, *marks: Mark) -> tuple[Condition, ...]:
        return tuple(condition for mark, condition in self.lines if mark in marks)

    @cached_property
    def whole(self) -> Description:
        """What an example meets to be a `yes`."""
        return Description(self.head, self.marked(*Mark))

    @cached_property
    def required(self) -> Description:
        """What an example breaks to be a `no`."""
        return self.whole.keeping(self.marked(Mark.MUST))

    @cached_property
    def expected(self) -> Description:
        """What a `maybe` does not break, to be guessed true."""
        return self.whole.keeping(self.marked(Mark.MUST, Mark.EXPECTED))

    @property
    def size(self) -> int:
        return 1 + size(self.whole.conditions)

    @property
    def graph(self) -> nx.MultiDiGraph[Any]:
        """The block as a graph of its variables, with each link's mark on its edge."""
        from conceptlearn.core.graphs import block_graph

        # `usually` comes last, so that its narrower kind or test is the one that a node shows.
        return block_graph(self.concept, self.whole, sorted(self.lines, key=lambda line: line.mark is not Mark.MUST))

    def as_rule(self, description: Description) -> Rule:
        """One of its descriptions as a rule, which has to say that its objects differ."""
        numbers = {v for c in description.conditions if isinstance(c, Comparison) for v in outside_aggregates(c)}
        pairs = combinations([v for v in description.variables if v not in numbers], 2)
        return Rule(self.concept, self.head, (*description.conditions, *(Comparison(a, "!=", b) for a, b in pairs)))

    def substituted(self, binding: Binding) -> Block:
        lines = tuple(Line(mark, substituted(condition, binding)) for mark, condition in self.lines)
        return replace(self, head=tuple(replaced(term, binding) for term in self.head), lines=lines)

    @property
    def as_printed(self) -> list[Condition]:
        """Each line's condition as it is spelled. Two lines that are printed as one have the same."""
        lookups = Lookups(self.head, self.marked(*Mark))
        spelled = {mark: iter(lookups.in_lines(self.marked(mark))) for mark in Mark}
        return [next(spelled[mark]) for mark, _ in self.lines]

    @cached_property
    def _shape(self) -> tuple[str, Shape]:
        return self.concept, shape(self.head, [(mark.name, self.marked(mark)) for mark in Mark], ())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Block) and self._shape == other._shape

    def __hash__(self) -> int:
        return hash(self._shape)

    def __str__(self) -> str:
        spelled: dict[Mark, list[Condition]] = {mark: [] for mark in Mark}
        for line, condition in zip(self.lines, self.as_printed, strict=True):
            spelled[line.mark].append(condition)
        lines = [f"  {mark.value.format(text)}\n" for mark in Mark for text in phrases(spelled[mark])]
        return f"concept {spell_head(self.concept, self.head)} {{\n{''.join(lines)}}}"


class Rival(NamedTuple):
    """Another block that fits the examples, with its share of the weight of all those that do."""

    weight: float
    block: Block

    def __str__(self) -> str:
        return f"rival {number(float(self.weight))} {self.block}"


@dataclass(frozen=True, eq=False)
class Rule:
    """`rule name(head) if body`. Equality ignores variable names, the order of conditions and the counts.

    Of the training `rows` that the rule covers, it was `right` about so many.
    """

    name: str
    head: tuple[Term, ...]
    body: tuple[Condition, ...]
    place: Place | None = None
    right: Number | None = None
    rows: Number | None = None

    def __post_init__(self) -> None:
        if self.right is not None and self.rows is None:
            raise ValueError("a rule that counts the rows that are right must count all its rows")

    @cached_property
    def description(self) -> Description:
        return Description(self.head, self.body, of_scene=False)

    @cached_property
    def constants(self) -> frozenset[Term]:
        """The names and numbers that its links and comparisons hold, and `IT` if it speaks of the example."""
        terms = [*self.head, *(term for atom in atoms(self.body) for term in arguments_of(atom))]
        return frozenset(
            leaf for term in terms for leaf in operands(term) if leaf == IT or not isinstance(leaf, Variable)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and (self.name, self.description) == (other.name, other.description)

    def __hash__(self) -> int:
        return hash((self.name, self.description))

    def __str__(self) -> str:
        if is_clause(self) and self.rows is None:
            from conceptlearn.core.prolog_writer import statement

            if written := statement(clause_of(self)):
                return written
        parts = [text for _, run in groupby(self.body, _described_variable) for text in phrases(run)]
        body = f" if {', '.join(parts)}" if parts else ""
        counts = "" if self.rows is None else f" ({Leaf(self.name, self.rows, self.right).counts})"
        return f"rule {spell_head(self.name, self.head)}{body}{counts}"


def _described_variable(condition: Condition) -> Variable | None:
    if isinstance(condition, Kind | Test) and isinstance(condition.subject, Variable):
        return condition.subject
    return None


def phrases(conditions: Iterable[Condition]) -> list[str]:
    """Conditions as text: links first, then one phrase for each object, or for several that are alike."""
    others: list[str] = []
    about: dict[Variable, list[Kind | Test]] = {}
    for condition in once_each(conditions):
        if isinstance(condition, Kind | Test) and isinstance(condition.subject, Variable):
            about.setdefault(condition.subject, []).append(condition)
        else:
            others.append(str(condition))
    alike: dict[str, list[Variable]] = {}
    for subject, said in about.items():
        kinds = [condition for condition in said if isinstance(condition, Kind)]
        tests = ", ".join(condition.demand for condition in said if isinstance(condition, Test))
        stands_apart = subject == IT or (len(kinds) > 1 and any(len(kind.kinds) > 1 for kind in kinds))
        if stands_apart:
            others += map(str, kinds)
            kinds = []
        text = (f": {' & '.join(kind.choices for kind in kinds)}" if kinds else "") + (tests and f" [{tests}]")
        if text and stands_apart:
            others.append(text.lstrip() if subject == IT else f"{subject}{text}")
        elif text:
            alike.setdefault(text, []).append(subject)
    return others + [", ".join(map(str, subjects)) + text for text, subjects in alike.items()]


def as_rule(clause: PrologClause) -> Rule:
    """A Prolog clause in the form in which it is stored. `clause_of` reads it back."""
    body = Link(COPY if clause.is_copy else PROCEDURE, (clause.number, flattened(clause.body)))
    return Rule(clause.head.functor, tuple(map(flattened, clause.head.args)), (body,), clause.place)


def is_clause(rule: Rule) -> bool:
    return len(rule.body) == 1 and holds_goals(rule.body[0])


def clause_of(rule: Rule) -> PrologClause:
    link = rule.body[0]
    assert isinstance(link, Link)
    number, body = link.args
    assert isinstance(number, int)
    head = Compound(rule.name, tuple(map(nested, rule.head)))
    return PrologClause(number, head, nested(body), rule.place, link.name == COPY)
