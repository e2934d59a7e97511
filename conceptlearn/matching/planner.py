"""The query planner orders a conjunction: each test as soon as it can run, then the most selective join."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from math import prod
from typing import NamedTuple, assert_never

import numpy as np

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Expression,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    conjunctions_in,
    has_arithmetic,
    outside_aggregates,
    shared_variables,
    variables,
    variables_in,
)
from conceptlearn.core.errors import InputError
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.matching.aggregates import Aggregator
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.closure import Closure
from conceptlearn.matching.executor import solutions, solvable
from conceptlearn.matching.index import Index
from conceptlearn.matching.normal_form import Flattener, Unpacking, anchorings, cases
from conceptlearn.matching.properties import holders, property_rows
from conceptlearn.matching.relation import NodeSet, Relation
from conceptlearn.matching.steps import (
    Ask,
    Assign,
    Distinct,
    Filter,
    Follow,
    Join,
    NotExample,
    Pattern,
    PlanStep,
    Unpack,
    nodes_of,
)

_FEW_ROWS = 256
"""Below this, finding the distinct rows costs more than matching the repeats."""
_FEW_ENDS = 64
_MANY_LINKS = 1000
"""A chain over so many of the world's facts is tested against so few possible ends, and not followed to find them."""


def plans(
    index: Index,
    conditions: Sequence[Condition],
    bound: Collection[Variable],
    chosen: Collection[Variable],
    possibly: bool,
    of_scene: bool = False,
    needed: Collection[Variable] = (),
    local: Collection[Variable] = (),
) -> Iterator[list[PlanStep]]:
    """Plans whose solutions, together, are those of the conditions.

    `bound` variables have columns already, `chosen` ones belong to no braces among the conditions, and `needed` ones
    get a value even if no condition mentions them. `local` ones belong to braces around the conditions, and so are
    never given the example itself.
    """
    return (plan.steps for plan in planned_cases(index, conditions, bound, chosen, possibly, of_scene, needed, local))


class PlannedCase(NamedTuple):
    """A plain conjunction, the variables that are taken from the scene although links could supply them, and a plan."""

    conditions: Sequence[Condition]
    anchors: Collection[Variable]
    steps: list[PlanStep]


def planned_cases(
    index: Index,
    conditions: Sequence[Condition],
    bound: Collection[Variable],
    chosen: Collection[Variable],
    possibly: bool,
    of_scene: bool,
    needed: Collection[Variable] = (),
    local: Collection[Variable] = (),
) -> Iterator[PlannedCase]:
    """The `plans`, each with the case that it is for."""
    bound = {*bound, IT}
    for case in cases(conditions, bound, chosen, possibly and index.has_unknowns and not of_scene):
        for anchors in anchorings(index, case, bound) if of_scene else [set()]:
            planner = _Planner(index, case, bound, chosen, needed, possibly, of_scene)
            yield PlannedCase(case, anchors, planner.plan(anchors, local))


def plan_of_part(
    index: Index, part: Sequence[Condition], bound: Collection[Variable], chosen: Collection[Variable], possibly: bool
) -> list[PlanStep]:
    """For some of the conditions of a scene's case that has no anchors."""
    return _Planner(index, part, {*bound, IT}, chosen, (), possibly, of_scene=True).plan((), ())


def meets(
    index: Index, table: Bindings, conditions: Sequence[Condition], possibly: bool, outer: Collection[Variable] = ()
) -> Mask:
    """For each row, whether the conditions can all be met. Their other variables are local, unless they are `outer`."""
    if len(conditions) == 1 and _is_plain_test(conditions[0], table) and not index.asks(conditions[0]):
        return _passes(index, conditions[0], possibly, table)
    used = table.only(variable for condition in conditions for variable in variables(condition))
    if len(used.columns) < len(table.columns) and len(table) > _FEW_ROWS and len(conditions) > 1:
        questions, asked = used.questions(index.private)
    else:
        questions, asked = Bindings.start(used.scenes, used.columns), None
    if join := _only_join(index, conditions, used.columns, possibly):
        met = solvable([join], questions)
    else:
        met = np.zeros(len(questions), bool)
        chosen = shared_variables(conditions)
        local = [variable for variable in chosen if variable not in outer]
        for steps in plans(index, conditions, used.columns, chosen, possibly, local=local):
            met |= solvable(steps, questions.where(~met) if met.any() else questions)
    return met if asked is None else met[asked]


def _only_join(
    index: Index, conditions: Sequence[Condition], bound: Collection[Variable], possibly: bool
) -> Join | None:
    """The whole plan for a link between variables, with any kinds and tests of its open ends. Most `not`s hold one."""
    links = [condition for condition in conditions if isinstance(condition, Link)]
    if len(links) != 1 or (possibly and index.has_unknowns) or any(map(index.asks, conditions)):
        return None
    (link,) = links
    if link.repeated or not all(isinstance(arg, Variable) and arg != IT for arg in link.args):
        return None
    wanted = []
    for test in conditions:
        if isinstance(test, Kind | Test) and test.subject in link.args and test.subject not in bound:
            wanted.append((link.args.index(test.subject), holders(index, test, possibly)))
        elif test is not link:
            return None
    relation = index.relation(link.name, len(link.args), possibly)
    if any(lowest < index.size and arg not in bound for arg, lowest in zip(link.args, relation.lowest, strict=True)):
        return None  # an open end could be the example itself
    return Join(relation, Pattern(index, link.args, frozenset(bound), unknowns_match=False), wanted)


def _is_plain_test(condition: Condition, table: Bindings) -> bool:
    """Whether the condition can be judged with no plan, since it has nothing to bind."""
    known = {IT, *table.columns}
    if isinstance(condition, Kind | Test):
        return condition.subject in known
    if isinstance(condition, Comparison):
        return known.issuperset(outside_aggregates(condition))
    if isinstance(condition, Not | Count | OneOf):
        return known.issuperset(shared_variables([condition]))
    if isinstance(condition, Link):
        return False
    assert_never(condition)


def _passes(index: Index, condition: Condition, possibly: bool, table: Bindings) -> Mask:
    match condition:
        case Kind() | Test():
            allowed = holders(index, condition, possibly)
            return allowed.has(nodes_of(index, table, condition.subject), table.scenes_if(allowed.needs_scenes))
        case Comparison():
            return aggregator(index).comparison_mask(table, condition, possibly)
        case Not(conditions):
            return ~meets(index, table, conditions, not possibly)
        case OneOf(options):
            met = np.zeros(len(table), bool)
            for option in options:
                met |= meets(index, table, option, possibly)
            return met
        case Count(side="least"):
            return count_solutions(index, table, condition, possibly) >= condition.limit
        case Count(side="most"):
            return count_solutions(index, table, condition, not possibly) <= condition.limit
        case Count():
            one = count_solutions(index, table, condition, possibly)
            other = count_solutions(index, table, condition, not possibly) if index.has_unknowns else one
            return (one >= condition.limit) & (other <= condition.limit)
        case Link():
            return meets(index, table, [condition], possibly)
        case _:
            assert_never(condition)


def count_solutions(index: Index, table: Bindings, count: Count, possibly: bool) -> Ints:
    """For each row, how many distinct values of the counted variable meet its conditions: certainly, or at the most."""
    return aggregator(index).counts(table, count, possibly)


def aggregator(index: Index) -> Aggregator:
    return Aggregator(index, distinct_matches)


def distinct_matches(
    index: Index,
    questions: Bindings,
    conditions: Sequence[Condition],
    own: Variable,
    keep: Collection[Variable],
    possibly: bool,
) -> Bindings:
    """The distinct matches of what stands in the braces that own a variable, in order of goal.

    Where the option of a `one of` does not mention a variable, nobody plays it.
    """
    chosen = {*shared_variables(conditions), own}
    found = [
        part.without_repeats()
        for steps in plans(index, conditions, questions.columns, chosen, possibly, needed=[own], local=chosen)
        for part in solutions(steps, questions, keep)
    ]
    filled = [
        part.only(()).plus({v: part[v] if v in part.columns else np.full(len(part), index.nobody) for v in keep})
        for part in found or [questions.take(slice(0))]
    ]
    return Bindings.stacked(filled).without_repeats() if len(filled) > 1 else filled[0]


class _Planner:
    def __init__(
        self,
        index: Index,
        case: Sequence[Condition],
        bound: Collection[Variable],
        chosen: Collection[Variable],
        needed: Collection[Variable],
        possibly: bool,
        of_scene: bool,
    ) -> None:
        self.index, self.possibly, self.of_scene = index, possibly, of_scene
        self.unknowns_match = possibly and index.has_unknowns
        self.bound = set(bound)
        flattener = Flattener(index, bound)
        self.asks = list(filter(index.asks, case)) if index.knowledge else []
        plain = [flattener.plain(condition) for condition in case if condition not in self.asks]
        self.unpackings = flattener.unpackings
        self.links = [condition for condition in plain if isinstance(condition, Link)]
        self.shared = shared = {*chosen, *bound, *(unpacking.whole for unpacking in self.unpackings)}
        tests = [(test, [v for v in variables(test) if v in shared]) for test in plain if not isinstance(test, Link)]
        self.tests = sorted(tests, key=lambda pair: bool(conjunctions_in(pair[0])))
        mentioned = (v for condition in case for v in variables(condition) if v in shared)
        self.wanted = list(dict.fromkeys([*mentioned, *needed]))
        given = [variable for variable in chosen if variable in self.bound]
        self.to_keep_apart = [v for v in dict.fromkeys(given + self.wanted) if v in chosen and of_scene]
        self.properties: defaultdict[Term, list[NodeSet]] = defaultdict(list)
        for test in plain:
            if isinstance(test, Kind | Test) and test.subject not in self.bound:
                self.properties[test.subject].append(holders(index, test, possibly))
        objects = len(index.objects) + 1
        self.shares = {v: prod([min(1, it.size / objects) for it in sets]) for v, sets in self.properties.items()}
        self.kept_apart: list[Variable] = []
        self.unchecked_locals: list[Variable] = []
        self.steps: list[PlanStep] = []

    def plan(self, anchors: Collection[Variable], local: Collection[Variable]) -> list[PlanStep]:
        wanted = self.wanted
        self.unchecked_locals = [variable for variable in wanted if variable in local and variable not in self.bound]
        while True:
            self._test_what_is_settled()
            if self._unpack() or self._join(connected=True) or self._calculate() or self._assign() or self._ask(False):
                continue
            if anchor := next((v for v in wanted if v in anchors and v not in self.bound), None):
                self._choose(anchor)
            elif not self._join(connected=False) and not self._find_nested_subject() and not self._ask(True):
                free = [variable for variable in wanted if variable not in self.bound]
                if not free:
                    return self.steps
                results = {variable for _, variable, _ in self._equations()}
                self._choose(min(free, key=lambda variable: (variable in results, self._share(variable))))

    def _is_settled(self, variable: Variable) -> bool:
        """Bound, and not to an unknown that a later link could still make definite."""
        if not self.unknowns_match:
            return variable in self.bound
        later: list[Link | Unpacking] = [*self.links, *self.unpackings]
        return variable in self.bound and not any(variable in link.args for link in later)

    def _test_what_is_settled(self) -> None:
        if settled := [v for v in self.unchecked_locals if self._is_settled(v)]:
            self.unchecked_locals = [v for v in self.unchecked_locals if v not in settled]
            self.steps.append(NotExample(self.index, settled))
        for variable in [v for v in self.to_keep_apart if self._is_settled(v)]:
            self.to_keep_apart.remove(variable)
            if self.kept_apart:
                self.steps.append(Distinct(self.index, [variable, *self.kept_apart]))
            self.kept_apart.append(variable)
        waiting = []
        for test, reads in self.tests:
            if all(map(self._is_settled, reads)) and not (self.index.arithmetic_error and has_arithmetic([test])):
                self.steps.append(Filter(reads, partial(_passes, self.index, test, self.possibly)))
            else:
                waiting.append((test, reads))
        self.tests = waiting

    def _calculate(self) -> bool:
        """Where arithmetic can be an error, it waits for every condition that might guard it."""
        ready = next((pair for pair in self.tests if all(map(self._is_settled, pair[1]))), None)
        if ready:
            self.tests.remove(ready)
            self.steps.append(Filter(ready[1], partial(_passes, self.index, ready[0], self.possibly)))
        return ready is not None

    def _ask(self, with_open_ends: bool) -> bool:
        """What has to be asked waits until nothing else can give its variables a value."""
        ready = next((c for c in self.asks if with_open_ends or self.bound.issuperset(variables(c))), None)
        if ready is None or self.index.knowledge is None:
            return False
        unbound = [variable for variable in variables(ready) if variable not in self.bound]
        if described := next((variable for variable in unbound if self.properties[variable]), None):
            self._choose(described)
            return True
        is_open = isinstance(ready, Link) and {*unbound} == {*ready.args}
        if is_open and (subjects := self.index.knowledge.subjects(ready)) is not None:
            self._add_join(subjects, unbound[:1])
            return True
        self.asks.remove(ready)
        self.steps.append(
            Ask(
                self.index.knowledge,
                ready,
                [v for v in variables(ready) if v not in unbound],
                self.possibly,
                bool(unbound),
            )
        )
        self.bound.update(unbound)
        return True

    def _pattern(self, args: Iterable[Term]) -> Pattern:
        pattern = Pattern(self.index, tuple(args), frozenset(self.bound), self.unknowns_match)
        self.bound.update(variables_in(*pattern.args))
        return pattern

    def _unpack(self) -> bool:
        ready = next((unpacking for unpacking in self.unpackings if unpacking.whole in self.bound), None)
        if ready:
            self.unpackings.remove(ready)
            self.steps.append(Unpack(ready.whole, ready.functor, self._pattern(ready.args)))
        return ready is not None

    def _find_nested_subject(self) -> bool:
        """`primitive(plus(?a, ?b))` is a kind whose subject only its own facts can supply."""
        wholes = [unpacking.whole for unpacking in self.unpackings]
        for test, _ in self.tests:
            if isinstance(test, Kind | Test) and test.subject in wholes:
                rows = property_rows(self.index, test, self.possibly)
                self.steps.append(Join(rows, self._pattern([test.subject])))
                return True
        return False

    def _equations(self) -> Iterator[tuple[Comparison, Variable, Expression]]:
        for test, _ in self.tests:
            if isinstance(test, Comparison) and test.sign == "=":
                for one, other in (test.left, test.right), (test.right, test.left):
                    if isinstance(one, Variable) and one not in self.bound:
                        yield test, one, other

    def _assign(self) -> bool:
        for equation, variable, expression in self._equations():
            reads = [v for v in variables_in(expression) if v in self.shared]
            if all(map(self._is_settled, reads)) and not (
                self.unknowns_match and any(variable in link.args for link in self.links)
            ):
                value = partial(aggregator(self.index).values, expression=expression)
                self.steps.append(Assign(self.index, variable, reads, value))
                self.bound.add(variable)
                self.tests = [pair for pair in self.tests if pair[0] != equation or self.index.has_unknowns]
                return True
        return False

    def _join(self, connected: bool) -> bool:
        links = [link for link in self.links if not connected or not self.bound.isdisjoint(link.args)]
        if not links:
            return False
        link = min(links, key=self._growth) if len(links) > 1 else links[0]
        self.links.remove(link)
        if closure := self._closure(link):
            self._follow(closure, link.args)
        else:
            self._add_join(self.index.relation(link.name, len(link.args), self.possibly), link.args)
        return True

    def _closure(self, link: Link) -> Closure | None:
        """The closure that a chain is followed in, unless rules define that chain themselves."""
        index, name = self.index, link.repeated
        if name is None or index.is_derived(link.name, 2):
            return None
        step = Link(name, link.args)
        if index.knowledge and index.asks(step) and index.knowledge.subjects(step) is None:
            raise InputError(f"{link} cannot be followed, since the facts of {spell_name(name)} cannot be listed")
        return index.closure(name, self.possibly)

    def _follow(self, closure: Closure, args: Sequence[Term]) -> None:
        """Give a chain one end if it has none, or its other end if few can be that, and then follow it."""
        free = {at: arg for at, arg in enumerate(args) if isinstance(arg, Variable) and arg not in self.bound}
        if len(free) == 2:
            at = min(free, key=lambda at: self._share(free[at]))
            self._add_join(closure.ends[at], [free[at]])
        for at, end in free.items():
            is_rare = end not in self.bound and any(allowed.size <= _FEW_ENDS for allowed in self.properties[end])
            if is_rare and len(closure.links.world_rows) > _MANY_LINKS and not closure.has_unknowns:
                self._add_join(closure.ends[at], [end])
        self._add_join(closure, args)

    def _choose(self, variable: Variable) -> None:
        objects = self.index.scene_objects if self.of_scene else self.index.objects
        described = (t for t, _ in self.tests if isinstance(t, Kind | Test) and t.subject == variable)
        # In a rule, what is stated or derived to be of a kind need not be an object: `even(?n)`.
        if not self.of_scene and (test := next(described, None)):
            objects = property_rows(self.index, test, self.possibly, own_kinds=False)
        self._add_join(objects, [variable])

    def _add_join(self, relation: Relation | Closure, args: Sequence[Term]) -> None:
        fresh = [(at, arg) for at, arg in enumerate(args) if isinstance(arg, Variable) and arg not in self.bound]
        wanted = [(at, allowed) for at, arg in fresh for allowed in self.properties[arg]]
        pattern = self._pattern(args)
        if not self.unknowns_match:
            subjects = {arg for _, arg in fresh}
            self.tests = [(t, r) for t, r in self.tests if not (isinstance(t, Kind | Test) and t.subject in subjects)]
        if isinstance(relation, Closure):
            self.steps.append(Follow(relation, pattern, wanted))
        else:
            self.steps.append(Join(relation, pattern, wanted))

    def _share(self, variable: Variable) -> float:
        """About what share of the objects could stand for the variable."""
        return self.shares.get(variable, 1)

    def _growth(self, link: Link) -> float:
        """About how many rows the link makes of one."""
        closure = self._closure(link)
        relation = closure.links if closure else self.index.relation(link.name, len(link.args), self.possibly)
        fresh = {arg: None for arg in link.args if isinstance(arg, Variable) and arg not in self.bound}
        if not fresh:
            return 0
        in_scene = len(relation.world_rows) + len(relation.scene_rows) / max(1, self.index.size)
        if closure:
            return prod(in_scene * self._share(variable) for variable in fresh)
        fixed = [relation.fan_outs[at] for at, arg in enumerate(link.args) if arg not in fresh]
        return min(fixed, default=in_scene) * prod(map(self._share, fresh))
