"""STRIPS planning tasks: a domain of actions, a problem, and the steps of a plan. Each prints as PDDL.

A state is a set of facts. Every name is spelled as it was declared, so names compare exactly.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from conceptlearn.core.conditions import Comparison, Condition, Not, link
from conceptlearn.core.description import Description
from conceptlearn.core.errors import Place
from conceptlearn.core.reachability import reachable_from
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

_MARK = ";conceptlearn"
"""Starts a PDDL comment that is read back."""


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
            self._above[types] = frozenset({OBJECT, *reachable_from(types, self.types)})
        return self._above[types]

    def fits(self, types: Types, wanted: Types) -> bool:
        """Whether an object declared with `types` may stand where one of `wanted` is asked for."""
        return not self.above(types).isdisjoint(wanted)

    def ground(self, call: Call) -> Action:
        return self.actions[call.name].on(call.args)

    def __str__(self) -> str:
        return _domain_text(self)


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
        return _task_text(self)


def _domain_text(domain: Domain) -> str:
    functions = dict(domain.functions)
    if any(action.costs for action in domain.actions.values()) and TOTAL_COST not in map(str.lower, functions):
        functions[TOTAL_COST] = {}
    kinds = [(kind, (parent,)) for kind, parents in domain.types.items() for parent in parents]
    sections = [
        f"(:requirements {' '.join(_requirements(domain, bool(functions)))})",
        _section(":types", _typed(kinds, True)),
        _section(":constants", _typed(domain.constants.items(), bool(domain.types))),
        _section(":predicates", [_signature(domain, *it) for it in domain.predicates.items()]) or "(:predicates)",
        _section(":functions", [f"{_signature(domain, *it)} - number" for it in functions.items()]),
        *(f"{_MARK} (:supplied {' '.join(filter(None, [name, *it]))})" for name, it in domain.supplied.items()),
        *(f"\n{_action(domain, action)}" for action in domain.actions.values()),
    ]
    return _definition(f"domain {domain.name}", sections)


def _task_text(task: Task) -> str:
    amounts = [f"(= {bracketed(*what)} {_amount(value)})" for what, value in task.amounts.items()]
    flags = _condition_flags(task.goal, task.avoid)
    sections = [
        f"(:domain {task.domain.name})",
        f"(:requirements {' '.join(flags)})" if flags else "",
        _section(":objects", _typed(task.objects.items(), bool(task.domain.types))) or "(:objects)",
        _section(":init", [*(bracketed(*fact) for fact in task.init), *amounts]) or "(:init)",
        f"(:goal {_conjunction(_literals(task.goal, task.avoid, {}))})",
        f"(:metric minimize ({TOTAL_COST}))" if task.minimizes_cost else "",
    ]
    return _definition(f"problem {task.name}", sections)


def _requirements(domain: Domain, has_costs: bool) -> list[str]:
    needs = [fact for action in domain.actions.values() for fact in action.needs]
    forbids = [fact for action in domain.actions.values() for fact in action.forbids]
    typing = [":typing"] if domain.types else []
    costs = [":action-costs"] if has_costs else []
    return [":strips", *typing, *_condition_flags(needs, forbids), *costs]


def _condition_flags(needs: Sequence[Fact], forbids: Sequence[Fact]) -> list[str]:
    used = {
        ":equality": any(fact.link == EQUAL for fact in (*needs, *forbids)),
        ":negative-preconditions": any(fact.link != EQUAL for fact in forbids),
    }
    return [flag for flag, is_used in used.items() if is_used]


def _action(domain: Domain, action: Action) -> str:
    costs = [f"(increase ({TOTAL_COST}) {_amount(cost)})" for cost in action.costs]
    parts = [
        *([f"{_MARK} :steps ({' '.join(map(str, action.steps))})"] if action.steps else []),
        f":parameters ({' '.join(_typed(action.parameters.items(), bool(domain.types)))})",
        f":precondition {_conjunction(_literals(action.needs, action.forbids, action.remarks))}",
        f":effect {_conjunction([*_literals(action.adds, action.deletes, {}), *costs])}",
    ]
    comments = "".join(f"; {line}\n" for line in action.remarks.get(None, "").splitlines())
    return f"{comments}(:action {action.name}\n{_indented(parts)})"


def _literals(stated: Iterable[Fact], denied: Iterable[Fact], remarks: Mapping[Fact | None, str]) -> list[str]:
    lines = [(fact, bracketed(*fact)) for fact in stated] + [(fact, f"(not {bracketed(*fact)})") for fact in denied]
    return [f"{line}  ; {' '.join(remarks[fact].split())}" if fact in remarks else line for fact, line in lines]


def _conjunction(lines: Sequence[str]) -> str:
    return _section("and", lines) or "(and)"


def _amount(amount: Term) -> str:
    return bracketed(*amount) if isinstance(amount, Compound) else f"{Decimal(str(amount)):f}"


def _signature(domain: Domain, name: str, parameters: Parameters) -> str:
    return bracketed(name, _typed(parameters.items(), bool(domain.types)))


def _typed(names: Iterable[tuple[Any, Types]], is_typed: bool) -> list[str]:
    """Runs of names with one type. In a typed domain `object` is said too, lest the next run's type be taken."""
    runs = []
    for types, run in groupby(names, key=lambda pair: pair[1]):
        kind = types[0] if len(types) == 1 else bracketed("either", types)
        runs.append(" ".join(str(name) for name, _ in run) + (f" - {kind}" if is_typed or types != ANYTHING else ""))
    return runs


def _section(name: str, lines: Sequence[str]) -> str:
    if not lines:
        return ""
    return f"({name}\n{_indented(lines)}" + ("\n)" if ";" in lines[-1] else ")")


def _definition(head: str, sections: Iterable[str]) -> str:
    return f"(define ({head})\n{_indented(filter(None, sections))}\n)"


def _indented(parts: Iterable[str]) -> str:
    return "\n".join(line and f"  {line}" for part in parts for line in part.split("\n"))
