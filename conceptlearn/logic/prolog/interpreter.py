"""A Prolog interpreter, for the predicates whose answers depend on the order of their goals and clauses.

It is SLD resolution with the cut, by the usual means: a chain of goals still to run, a stack of choice points, and a
trail of the bindings to undo (Aït-Kaci, "Warren's Abstract Machine", 1991). It uses no Python recursion for goals.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias

from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import PrologClause
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Compound, Variable
from conceptlearn.logic.prolog import lists, text  # noqa: F401 (they add to BUILTINS)
from conceptlearn.logic.prolog.builtins import BUILTINS, Collect, extended
from conceptlearn.logic.prolog.terms import Ref, Thrown, copied, deref, has_form, normalized, rebuilt, term, unify
from conceptlearn.logic.unification import (
    MAX_TERM,
    MAX_TERM_DEPTH,
    NESTED,
    EvaluationError,
    Open,
    Slot,
    TooManyInferences,
    Value,
    Values,
    checked_size,
    internal,
    slot,
)

MAX_PENDING = 1_000_000
"""The goals that wait to be run, and the choice points that are open. Endless recursion fills one of the two."""

CONTROL = frozenset({",", ";", "|", "->", "*->", "="})
_Goals: TypeAlias = "tuple[Value, int, Compiled | None, int, _Goals] | None"
"""A goal, the height that its cut returns to, the clause that it is from, how many follow it, and those goals."""
_Alternatives: TypeAlias = Iterator[_Goals] | list[_Goals]
"""A list holds one at most."""
_FAILED: Any = object()
_EXHAUSTED: Any = object()


def is_builtin(signature: Signature) -> bool:
    name, arity = signature
    is_control = (name in CONTROL and arity == 2) or (name == "call" and arity > 0)
    return is_control or signature in BUILTINS or signature in (("!", 0), ("catch", 3), ("float", 1))


class Compiled:
    """A clause whose variables are slots, with the goals of its body last first."""

    def __init__(self, clause: PrologClause) -> None:
        slots: dict[Variable, Slot] = {}

        def slot_of(variable: Variable) -> Slot:
            return slots.setdefault(variable, slot(len(slots)))

        self.clause, self.head = clause, tuple(internal(arg, slot_of) for arg in clause.head.args)
        self.goals: list[Value] = []
        body = internal(clause.body, slot_of)
        while has_form(body, ",", 2):
            self.goals.append(body.args[0])
            body = body.args[1]
        self.goals = [*([] if body == "true" else [body]), *reversed(self.goals)]
        self.size = len(slots)
        self.key = _key(self.head[0]) if self.head else None

    def error(self, what: str) -> InputError:
        return InputError(f"in the rule for {self.clause.head.functor}: {what}", self.clause.place)


class Procedure:
    """A predicate's clauses, indexed by their first argument."""

    def __init__(self, clauses: Iterable[PrologClause]) -> None:
        self._clauses = [Compiled(clause) for clause in clauses]
        self._general = [clause for clause in self._clauses if clause.key is None]
        self._by_key: dict[object, list[Compiled]] = {}
        general: list[Compiled] = []
        for clause in self._clauses:
            if clause.key is not None:
                self._by_key.setdefault(clause.key, general[:]).append(clause)
                continue
            for listed in (general, *self._by_key.values()):
                listed.append(clause)

    def candidates(self, args: Values) -> list[Compiled]:
        key = _key(args[0]) if args else None
        return self._clauses if key is None else self._by_key.get(key, self._general)


class PredicateDefinition(NamedTuple):
    """`rows` gives the arguments of the facts that may fit a call. They come before the clauses."""

    rows: Callable[[Values], Sequence[Values]] | None
    procedure: Procedure | None


class ClauseSource(Protocol):
    def definition(self, signature: Signature) -> PredicateDefinition | None:
        """`None` for a built-in."""

    def is_float(self, value: Value) -> bool: ...


class _Catch(NamedTuple):
    """It stands in the chain after the goal of a `catch/3`, which is therefore active while it is there."""

    catcher: Value
    recovery: Value
    choices: int
    trail: int


class Interpreter:
    """One call's work. `steps` counts each goal, clause and fact that is tried."""

    def __init__(self, database: ClauseSource, limit: int, at_limit: str) -> None:
        self._database, self._limit, self._at_limit = database, limit, at_limit
        self._trail: list[Ref] = []
        self._choices: list[tuple[int, _Alternatives, _Goals]] = []
        self._goals: _Goals = None
        self.steps = 0

    def answers(self, name: str, args: Values, slots: int) -> Iterator[Values]:
        """For each answer in turn, the values of the call's slots."""
        refs: list[Value] = [Ref() for _ in range(slots)]
        goals: _Goals = (Open(name, tuple(_built(arg, refs) for arg in args)), 0, None, 0, None)
        while self._solved(goals):
            try:
                checked_size(found := with_slots(refs))
            except EvaluationError:
                size = f"a list of over {MAX_TERM_DEPTH} items, or a term of over {MAX_TERM:,} parts"
                raise self._error(f"an answer to {name}/{len(args)} holds {size}, which is the limit") from None
            found = tuple(map(normalized, found))
            if any(isinstance(value, float) and not math.isfinite(value) for value in found):
                raise EvaluationError("it gives an infinite number")
            yield found
            goals = _FAILED

    def _solved(self, goals: _Goals) -> bool:
        while True:
            try:
                return self._run(goals)
            except Thrown as thrown:
                if (goals := self._caught(thrown)) is None:
                    raise self._error(str(thrown)) from None
            except EvaluationError as trouble:
                raise self._error(str(trouble)) from None
            except RecursionError:
                raise self._error("a term is nested too deep to handle") from None

    def _error(self, what: str) -> InputError:
        goals = self._goals
        goal: Value = goals and deref(goals[0])
        if type(goal) in NESTED and goal.functor not in CONTROL and is_builtin((goal.functor, len(goal.args))):
            what = f"{what}, in {goal.functor}/{len(goal.args)}"
        return goals[2].error(what) if goals and goals[2] else InputError(f"in a Prolog procedure: {what}")

    def _run(self, goals: _Goals) -> bool:
        choices = self._choices
        while goals is not None:
            self.steps += 1
            if self.steps > self._limit:
                raise TooManyInferences(self._error(self._at_limit).problems)
            if goals is not _FAILED:
                self._goals = goals
                if goals[3] + len(choices) > MAX_PENDING:
                    what = f"stopped at the limit of {MAX_PENDING:,} unfinished calls; the recursion may never end"
                    raise TooManyInferences(self._error(what).problems)
                goals = self._step(goals)
            elif choices:
                height, alternatives, self._goals = choices[-1]
                self._undo(height)
                if isinstance(alternatives, list):
                    choices.pop()
                    goals = alternatives[0] if alternatives else _FAILED
                elif (goals := next(alternatives, _EXHAUSTED)) is _EXHAUSTED:
                    choices.pop()
                    goals = _FAILED
            else:
                return False
        return True

    def _undo(self, height: int) -> None:
        trail = self._trail
        while len(trail) > height:
            trail.pop().value = None

    def _choose(self, alternatives: _Alternatives) -> Any:
        """Opens a choice point. The next step backtracks into it, to take its first alternative."""
        self._choices.append((len(self._trail), alternatives, self._goals))
        return _FAILED

    def _step(self, goals: Any) -> Any:
        goal, cut, clause, pending, rest = goals
        if type(goal) is Ref:
            return self._call(goal, (), goals)
        if type(goal) is Open or type(goal) is Compound:
            name, args = goal
            if name in CONTROL and len(args) == 2:
                return self._control(name, args, goals)
        elif type(goal) is not str:
            return self._outcome(goal, goals)
        elif goal == "!":
            del self._choices[cut:]
            return rest
        else:
            name, args = goal, ()
        args = tuple([deref(arg) for arg in args])
        if definition := self._database.definition((name, len(args))):
            return self._resolve(definition, args, goals)
        if run := BUILTINS.get((name, len(args))):
            outcome = run(*args)
            if outcome is True or outcome is False:
                return rest if outcome else _FAILED
            return outcome, len(self._choices), clause, pending, rest
        if name == "float":
            return rest if self._database.is_float(args[0]) else _FAILED
        if name == "catch":
            active = _Catch(args[1], args[2], len(self._choices), len(self._trail)), cut, clause, pending, rest
            return term("call", args[0]), cut, clause, pending + 1, active
        return self._call(args[0], args[1:], goals)

    def _call(self, closure: Value, args: Values, goals: Any) -> Any:
        """A cut inside the called goal is local to it."""
        return extended(closure, args), len(self._choices), *goals[2:]

    def _control(self, name: str, args: Values, goals: Any) -> Any:
        _, cut, clause, pending, rest = goals
        left, right = args
        if name == "=":
            return rest if unify(left, right, self._trail) else _FAILED
        if name == ",":
            return left, cut, clause, pending + 1, (right, cut, clause, pending, rest)
        if name in ("->", "*->"):
            left, right = goals[0], False
        height = len(self._choices)
        otherwise: list[_Goals] = [(right, cut, clause, pending, rest)]
        self._choose(otherwise)
        if not has_form(left, "->", 2) and not has_form(left, "*->", 2):
            return left, cut, clause, pending, rest
        test, then = left.args
        commit = "!" if left.functor == "->" else partial(_dropped, otherwise)
        after = commit, height, clause, pending + 1, (then, cut, clause, pending, rest)
        return test, height + 1, clause, pending + 2, after

    def _outcome(self, goal: Any, goals: Any) -> Any:
        """Runs a goal that only a built-in makes."""
        _, cut, clause, pending, rest = goals
        if type(goal) is bool or type(goal) is _Catch:
            return _FAILED if goal is False else rest
        if type(goal) is Collect:
            found: list[Value] = []
            self._choose([(partial(goal.then, found), cut, clause, pending, rest)])
            height = len(self._choices)

            def keep() -> bool:
                found.append(copied(goal.template))
                if len(found) == goal.most:
                    del self._choices[height:]
                return False

            return goal.goal, height, clause, pending + 1, (keep, cut, clause, pending, rest)
        if callable(goal):
            return goal(), cut, clause, pending, rest
        if isinstance(goal, Iterator):
            return self._choose((one, cut, clause, pending, rest) for one in goal)
        return self._call(goal, (), goals)

    def _resolve(self, definition: PredicateDefinition, args: Values, goals: Any) -> Any:
        rows = definition.rows(args) if definition.rows else ()
        clauses = definition.procedure.candidates(args) if definition.procedure else ()
        options: Sequence[Any] = [*rows, *clauses] if rows and clauses else rows or clauses
        if len(options) > 1:
            return self._choose(self._tried(options, args, len(self._choices), goals))
        return self._enter(options[0], args, len(self._choices), goals) if options else _FAILED

    def _tried(self, options: Sequence[Any], args: Values, height: int, goals: Any) -> Iterator[_Goals]:
        for at, option in enumerate(options, 1):
            if at == len(options):
                del self._choices[height:]  # no choice is left, so deep recursion keeps none open
            yield self._enter(option, args, height, goals)

    def _enter(self, option: Compiled | Values, args: Values, cut: int, goals: Any) -> Any:
        """The goals after a fact or a clause's head has been matched."""
        trail, pending, rest = self._trail, goals[3], goals[4]
        if not isinstance(option, Compiled):
            for arg, value in zip(args, option, strict=True):
                if type(arg) is Ref and arg.value is None:
                    arg.value = value
                    trail.append(arg)
                elif arg is not value and not unify(arg, value, trail):
                    return _FAILED
            return rest
        env: list[Value] = [None] * option.size
        for pattern, arg in zip(option.head, args, strict=True):
            if not _matched(pattern, arg, env, trail):
                return _FAILED
        for goal in option.goals:
            rest = _built(goal, env), cut, option, pending, rest
            pending += 1
        return rest

    def _caught(self, thrown: Thrown) -> _Goals:
        """The goals that follow the nearest `catch/3` that takes the exception, if one does."""
        ball, goals = copied(thrown.ball), self._goals
        while goals:
            if type(catch := goals[0]) is _Catch:
                del self._choices[catch.choices :]
                self._undo(catch.trail)
                if unify(catch.catcher, ball, self._trail):
                    return term("call", catch.recovery), *goals[1:]
            goals = goals[4]
        return None


def _dropped(alternatives: list[_Goals]) -> bool:
    alternatives.clear()
    return True


def with_slots(values: Iterable[Value]) -> Values:
    """The values as the tabled prover holds them, with their variables numbered from 0."""
    slots: dict[Ref, Slot] = {}
    return tuple(rebuilt(value, lambda ref: slots.setdefault(ref, slot(len(slots)))) for value in values)


def with_answer(call: Values, answer: Values) -> Values:
    """A call's arguments with the tabled prover's values for its slots, and new variables where those are open."""
    fresh: list[Value] = [None] * (checked_size(answer) + len(answer))
    values = [_built(value, fresh) for value in answer]
    return tuple(_built(arg, values) for arg in call)


def _key(value: Value) -> object:
    if type(value) is Slot or type(value) is Ref:
        return None
    return (value.functor, len(value.args)) if type(value) in NESTED else value


def _built(pattern: Value, env: list[Value]) -> Value:
    if type(pattern) is Slot:
        if (value := env[pattern.index]) is None:
            value = env[pattern.index] = Ref()
        return value
    if type(pattern) is Open:
        # The hot spot: most arguments are slots that have a value, and `Open(...)` costs a call in Python.
        args = [(type(arg) is Slot and env[arg.index]) or _built(arg, env) for arg in pattern.args]
        return tuple.__new__(Open, (pattern.functor, tuple(args)))
    return pattern


def _matched(pattern: Value, value: Value, env: list[Value], trail: list[Ref]) -> bool:
    if type(pattern) is Slot and env[pattern.index] is None:
        env[pattern.index] = value
        return True
    if type(pattern) is Open and type(value := deref(value)) in NESTED:
        if value.functor != pattern.functor or len(value.args) != len(pattern.args):
            return False
        return all(_matched(part, arg, env, trail) for part, arg in zip(pattern.args, value.args, strict=True))
    return unify(_built(pattern, env), value, trail)
