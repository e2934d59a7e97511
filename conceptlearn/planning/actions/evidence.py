"""Traces as arrays: a sheet of states by facts for each, and for each action the cells that its steps touch.

An action's *candidates* are the facts over its parameters and the domain's constants that were ever seen true of a
step's objects, or may have been. A step *touches* the facts that they become, and can change no others.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import perm
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.strips import Action, Call, Domain, Types, bound
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.core.traces import Glimpse, Observed, Trace, true_in

Cells: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
_Cell = TypeVar("_Cell", bound=np.generic)

TRUE, UNSEEN, FALSE = 1, 0, -1
_MAX_UNSEEN = 1000
_MAX_ROWS = 1024
"""A longer trace takes several sheets, so that the cells do not grow with the square of its length."""


@dataclass(frozen=True, eq=False, slots=True)
class ObservedStep:
    """A step, with its number in its trace (from 1) and the row of its sheet in which it is tried.

    It `is_idle` if it is said to succeed, yet leaves a whole state as it was.
    """

    call: Call
    has_failed: bool
    is_idle: bool
    trace: str
    number: int
    row: int


class StateMatrix:
    """A row for each state and a column for each fact. A failed step that no state follows takes no row."""

    def __init__(self, states: Sequence[Observed], attempts: Sequence[ObservedStep]) -> None:
        self.states, self.attempts = states, attempts
        self.true = sorted(set().union(*map(true_in, states)))
        self.columns = {fact: column for column, fact in enumerate(self.true)}
        self.start = 0

    @property
    def size(self) -> int:
        return len(self.states) * len(self.columns)

    def of(self, cells: NDArray[_Cell]) -> NDArray[_Cell]:
        """This sheet's part of an array that has an entry for every cell, as a view in rows and columns."""
        return cells[self.start : self.start + self.size].reshape(len(self.states), len(self.columns))

    def fill(self, seen: NDArray[np.int8]) -> None:
        for row, state in zip(self.of(seen), self.states, strict=True):
            if isinstance(state, Glimpse) and state.unknown is not None:
                row[:] = FALSE
                row[[self.columns[fact] for fact in state.unknown if fact in self.columns]] = UNSEEN
            elif isinstance(state, Glimpse):
                row[[self.columns[fact] for fact in state.false if fact in self.columns]] = FALSE
            elif state is not None:
                row[:] = FALSE
            row[[self.columns[fact] for fact in true_in(state)]] = TRUE


@dataclass(frozen=True)
class Uses:
    """Some of an action's steps. `before` and `after` have a row for each, with a cell for each candidate."""

    candidates: Sequence[Fact]
    attempts: Sequence[ObservedStep]
    before: Cells
    after: Cells

    def where(self, chosen: Sequence[bool] | Flags) -> "Uses":
        rows = np.flatnonzero(chosen)
        return Uses(self.candidates, [self.attempts[row] for row in rows.tolist()], self.before[rows], self.after[rows])


class Evidence:
    """`seen` holds the cells of all the sheets, one after another."""

    def __init__(self, domain: Domain, traces: Sequence[Trace]) -> None:
        self.sheets = [sheet for trace in traces for sheet in _sheets(trace)]
        candidates = _candidates(domain, self.sheets)
        touched = [_touched(domain, sheet, candidates) for sheet in self.sheets]
        size = 0
        for sheet in self.sheets:
            sheet.start, size = size, size + sheet.size
        self.seen = np.zeros(size, np.int8)
        steps: dict[str, list[tuple[ObservedStep, Cells, int]]] = defaultdict(list)
        for sheet, columns in zip(self.sheets, touched, strict=True):
            sheet.fill(self.seen)
            for attempt in sheet.attempts:
                cells = sheet.start + attempt.row * len(sheet.columns) + columns[attempt.call]
                steps[attempt.call.name].append((attempt, cells, len(sheet.columns)))
        self.successes: dict[str, Uses] = {}
        self.failures: dict[str, Uses] = {}
        for name, listed in steps.items():
            attempts, before, widths = zip(*listed, strict=True)
            uses = Uses(candidates[name], attempts, np.array(before), np.array(before) + np.array(widths)[:, None])
            self.successes[name] = uses.where([not attempt.has_failed for attempt in attempts])
            self.failures[name] = uses.where([attempt.has_failed for attempt in attempts])


def _sheets(trace: Trace) -> Iterator[StateMatrix]:
    states, failed = [trace.states[0]], set(trace.failed)
    attempts: list[ObservedStep] = []
    for at, (call, after) in enumerate(zip(trace.steps, trace.states[1:], strict=True)):
        if call is None:
            # An unobserved step may have changed anything, so no belief is carried across it.
            yield StateMatrix(states, attempts)
            states, attempts = [after], []
            continue
        if len(states) >= _MAX_ROWS and states[-1] is not None:
            yield StateMatrix(states, attempts)
            states, attempts = states[-1:], []
        is_idle = at not in failed and isinstance(after, Set) and after == states[-1]
        attempts.append(ObservedStep(call, at in failed, is_idle, trace.name, at + 1, len(states) - 1))
        if after is not None or at not in failed:
            states.append(after)
    yield StateMatrix(states, attempts)


def _candidates(domain: Domain, sheets: Sequence[StateMatrix]) -> dict[str, list[Fact]]:
    found: dict[str, set[Fact]] = {name: set() for name in domain.actions}
    for sheet in sheets:
        about: dict[frozenset[Term], list[Fact]] = defaultdict(list)
        for fact in sheet.true:
            about[frozenset(arg for arg in fact.args if arg not in domain.constants)].append(fact)
        widest = max(map(len, about), default=0)
        for call in {attempt.call for attempt in sheet.attempts}:
            parts: dict[Term, list[Term]] = defaultdict(list)
            for parameter, arg in zip(domain.actions[call.name].parameters, call.args, strict=True):
                parts[arg].append(parameter)
            groups = (frozenset(group) for size in range(widest + 1) for group in combinations(parts, size))
            for link, args in (fact for group in groups for fact in about.get(group, ())):
                ways = [[*parts.get(arg, ()), *([arg] if arg in domain.constants else [])] for arg in args]
                found[call.name].update(Fact(link, terms) for terms in product(*ways))
    if any(isinstance(state, Glimpse) for sheet in sheets for state in sheet.states):
        # What an action needs may have gone unseen every time.
        arities = {(link, len(args)) for sheet in sheets for link, args in sheet.true}
        for name, (link, arity) in product(found, arities):
            if perm(len(parameters := domain.actions[name].parameters), arity) <= _MAX_UNSEEN:
                found[name].update(Fact(link, terms) for terms in permutations(parameters, arity))
    return {name: _well_typed(domain, domain.actions[name], facts) for name, facts in found.items()}


def _well_typed(domain: Domain, action: Action, facts: set[Fact]) -> list[Fact]:
    """In the order of the declarations, but those with fewer constants first, which so win a tie."""
    types: dict[Term, Types] = dict([*action.parameters.items(), *domain.constants.items()])
    places = {name: at for at, name in enumerate(types)}
    links = {name: at for at, name in enumerate(domain.predicates)}

    def fits(fact: Fact) -> bool:
        pairs = zip(fact.args, domain.predicates[fact.link].values(), strict=True)
        return all(domain.fits(types[arg], wanted) for arg, wanted in pairs)

    def order(fact: Fact) -> tuple[int, int, list[int]]:
        constants = sum(not isinstance(arg, Variable) for arg in fact.args)
        return constants, links[fact.link], [places[arg] for arg in fact.args]

    return sorted(filter(fits, facts), key=order)


def _touched(domain: Domain, sheet: StateMatrix, candidates: dict[str, list[Fact]]) -> dict[Call, Cells]:
    """The columns that each step touches. The sheet gains those that it lacks."""
    touched = {}
    for call in dict.fromkeys(attempt.call for attempt in sheet.attempts):
        facts = bound(candidates[call.name], dict(zip(domain.actions[call.name].parameters, call.args, strict=True)))
        touched[call] = np.array([sheet.columns.setdefault(fact, len(sheet.columns)) for fact in facts], np.intp)
    return touched
