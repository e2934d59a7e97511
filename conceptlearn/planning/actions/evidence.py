"""Traces as arrays: a matrix of states by facts for each trace, and for each action the cells that its steps touch.

An action's *candidates* are the facts over its parameters and the domain's constants that were, or may have been, true
of some step's objects. A step *touches* the ground instances of its candidates, and can change no other fact.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import perm
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.strips import Action, Call, Domain, Types, bound
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.core.traces import Glimpse, Observed, Trace, true_in
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.planning.actions.settings import ActionSettings

_Cell = TypeVar("_Cell", bound=np.generic)

TRUE, UNSEEN, FALSE = 1, 0, -1
_MAX_ROWS = 1024
"""A longer trace takes several matrices, so that the cells do not grow with the square of its length."""


@dataclass(frozen=True, eq=False, slots=True)
class ObservedStep:
    """A step, with its number in its trace (from 1) and the row of its matrix in which it is tried.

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
        """This matrix's part of an array that has an entry for every cell, as a view in rows and columns."""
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
class ActionSteps:
    """Some of an action's steps. `before` and `after` have a row for each, with a cell for each candidate."""

    candidates: Sequence[Fact]
    attempts: Sequence[ObservedStep]
    before: Ints
    after: Ints

    def where(self, chosen: Sequence[bool] | Mask) -> "ActionSteps":
        rows = np.flatnonzero(chosen)
        return ActionSteps(
            self.candidates, [self.attempts[row] for row in rows.tolist()], self.before[rows], self.after[rows]
        )


class Evidence:
    """`seen` holds the cells of all the matrices, one after another."""

    def __init__(self, domain: Domain, traces: Sequence[Trace], settings: ActionSettings) -> None:
        self.matrices = [matrix for trace in traces for matrix in _matrices(trace)]
        candidates = _candidates(domain, self.matrices, settings.max_unobserved_candidates)
        touched = [_touched(domain, matrix, candidates) for matrix in self.matrices]
        size = 0
        for matrix in self.matrices:
            matrix.start, size = size, size + matrix.size
        self.seen = np.zeros(size, np.int8)
        by_action: dict[str, list[tuple[ObservedStep, Ints, int]]] = defaultdict(list)
        for matrix, columns in zip(self.matrices, touched, strict=True):
            matrix.fill(self.seen)
            for attempt in matrix.attempts:
                cells = matrix.start + attempt.row * len(matrix.columns) + columns[attempt.call]
                by_action[attempt.call.name].append((attempt, cells, len(matrix.columns)))
        self.successes: dict[str, ActionSteps] = {}
        self.failures: dict[str, ActionSteps] = {}
        for name, listed in by_action.items():
            attempts, before, widths = zip(*listed, strict=True)
            steps = ActionSteps(
                candidates[name], attempts, np.array(before), np.array(before) + np.array(widths)[:, None]
            )
            self.successes[name] = steps.where([not attempt.has_failed for attempt in attempts])
            self.failures[name] = steps.where([attempt.has_failed for attempt in attempts])


def _matrices(trace: Trace) -> Iterator[StateMatrix]:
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


def _candidates(domain: Domain, matrices: Sequence[StateMatrix], max_unobserved: int) -> dict[str, list[Fact]]:
    candidates: dict[str, set[Fact]] = {name: set() for name in domain.actions}
    for matrix in matrices:
        about: dict[frozenset[Term], list[Fact]] = defaultdict(list)
        for fact in matrix.true:
            about[frozenset(arg for arg in fact.args if arg not in domain.constants)].append(fact)
        widest = max(map(len, about), default=0)
        for call in {attempt.call for attempt in matrix.attempts}:
            parameters_of: dict[Term, list[Term]] = defaultdict(list)
            for parameter, arg in zip(domain.actions[call.name].parameters, call.args, strict=True):
                parameters_of[arg].append(parameter)
            groups = (frozenset(group) for size in range(widest + 1) for group in combinations(parameters_of, size))
            for link, args in (fact for group in groups for fact in about.get(group, ())):
                ways = [[*parameters_of.get(arg, ()), *([arg] if arg in domain.constants else [])] for arg in args]
                candidates[call.name].update(Fact(link, terms) for terms in product(*ways))
    if any(isinstance(state, Glimpse) for matrix in matrices for state in matrix.states):
        # What an action needs may have gone unseen every time.
        arities = {(link, len(args)) for matrix in matrices for link, args in matrix.true}
        for name, (link, arity) in product(candidates, arities):
            if perm(len(parameters := domain.actions[name].parameters), arity) <= max_unobserved:
                candidates[name].update(Fact(link, terms) for terms in permutations(parameters, arity))
    return {name: _well_typed(domain, domain.actions[name], facts) for name, facts in candidates.items()}


def _well_typed(domain: Domain, action: Action, facts: set[Fact]) -> list[Fact]:
    """The well-typed facts in order of declaration, except that those with fewer constants come first, to win ties."""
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


def _touched(domain: Domain, matrix: StateMatrix, candidates: dict[str, list[Fact]]) -> dict[Call, Ints]:
    """The columns that each step touches. Columns that the matrix lacks are added to it."""
    touched = {}
    for call in dict.fromkeys(attempt.call for attempt in matrix.attempts):
        facts = bound(candidates[call.name], dict(zip(domain.actions[call.name].parameters, call.args, strict=True)))
        touched[call] = np.array([matrix.columns.setdefault(fact, len(matrix.columns)) for fact in facts], np.int64)
    return touched
