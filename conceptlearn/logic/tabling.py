"""Tabled resolution (SLG): a table of answers for each distinct call, so that cycles and left recursion end.

Work waits on one stack for each level of negation, and the lowest runs first. So when a `not` or an
aggregate has its turn, the table that it asks about is complete. Within a level the search is depth first, in the
order of the rules. After Chen and Warren, "Tabled evaluation with delaying" (1996).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from conceptlearn.core.aggregation import holds
from conceptlearn.core.conditions import Order, compares
from conceptlearn.core.terms import IT, UNKNOWN
from conceptlearn.logic.aggregates import count_of, result_from
from conceptlearn.logic.answer_tables import (
    AnswerTable,
    Derivation,
    Key,
    Relayed,
    Result,
    State,
    Tables,
    Trail,
    extended,
)
from conceptlearn.logic.arithmetic import as_bounds, evaluated, is_in_doubt
from conceptlearn.logic.clauses import CompiledTheory
from conceptlearn.logic.fact_store import Situation, StatedFact
from conceptlearn.logic.functions import called
from conceptlearn.logic.instructions import (
    HAS_ALIASES,
    Accept,
    Apply,
    AtMost,
    CallPredicate,
    Choose,
    Clause,
    CompareTerms,
    CountAtLeast,
    GoalOrder,
    Instruction,
    Predicate,
    Reduce,
    ground_slots,
)
from conceptlearn.logic.unification import (
    LOOSE,
    NESTED,
    Environment,
    EvaluationError,
    Slot,
    TooManyInferences,
    Value,
    Values,
    checked_size,
    free_slots,
    resolved,
    shifted,
    slot,
    unify,
    variant,
    walked,
)

_PARTS_AN_INFERENCE = 16
"""Handling a term of this many parts takes about as long as an inference, and counts towards the limit."""
_ANSWER_COST, _TABLE_COST = 2, 5
"""What is kept counts towards the limit too, so that it bounds memory as well as time."""


ProcedureRunner = Callable[["TabledResolution", str, Values, int], Iterator[Values]]
"""The Prolog interpreter's answers to a call of a procedure. It adds its work to the search's."""


class TabledResolution:
    """One goal's work. Afterwards `tables` holds only complete ones, however the search ended."""

    def __init__(
        self, program: CompiledTheory, situation: Situation, tables: Tables, limit: int, run: ProcedureRunner
    ) -> None:
        self._run_procedure = run
        self._program, self._situation, self._tables = program, situation, tables
        self._orders = program.theory.vocabulary.orders
        self._stacks: list[list[tuple[AnswerTable, Iterator[State]]]] = []
        self._new: list[Key] = []
        self._relayed: dict[Key, AnswerTable] = {}
        self._results: dict[AnswerTable, Value] = {}
        self._limit = limit
        self._near_limit = limit - limit // 10
        self._busy: Counter[Clause] = Counter()
        self._memory_cost = 0
        self.inferences = 0

    def answers(self, goal: Predicate, args: Values, slots: int, possibly: bool, first: bool) -> list[Result]:
        self._stacks = [[] for _ in range(goal.level + 1)]
        possibly = possibly and self._situation.has_unknowns
        table = AnswerTable(goal, slots, possibly, 1 if first or not slots else None)
        finished = 0
        try:
            self._opened(table, args)
            self._run(table)
            finished = next((level for level, stack in enumerate(self._stacks) if stack), len(self._stacks))
        finally:
            self._keep_complete(finished)
        return table.answers

    @property
    def left(self) -> int:
        """The inferences that it may still make."""
        return self._limit - self.inferences - self._memory_cost

    def _keep_complete(self, finished_levels: int) -> None:
        for key in self._new:
            table = self._tables[key]
            table.consumers.clear()
            if table.predicate.level < finished_levels:
                table.closed = True
            elif not table.closed:
                del self._tables[key]
        self._stacks.clear()

    def _run(self, goal: AnswerTable) -> None:
        stacks = self._stacks
        while not goal.closed:
            for stack in stacks:
                if stack:
                    break
            else:
                return
            table, states = stack[-1]
            state = None if table.closed else next(states, None)
            if state is None:
                stack.pop()
                continue
            clause = state[1].clause
            if self.inferences + self._memory_cost > self._near_limit:
                self._watch(clause)
            try:
                self._advance(*state)
            except EvaluationError as trouble:
                raise clause.error(str(trouble)) from None
            except RecursionError:
                raise clause.error("its terms seem to grow for ever: one is nested too deep to handle") from None

    def _watch(self, clause: Clause) -> None:
        """Near the limit, count the work of each clause, so that the error can name the busiest."""
        self._busy[clause] += 1
        if self.inferences + self._memory_cost > self._limit:
            busiest = max(self._busy, key=lambda one: (bool(one.rule and one.rule.place), self._busy[one]))
            error = busiest.error(f"stopped at the limit of {self._limit:,} inferences; it may never end")
            raise TooManyInferences(error.problems)

    def _advance(self, table: AnswerTable, plan: GoalOrder, env: Environment, known: int, trail: Trail) -> None:
        """Take the steps that have one outcome at most, up to one that has to search."""
        local = plan.clause.local
        while plan.steps:
            if local and _holds_example(local, env):
                return None
            step, plan = plan.choices.get(known) or plan.choose(known)
            self.inferences += 1
            if isinstance(step, CallPredicate):
                return self._call((table, plan, env, known, trail), step)
            if isinstance(step, CompareTerms | Accept):
                if not _passes(step, env, table.possibly, self._orders):
                    return None
            elif isinstance(step, Apply):
                if not _applies(step, env, table.possibly):
                    return None
            else:
                return self._branch((table, plan, env, known, trail), step)
            if step.mask & ~known or known & HAS_ALIASES:
                known = ground_slots(env, plan.size)
        if local and _holds_example(local, env):
            return None
        values = variant(map(slot, range(plan.size, plan.size + table.slots)), env, [])
        return self._add(table, values, Derivation(plan.clause, env, trail))

    def _add(self, table: AnswerTable, values: Values, evidence: Derivation | StatedFact | None) -> None:
        self._charge_for_size(values)
        if table.predicate.key:
            values = table.predicate.key(values)
        kept = Relayed(table, values, evidence) if table.owner else evidence
        table = table.owner or table
        if values in table.seen:
            return
        table.seen.add(values)
        table.answers.append((values, kept))
        self._memory_cost += _ANSWER_COST
        table.closed = len(table.answers) == table.most
        for state, step, free in reversed(table.consumers):
            if isinstance(step, CountAtLeast):
                if len(table.answers) == step.limit or count_of([values]) > step.limit:
                    self._resume(state, step, [], [((), table.answers[:])])
            elif not state[0].closed:
                self._memory_cost += 1
                self._resume(state, step, free, table.answers[-1:])

    def _charge_for_size(self, values: Values) -> None:
        if not NESTED.isdisjoint(map(type, values)):
            self._memory_cost += checked_size(values) // _PARTS_AN_INFERENCE

    def _call(self, state: State, step: CallPredicate) -> None:
        table, plan, env, known, trail = state
        if table.possibly and step.is_plain_link:
            env = [None if value is UNKNOWN and step.mask & (2 << i) else value for i, value in enumerate(env)]
            state = table, plan, env, known | HAS_ALIASES, trail
        free: list[int] = []
        args = variant(step.args, env, free)
        if self._situation.has_unknowns and UNKNOWN in args:
            if not table.possibly:
                return None
            if step.is_about_subject and args[0] is UNKNOWN:
                return self._resume(state, step, free, [((UNKNOWN,) * len(free), None)])
        if step.own_kinds:
            if args[0] in step.own_kinds and not self._situation.is_object(args[0]):
                return self._resume(state, step, free, [((), None)])
            if step.offers_values and type(args[0]) is Slot:
                self._resume(state, step, free, self._values_of(step.own_kinds))
        if free and not plan.steps and step.predicate is table.predicate and self._relays(state, step, args, free):
            return None
        if step.predicate.has_clauses:
            return self._consume(state, step, free, self._table(step.predicate, args, len(free), table.possibly))
        facts = self._facts(step.predicate, args, len(free), table.possibly)
        return self._resume(state, step, free, facts)

    def _relays(self, state: State, step: CallPredicate, args: Values, free: list[int]) -> bool:
        """Tail-call optimization: a last, recursive call adds to its caller's table, unless others need its answers."""
        table, plan, env, _, _ = state
        owner, key = table.owner or table, (step.predicate, args, table.possibly)
        asked = [walked(slot(plan.size + index), env) for index in range(table.slots)]
        if key in self._tables or asked != list(map(slot, free)):
            return False
        if key not in self._relayed:
            self._charge_for_size(args)
            self._memory_cost += _TABLE_COST
            self._relayed[key] = owner
            relay = AnswerTable(step.predicate, table.slots, table.possibly, None)
            relay.owner, relay.caller = owner, (state, step, free)
            self._opened(relay, args)
        return self._relayed[key] is owner

    def _values_of(self, kinds: frozenset[str]) -> Iterator[Result]:
        for name in sorted(kinds):
            if (name in self._program.constants or self._situation.is_value(name)) and (
                not self._situation.is_object(name)
            ):
                yield (name,), None

    def _facts(self, predicate: Predicate, args: Values, slots: int, possibly: bool) -> Iterable[Result]:
        relations = self._situation.relations(predicate.selector) if predicate.selector else ()
        if len(relations) == 1:
            return relations[0].matching(args, slots, possibly)
        return chain.from_iterable([relation.matching(args, slots, possibly) for relation in relations])

    def _branch(self, state: State, step: Instruction) -> None:
        table, plan, env, known, trail = state
        free: list[int] = []
        args = variant(step.args, env, free)
        if isinstance(step, AtMost):
            possibly = self._situation.has_unknowns and not table.possibly
            self._push(table, _unless_more(state, self._braces(step.predicate, args, possibly), step.limit))
        elif isinstance(step, Reduce):
            certain = self._braces(step.predicate, args[:-1], False)
            possible = self._braces(step.predicate, args[:-1], self._situation.has_unknowns)
            self._resume(state, step, free, self._reduced(step, plan.clause, certain, possible))
        elif isinstance(step, CountAtLeast):
            asked = self._braces(step.predicate, args, table.possibly) if step.limit > 0 else None
            if asked is None or count_of(asked.seen) >= step.limit:
                self._resume(state, step, [], [((), asked.answers[: step.limit] if asked else [])])
            elif not asked.closed:
                asked.consumers.append((state, step, []))
        elif not isinstance(step, Choose):
            unbound = next(free_slots(step.args[0], env)).index
            state = table, plan, env, known | HAS_ALIASES, trail
            self._resume(state, step, [unbound], (((name,), None) for name in self._situation.objects))
        elif free or UNKNOWN in args:
            plans = enumerate(plan.with_options(step))
            self._push(table, ((table, spliced, env[:], known, (step, i, trail)) for i, spliced in plans))
        else:
            self._consume(state, step, free, self._table(step.predicate, args, 0, table.possibly))

    def _braces(self, predicate: Predicate, outer: Values, possibly: bool) -> AnswerTable:
        return self._table(predicate, (*outer, *map(slot, range(predicate.outputs))), predicate.outputs, possibly)

    def _reduced(self, step: Reduce, clause: Clause, certain: AnswerTable, possible: AnswerTable) -> Iterator[Result]:
        """The aggregate's result, if it has one. Being a generator, it reads the tables only once they are complete."""
        if certain not in self._results:
            try:
                self._results[certain] = result_from(step.aggregate, certain.seen, possible.seen, self._orders)
            except EvaluationError as trouble:
                raise clause.error(str(trouble)) from None
        if (result := self._results[certain]) is not None:
            yield (result,), certain.answers

    def _table(self, predicate: Predicate, args: Values, slots: int, possibly: bool) -> AnswerTable:
        self._charge_for_size(args)
        key = predicate, args, possibly
        table = self._tables.get(key)
        if table is None:
            table = self._tables[key] = AnswerTable(predicate, slots, possibly, None if slots else 1)
            self._new.append(key)
            self._memory_cost += _TABLE_COST
            self._opened(table, args)
        return table

    def _opened(self, table: AnswerTable, args: Values) -> AnswerTable:
        predicate = table.predicate
        for values, row in self._facts(predicate, args, table.slots, table.possibly):
            self.inferences += 1
            if values is not None and not table.closed:
                self._add(table, values, row)
        call_has_unknowns = table.possibly and UNKNOWN in args
        if predicate.procedure is not None and call_has_unknowns:
            self._add(table, (UNKNOWN,) * table.slots, None)
        elif predicate.procedure is not None:
            for values in self._run_procedure(self, predicate.procedure, args, table.slots):
                self._add(table, values, None)
                if (table.owner or table).closed:
                    break
        self._push(
            table, self._started(table, predicate.clauses if call_has_unknowns else predicate.candidates(args), args)
        )
        return table

    def _started(self, table: AnswerTable, clauses: list[Clause], args: Values) -> Iterator[State]:
        """Each clause whose head fits. The call's slots come after the clause's own."""
        for clause in clauses:
            self.inferences += 1
            plan = clause.plans.get(table.possibly)
            if plan is None:
                plan = clause.plans[table.possibly] = GoalOrder(clause, clause.steps, table.possibly)
            env = [None] * (plan.size + table.slots)
            for arg, pattern in zip(args, clause.head, strict=True):
                if type(pattern) is Slot and type(arg) not in LOOSE and env[pattern.index] is None:
                    env[pattern.index] = arg
                elif not unify(shifted(arg, plan.size), pattern, env, table.possibly):
                    break
            else:
                yield table, plan, env, ground_slots(env, plan.size), None

    def _consume(self, state: State, step: Instruction, free: list[int], asked: AnswerTable) -> None:
        if asked.answers:
            self._resume(state, step, free, islice(asked.answers, len(asked.answers)))
        if not asked.closed:
            asked.consumers.append((state, step, free))

    def _resume(self, state: State, step: Instruction, free: list[int], results: Iterable[Result]) -> None:
        self._stacks[state[0].predicate.level].append((state[0], self._continued(state, step, free, results)))

    def _push(self, table: AnswerTable, states: Iterator[State]) -> None:
        self._stacks[table.predicate.level].append((table, states))

    def _continued(
        self, state: State, step: Instruction, free: list[int], results: Iterable[Result]
    ) -> Iterator[State]:
        table, plan, before, known, trail = state
        for values, evidence in results:
            self.inferences += 1
            if values is None:
                if self.inferences > self._limit:
                    self._watch(plan.clause)
                continue
            if is_ground := LOOSE.isdisjoint(map(type, values)):
                env = before[:]
                for index, value in zip(free, values, strict=True):
                    env[index] = value
            else:
                env = extended(before, free, values)
            now_known = known | step.mask if is_ground and not known & HAS_ALIASES else ground_slots(env, plan.size)
            yield table, plan, env, now_known, (step, evidence, trail)


def _holds_example(slots: Iterable[Slot], env: Environment) -> bool:
    return any(walked(one, env) == IT for one in slots)


def _unless_more(state: State, denied: AnswerTable, limit: int) -> Iterator[State]:
    """Negation as failure. Being a generator, it reads the table only after the lower levels have completed it."""
    if count_of(denied.seen) <= limit:
        yield state


def _passes(step: CompareTerms | Accept, env: Environment, possibly: bool, orders: Sequence[Order]) -> bool:
    """Whether a test succeeds. An equation binds slots in place."""
    if isinstance(step, Accept):
        value = resolved(step.args[0], env)
        return possibly if value is UNKNOWN else step.accepts is None or step.accepts(value)
    left, right = evaluated(step.args[0], env), evaluated(step.args[1], env)
    if step.aggregates and (is_in_doubt(left) or is_in_doubt(right)):
        if type(left) is Slot or type(right) is Slot:
            return None not in (left, right) and unify(left if type(left) is Slot else right, UNKNOWN, env, possibly)
        return holds(as_bounds(left), step.sign, as_bounds(right), possibly, orders)
    if step.sign != "=":
        return possibly if left is UNKNOWN or right is UNKNOWN else compares(left, step.sign, right, orders)
    if type(left) in NESTED or type(right) in NESTED:
        checked_size((left, right))
    return unify(left, right, env, possibly)


def _applies(step: Apply, env: Environment, possibly: bool) -> bool:
    """Whether a Python function succeeds. Its result is bound in place."""
    given = [resolved(arg, env) for arg in step.args[: step.inputs]]
    if UNKNOWN in given:
        return possibly and all(unify(arg, UNKNOWN, env, True) for arg in step.args[step.inputs :])
    args = called(step.name, step.function, len(step.args), given)
    return args is not None and (step.inputs == len(args) or unify(step.args[-1], args[-1], env, possibly))
