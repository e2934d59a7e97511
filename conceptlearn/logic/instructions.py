"""What the prover runs: clauses, whose conditions have become steps over numbered slots, and the order of those steps.

A set of slots is a mask, in which slot `i` is the bit `2 << i`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from conceptlearn.core.conditions import Aggregate, Arithmetic, Condition
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Term, Variable
from conceptlearn.logic.fact_store import FactSelector
from conceptlearn.logic.theory import rule_error
from conceptlearn.logic.unification import (
    LOOSE,
    NESTED,
    Environment,
    EvaluationError,
    Open,
    Slot,
    Value,
    Values,
    resolved,
    slot,
)

HAS_ALIASES = 1
"""In a mask of ground slots: some slot's value holds other slots, so binding one may ground another."""


@dataclass(eq=False, slots=True)
class Instruction:
    """It waits until the slots that it `needs` are ground. A hidden step has no `condition`."""

    condition: Condition | None
    args: Values
    needs: int = 0
    mask: int = field(init=False)

    def __post_init__(self) -> None:
        self.mask = mask_of(self.args)


@dataclass(eq=False, slots=True, kw_only=True)
class CallPredicate(Instruction):
    """A link, a kind, or the link behind a test."""

    predicate: Predicate
    is_about_subject: bool = False
    """A kind or test: it is undecided on an unknown subject, whatever the facts."""
    is_plain_link: bool = False
    """It can safely go first, and may say which value an unknown has to be."""
    own_kinds: frozenset[str] = frozenset()
    """The values that meet it just by being what they are."""
    offers_values: bool = False


@dataclass(eq=False, slots=True, kw_only=True)
class Apply(Instruction):
    """A Python function of the first `inputs` arguments."""

    name: str
    function: Callable[..., object]
    inputs: int


@dataclass(eq=False, slots=True, kw_only=True)
class CompareTerms(Instruction):
    """Each of its `aggregates` is a step of its own, whose result has a slot here."""

    sign: str
    has_arithmetic: bool
    aggregates: tuple[Reduce, ...] = ()


@dataclass(eq=False, slots=True, kw_only=True)
class Reduce(Instruction):
    """Gives its last argument the aggregate of the answers that the predicate has for the others."""

    predicate: Predicate
    aggregate: Aggregate
    given: int
    """The slots that stand for attributes' values, and so must not range over the objects."""


@dataclass(eq=False, slots=True, kw_only=True)
class Accept(Instruction):
    """A test of one value. Without `accepts`, it just insists that there be one."""

    accepts: Callable[[Term], bool] | None


@dataclass(eq=False, slots=True, kw_only=True)
class AtMost(Instruction):
    """A count, or with a limit of 0 a `not`, of the answers that the predicate has for the arguments."""

    predicate: Predicate
    limit: int


@dataclass(eq=False, slots=True, kw_only=True)
class CountAtLeast(Instruction):
    predicate: Predicate
    limit: int


@dataclass(eq=False, slots=True, kw_only=True)
class Choose(Instruction):
    """A `one of`. Ground, it is a call to the predicate; otherwise an option's steps join the clause's."""

    predicate: Predicate
    options: tuple[tuple[Instruction, ...], ...]


@dataclass(eq=False, slots=True)
class Range(Instruction):
    """Try each object for a slot that nothing else will bind."""


@dataclass(eq=False)
class Clause:
    """`rule` is the rule that it is, or that it is an auxiliary part of; a goal has none."""

    head: Values
    steps: tuple[Instruction, ...]
    variables: tuple[Variable, ...]
    rule: Rule | None
    is_in_order: bool = False
    """Whether each call of a procedure has its turn where it is written, as in a Prolog query."""
    local: tuple[Slot, ...] = ()
    """The slots of variables that belong to braces, and so never stand for the example itself."""
    plans: dict[bool, GoalOrder] = field(default_factory=dict)
    """Where the search keeps its orders of the steps, for certain and for possible answers."""

    def error(self, what: str) -> InputError:
        return rule_error(self.rule, what) if self.rule else InputError(f"in the goal: {what}")


class Predicate:
    """Stated facts, clauses or both. It negates only predicates of a lower `level`."""

    def __init__(
        self,
        selector: FactSelector | None,
        level: int,
        compiled: Callable[[], list[Clause]] | None,
        procedure: str | None = None,
        outputs: int = 0,
        key: Callable[[Values], Values] | None = None,
    ) -> None:
        self.outputs, self.key = outputs, key
        """For the braces of a count or an aggregate: its last arguments, and what is kept of their values."""
        self.selector, self.level, self._compiled = selector, level, compiled
        self.procedure = procedure
        """The name under which the Prolog interpreter answers for it, facts included."""
        self.has_clauses = compiled is not None or procedure is not None

    @cached_property
    def clauses(self) -> list[Clause]:
        return self._compiled() if self._compiled else []

    @cached_property
    def _indexes(self) -> list[tuple[int, dict[object, list[int]], list[int]]]:
        """For each place where some head is not a variable: the clauses by what stands there, and the rest."""
        indexes = []
        for place, column in enumerate(zip(*(clause.head for clause in self.clauses), strict=True)):
            index: dict[object, list[int]] = {}
            for number, value in enumerate(column):
                index.setdefault(None if type(value) is Slot else outermost(value), []).append(number)
            rest = index.pop(None, [])
            if index:
                indexes.append((place, index, rest))
        return indexes

    def candidates(self, args: Values) -> list[Clause]:
        """Clause indexing: the clauses that the most selective argument leaves, in order."""
        fewest = self.clauses
        for place, index, rest in self._indexes:
            if type(args[place]) is not Slot:
                fitting = index.get(outermost(args[place]), [])
                if len(fitting) + len(rest) < len(fewest):
                    fewest = [self.clauses[number] for number in sorted(fitting + rest)]
        return fewest


def outermost(value: Value) -> object:
    return (value.functor, len(value.args)) if type(value) in NESTED else value


def mask_of(values: Iterable[Value]) -> int:
    mask = 0
    for value in values:
        if type(value) is Slot:
            mask |= 2 << value.index
        elif type(value) is Open:
            mask |= mask_of(value.args)
        elif type(value) is Arithmetic:
            mask |= mask_of((value.left, value.right))
    return mask


def ground_slots(env: Environment, size: int) -> int:
    """The mask of the first `size` slots that are ground."""
    mask = 0
    for index in range(size):
        value = env[index]
        if value is not None:
            if type(value) in LOOSE:
                value = env[index] = resolved(value, env)
            mask |= HAS_ALIASES if type(value) in LOOSE else 2 << index
    return mask


class GoalOrder:
    """Goal ordering: which of the remaining steps to take next. Each choice is remembered in `choices`.

    With `links_first`, as where an unknown may match, nothing is tested until the links have
    bound each unknown that they can.
    """

    __slots__ = ("_spliced", "choices", "clause", "links_first", "size", "steps")

    def __init__(self, clause: Clause, steps: tuple[Instruction, ...], links_first: bool) -> None:
        self.clause, self.steps, self.links_first = clause, steps, links_first
        self.size = len(clause.variables)
        self.choices: dict[int, tuple[Instruction, GoalOrder]] = {}
        self._spliced: dict[Instruction, list[GoalOrder]] = {}

    def choose(self, known: int) -> tuple[Instruction, GoalOrder]:
        step = self._next(known)
        rest = tuple(other for other in self.steps if other is not step)
        choice = self.choices[known] = step, GoalOrder(self.clause, rest, self.links_first)
        return choice

    def with_options(self, step: Choose) -> list[GoalOrder]:
        if step not in self._spliced:
            self._spliced[step] = [
                GoalOrder(self.clause, (*one, *self.steps), self.links_first) for one in step.options
            ]
        return self._spliced[step]

    def _next(self, known: int) -> Instruction:
        steps = self.steps
        if self.clause.is_in_order and (call := next(filter(_calls_procedure, steps), None)):
            steps = steps[: steps.index(call)]
            if all(step.needs & ~known for step in steps):
                return next((step for step in steps if isinstance(step, CallPredicate)), call)
        ready = [step for step in steps if not step.needs & ~known]
        if ready:
            step = min(ready, key=_priority_with_unknowns if self.links_first else _priority)
            if self._recurs_unbound(step, known):
                return next(
                    (s for s in ready if isinstance(s, CallPredicate) and s.is_plain_link and s.mask & known), step
                )
            return step
        # A predicate that would rather have its arguments may yet manage without them.
        return next((step for step in self.steps if isinstance(step, CallPredicate)), None) or self._ranging(known)

    def _recurs_unbound(self, step: Instruction, known: int) -> bool:
        """Whether it would list its own predicate in full, as `path(?x, ?y)` in a search back from the end."""
        return isinstance(step, CallPredicate) and not step.mask & known and self.clause in step.predicate.clauses

    def _ranging(self, known: int) -> Range:
        numeric = [step for step in self.steps if _needs_numbers(step)]
        barred = known
        for step in numeric:
            barred |= step.mask
        reducing = [step for step in self.steps if isinstance(step, Reduce) and step.given & ~known]
        for step in reducing:
            barred |= step.given
        results = mask_of(arg for step in self.steps if isinstance(step, Apply) for arg in step.args[step.inputs :])
        for avoided in (barred | results, barred):
            for step in self.steps:
                if free := step.needs & ~avoided:
                    return Range(None, (slot(_lowest(free)),))
        if reducing:
            variable = self.clause.variables[_lowest(reducing[0].given & ~known)]
            raise EvaluationError(f"{variable} has no value when {reducing[0].aggregate} needs it")
        worked_out = results
        for step in numeric:
            worked_out |= step.mask & ~step.needs
        # Blame a variable that nothing would work out, rather than one that only waits for it.
        step = min(numeric, key=lambda step: not step.needs & ~known & ~worked_out)
        variable = self.clause.variables[_lowest(step.needs & ~known & ~worked_out or step.needs & ~known)]
        raise EvaluationError(f"{variable} has no value when {step.condition or 'a test'} needs it")


def _calls_procedure(step: Instruction) -> bool:
    return isinstance(step, CallPredicate) and step.predicate.procedure is not None


def _lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 2


def _needs_numbers(step: Instruction) -> bool:
    if isinstance(step, CompareTerms):
        return step.has_arithmetic or step.sign != "!="
    return isinstance(step, Accept) and step.accepts is not None


def _priority(step: Instruction) -> int:
    """A test that cannot go wrong comes first: it may be what keeps a later step from going wrong."""
    return 0 if isinstance(step, Accept) or (isinstance(step, CompareTerms) and not step.has_arithmetic) else 1


def _priority_with_unknowns(step: Instruction) -> int:
    if isinstance(step, CallPredicate) and step.is_plain_link:
        return -2
    return -1 if isinstance(step, Choose) else _priority(step)
