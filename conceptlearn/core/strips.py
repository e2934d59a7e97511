"""Planning tasks as plain data: a domain of actions, a problem, and the steps of a plan.

A state is a set of facts. Every name is spelled as it was declared, so names compare exactly.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, Literal, NamedTuple, TypeAlias

from conceptlearn.core.conditions import Comparison, Condition, Not, link
from conceptlearn.core.description import Description
from conceptlearn.core.errors import Place
from conceptlearn.core.terms import Compound, Fact, Number, Term, Variable, replaced

State: TypeAlias = frozenset[Fact]
Types: TypeAlias = tuple[str, ...]
"""One type, or the several of an `either`."""
Parameters: TypeAlias = Mapping[Variable, Types]

OBJECT: Final = "object"
ANYTHING: Final[Types] = (OBJECT,)
TOTAL_COST: Final = "total-cost"
EQUAL: Final = "="
"""The link of a fact that says that two terms are one object."""


def bracketed(name: str, args: Iterable[Term]) -> str:
    """A fact, a step or a cost as PDDL spells it."""
    return f"({' '.join([name, *(bracketed(*arg) if isinstance(arg, Compound) else str(arg) for arg in args)])})"


def bound(facts: Iterable[Fact], binding: Mapping[Variable, Term]) -> tuple[Fact, ...]:
    return tuple(Fact(name, tuple(binding.get(arg, arg) for arg in args)) for name, args in facts)  # type: ignore[arg-type]


def holds(fact: Fact, state: Set[Fact]) -> bool:
    return fact.args[0] == fact.args[1] if fact.link == EQUAL else fact in state


def unmet(needs: Iterable[Fact], forbids: Iterable[Fact], state: Set[Fact]) -> Iterator[str]:
    """Each ground condition that the state breaks, as PDDL."""
    yield from (bracketed(*fact) for fact in needs if not holds(fact, state))
    yield from (f"(not {bracketed(*fact)})" for fact in forbids if holds(fact, state))


@dataclass(frozen=True, slots=True)
class Call:
    """A step of a plan or of a macro: an action's name and arguments."""

    name: str
    args: tuple[Term, ...]
    place: Place | None = field(default=None, compare=False, repr=False)

    def bound(self, binding: Mapping[Variable, Term] | Mapping[Term, Term]) -> Call:
        return Call(self.name, tuple(replaced(arg, binding) for arg in self.args), self.place)

    def __str__(self) -> str:
        return bracketed(self.name, self.args)


@dataclass(frozen=True)
class Action:
    """Its precondition is what it `needs` and `forbids`. Deletes come before adds, so a fact in both stays.

    `costs` are summed. A macro lists the `steps` that it stands for. `remarks` are written as comments: one
    for a condition stands beside it, and the one for `None` above the action.
    """

    name: str
    parameters: Parameters = field(default_factory=dict)
    needs: tuple[Fact, ...] = ()
    forbids: tuple[Fact, ...] = ()
    adds: tuple[Fact, ...] = ()
    deletes: tuple[Fact, ...] = ()
    costs: tuple[Term, ...] = ()
    steps: tuple[Call, ...] = ()
    remarks: Mapping[Fact | None, str] = field(default_factory=dict, compare=False)

    @cached_property
    def precondition(self) -> Description:
        """For the matcher. It says nothing of the parameters' types."""
        conditions = [*map(_condition, self.needs), *(Not((_condition(fact),)) for fact in self.forbids)]
        return Description(tuple(self.parameters), tuple(conditions), of_scene=False)

    def on(self, args: Sequence[Term]) -> Action:
        """The action with these in place of its parameters."""
        binding = dict(zip(self.parameters, args, strict=True))
        needs, forbids = bound(self.needs, binding), bound(self.forbids, binding)
        adds, deletes = bound(self.adds, binding), bound(self.deletes, binding)
        costs = tuple(replaced(cost, binding) for cost in self.costs)
        return Action(self.name, {}, needs, forbids, adds, deletes, costs, tuple(s.bound(binding) for s in self.steps))

    def lacks(self, state: Set[Fact]) -> str | None:
        """The first condition of a ground action that the state breaks, if any."""
        return next(unmet(self.needs, self.forbids, state), None)

    def applied(self, state: State) -> State:
        return state.difference(self.deletes).union(self.adds)


def _condition(fact: Fact) -> Condition:
    return Comparison(fact.args[0], "=", fact.args[1]) if fact.link == EQUAL else link(fact.link, *fact.args)


class Supply(NamedTuple):
    """Where the facts of a macro's guard come from: those of `predicate` in a problem's goal or start, or all
    pairs of different objects."""

    source: Literal["goal", "init", "distinct"]
    predicate: str = ""


@dataclass(frozen=True)
class Domain:
    """`types` gives each type's parents. `supplied` are the predicates that a problem needs for the macros."""

    name: str
    types: Mapping[str, Types] = field(default_factory=dict)
    constants: Mapping[str, Types] = field(default_factory=dict)
    predicates: Mapping[str, Parameters] = field(default_factory=dict)
    functions: Mapping[str, Parameters] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    supplied: Mapping[str, Supply] = field(default_factory=dict)

    @cached_property
    def changing(self) -> frozenset[str]:
        """The predicates that some action adds or deletes."""
        return frozenset(fact.link for action in self.actions.values() for fact in action.adds + action.deletes)

    @cached_property
    def _above(self) -> dict[Types, frozenset[str]]:
        return {}

    def above(self, types: Types) -> frozenset[str]:
        """These types, and all that they belong to."""
        if types not in self._above:
            found, newest = {OBJECT}, set(types)
            while newest:
                found |= newest
                newest = {parent for kind in newest for parent in self.types.get(kind, ())} - found
            self._above[types] = frozenset(found)
        return self._above[types]

    def fits(self, types: Types, wanted: Types) -> bool:
        """Whether an object declared with `types` may stand where one of `wanted` is asked for."""
        return not self.above(types).isdisjoint(wanted)

    def ground(self, call: Call) -> Action:
        return self.actions[call.name].on(call.args)

    def __str__(self) -> str:
        from conceptlearn.core.strips_text import domain_text

        return domain_text(self)


@dataclass(frozen=True)
class Task:
    """A planning problem. `objects` leaves out the domain's constants; `amounts` are the costs' starting values."""

    name: str
    domain: Domain = field(repr=False)
    objects: Mapping[str, Types] = field(default_factory=dict)
    init: tuple[Fact, ...] = ()
    goal: tuple[Fact, ...] = ()
    avoid: tuple[Fact, ...] = ()
    amounts: Mapping[Compound, Number] = field(default_factory=dict)
    minimizes_cost: bool = False
    file: str = field(default="", compare=False)

    @cached_property
    def everything(self) -> Mapping[str, Types]:
        """The constants and the objects."""
        return {**self.domain.constants, **self.objects}

    def of_type(self, wanted: Types) -> list[str]:
        return [name for name, types in self.everything.items() if self.domain.fits(types, wanted)]

    def lacks(self, state: Set[Fact]) -> str | None:
        """The first part of the goal that the state breaks, if any."""
        return next(unmet(self.goal, self.avoid, state), None)

    def __str__(self) -> str:
        from conceptlearn.core.strips_text import task_text

        return task_text(self)
