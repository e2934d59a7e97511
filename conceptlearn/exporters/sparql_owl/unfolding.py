"""A definition as one formula about a graph's triples, with every rule that it uses written out in place."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import assert_never

from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Allowed,
    Among,
    Arithmetic,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    compares,
    link,
    outside_aggregates,
    predicates,
    shared_variables,
    substituted,
    terms_of,
    variables,
    with_aggregates,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.quantifiers import as_count
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Term, Variable, magnitude, replaced, sort_key, spell
from conceptlearn.exporters.sparql_owl.definition import ExportedConcept
from conceptlearn.exporters.sparql_owl.formulas import (
    FALSE,
    TRUE,
    Absent,
    Aggregation,
    Cardinality,
    Edge,
    Exists,
    Membership,
    Typed,
    all_of,
    any_of,
    free,
    none_of,
)
from conceptlearn.exporters.sparql_owl.names import nameless
from conceptlearn.exporters.sparql_owl.paths import (
    Paths,
    PathStep,
    PropertyPath,
    Repeated,
    all_steps,
    choice,
    inverted,
    last_steps,
    passes_through,
    recursion,
    walk,
)
from conceptlearn.formats.rdf.expressions import included_kinds
from conceptlearn.formats.rdf.peculiarities import peculiarities_of
from conceptlearn.logic.theory import signature

MAX_CONDITIONS = 20_000
MAX_DEPTH = 40

_Scope = Mapping[Variable, Term]


class Unfolder:
    """`values` are the variables that may stand for a literal, and `literals` those of them that always do.

    `numbers` are those that always stand for a number.
    `respelled` gives the property of each variable whose literal an engine may load as another.
    """

    def __init__(self, definition: ExportedConcept) -> None:
        self.rules, self.vocabulary = definition.rules, definition.vocabulary
        self.paths = Paths(self.rules, self.vocabulary)
        self.peculiarities = peculiarities_of(self.vocabulary)
        self.values: set[Variable] = set()
        self.literals: set[Variable] = set()
        self.numbers: set[Variable] = set()
        self.respelled: dict[Variable, str] = {}
        self._valued = {*self.vocabulary.attributes, *self.peculiarities.mixed}
        self._names: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._open: list[tuple[Rule, tuple[Term, ...]]] = []
        self._size = 0
        self._concept = definition.concept
        self.head = tuple(self.fresh(variable.name) for variable in definition.head)

    def formula(self) -> Exists:
        if not self.rules[self._concept, len(self.head)]:
            return FALSE
        return self._condition(link(self._concept, *self.head), {variable: variable for variable in self.head})

    def fresh(self, like: str) -> Variable:
        name = stem = re.sub(r"\W", "", like.partition(" ")[0], flags=re.ASCII) or "v"
        while name in self._names:
            self._uses[stem] += 1
            name = f"{stem}{self._uses[stem] + 1}"
        self._names.add(name)
        return Variable(name)

    def may_start_at_literal(self, path: PropertyPath) -> bool:
        return any(step.name in self._valued and not step.is_inverse for step in last_steps(inverted(path)))

    def like(self, value: Variable) -> Variable:
        """A new variable for the same sort of value."""
        self.values.add(new := self.fresh(value.name))
        return new

    def kind(self, subject: Term, kinds: Iterable[str]) -> Exists:
        """Subclasses and equivalents only include one class in another, so they may form any cycle."""
        found = self._included(kinds)
        for name in found:
            is_known = name in self.vocabulary.iris or name in self.vocabulary.texts
            if not (is_known or name in self.vocabulary.children or (name, 1) in self.rules):
                raise nameless(name)
        rules = [rule for name in found for rule in self.rules.get((name, 1), ()) if not _presupposes(rule, found)]
        moves = {rule: steps for rule in rules if (steps := self._class_move(rule, found))}
        others = [rule for rule in rules if rule not in moves]
        directly = self._member(subject, found, others)
        if not moves:
            return directly
        path = choice(self.paths.along(steps, (rule.name,)) for rule, steps in moves.items())
        way = self.edge(subject, Repeated(path), end := self.fresh("on"))
        return any_of([directly, all_of([way, Exists((), (end,)), self._member(end, found, others)])])

    def _included(self, kinds: Iterable[str]) -> list[str]:
        found = sorted(kinds)
        for name in found:
            inner = {kind for kind in self.vocabulary.children.get(name, ()) if isinstance(kind, str)}
            inner.update(*map(included_kinds, self.rules.get((name, 1), ())))
            found += sorted(inner.difference(found))
        return found

    def _member(self, subject: Term, kinds: Sequence[str], rules: Sequence[Rule]) -> Exists:
        classes = tuple(name for name in kinds if name in self.vocabulary.iris)
        stated = [Exists((Typed(subject, classes),))] if classes and not self._is_literal(subject) else []
        texts = [name for name in kinds if name in self.vocabulary.texts]
        return any_of([*stated, self._listed(subject, texts), *self._applied(rules, (subject,))])

    def _class_move(self, rule: Rule, kinds: Sequence[str]) -> list[PathStep] | None:
        """The steps, if a graph's axiom says only that they lead from one member of these classes to another."""
        for call in rule.body if rule.name in self.vocabulary.iris else ():
            if isinstance(call, Kind) and set(self._included(call.kinds)) == set(kinds):
                return walk(rule.head[0], [condition for condition in rule.body if condition != call], call.subject)
        return None

    def link(self, name: str, start: Term, end: Term) -> Exists:
        path, others = self.paths.split(PathStep(name))
        forward, backward = ([rule for rule, is_inverse in others if is_inverse == way] for way in (False, True))
        stated = self.edge(start, path, end) if path else FALSE
        return any_of([stated, *self._applied(forward, (start, end)), *self._applied(backward, (end, start))])

    def edge(self, start: Term, path: PropertyPath, end: Term) -> Exists:
        """A literal has many spellings, so it is tested and not looked up."""
        if any(step.name == self.peculiarities.same_as for step in all_steps(path)):
            raise NotExpressible("it asks about owl:sameAs, which is no link; use = instead")
        if name := passes_through(path, self._valued):
            raise NotExpressible(f"a path through {spell(name)} may pass a literal, which a path cannot match by value")
        ends, tests = [], []
        for term, steps in (start, [*last_steps(inverted(path))]), (end, [*last_steps(path)]):
            sources = [step.name for step in steps if step.name in self._valued and not step.is_inverse]
            is_literal = len(sources) == len(steps) and self.peculiarities.mixed.isdisjoint(sources)
            if is_constant := self._is_literal(term, is_literal):
                tests.append(Exists((Membership(value := self.fresh("value"), (term,)),), (value,)))
                term = value
            if isinstance(term, Variable) and (sources or is_constant):
                self.values.add(term)
                if is_literal or is_constant:
                    self.literals.add(term)
                if respelled := [name for name in sources if name in self.peculiarities.respelled]:
                    self.respelled[term] = respelled[0]
            ends.append(term)
        return all_of([Exists((Edge(ends[0], path, ends[1]),)), *tests])

    def unfolded(self, rule: Rule, args: Sequence[Term]) -> Exists:
        """The rule's body for these arguments. A call that repeats itself is false; unbounded recursion is refused."""
        earlier = [its for other, its in self._open if other is rule]
        if tuple(args) in earlier:
            return FALSE
        if len(earlier) > 1:
            raise recursion(rule.name)
        if len(self._open) > MAX_DEPTH:
            raise NotExpressible(f"its rules are nested more than {MAX_DEPTH} deep")
        if IT in rule.constants or UNKNOWN in rule.constants:
            raise NotExpressible(f"the rule for {spell(rule.name)} speaks of an unknown or of the example itself")
        scope: dict[Variable, Term] = {}
        matches = []
        for term, arg in zip(rule.head, args, strict=True):
            if isinstance(term, Variable) and term not in scope:
                scope[term] = arg
            else:
                matches.append(self._comparison(Comparison(arg, "=", _resolved(term, scope))))
        if FALSE in matches:
            return FALSE
        self._open.append((rule, tuple(args)))
        body = self._group(rule.body, scope)
        self._open.pop()
        return all_of([*matches, body])

    def _applied(self, rules: Sequence[Rule], args: Sequence[Term]) -> list[Exists]:
        """A rule that only moves one argument along a path, and asks again, is that path repeated."""
        moves = [(rule, _move(rule)) for rule in rules]
        ending = [rule for rule, move in moves if move is None]
        if len(ending) == len(rules):
            return [self.unfolded(rule, args) for rule in rules]
        name, arity = next(signature(rule) for rule, move in moves if move)
        is_alone = name not in {*self.vocabulary.iris, *self.vocabulary.children, *self.vocabulary.symmetric}
        own = self.rules[name, arity]
        if not is_alone or name in self.vocabulary.transitive or any(m and r.name != name for r, m in moves):
            raise recursion(name)
        ways = [(TRUE, tuple(args))]
        for place in sorted({move[0] for _, move in moves if move}):
            path = choice(self.paths.along(move[1], (name,)) for _, move in moves if move and move[0] == place)
            for way, ends in list(ways):
                step = self.edge(ends[place], Repeated(path), end := self.fresh("on"))
                ways.append((all_of([way, step, Exists((), (end,))]), (*ends[:place], end, *ends[place + 1 :])))
        last = [rule for rule in own if _move(rule) is None]
        if any(name in predicates(rule.body) for rule in last):
            raise recursion(name)
        further = (all_of([way, any_of(self.unfolded(rule, ends) for rule in last)]) for way, ends in ways[1:])
        return [*(self.unfolded(rule, args) for rule in ending), *further]

    def _group(self, conditions: Sequence[Condition], outer: _Scope, chosen: Collection[Variable] = ()) -> Exists:
        """A variable that only one `one of` mentions is `chosen` in each of its options."""
        shared = {*shared_variables(conditions), *chosen}.difference(outer)
        uses = Counter(variable for condition in conditions for variable in variables(condition))
        later = {v for c in conditions if isinstance(c, OneOf) for v in variables(c) if v in shared and uses[v] == 1}
        own = {variable: self.fresh(variable.name) for variable in uses if variable in shared - later}
        scope = {**outer, **own}
        return all_of([Exists((), tuple(own.values())), *(self._condition(c, scope, later) for c in conditions)])

    def _condition(self, condition: Condition, scope: _Scope, chosen: Collection[Variable] = ()) -> Exists:
        self._size += 1
        if self._size > MAX_CONDITIONS:
            raise NotExpressible(f"its rules unfold to more than {MAX_CONDITIONS:,} conditions")
        match condition:
            case Not(conditions):
                return self._denied(self._group(conditions, scope))
            case OneOf(options):
                return any_of(self._group(option, scope, chosen) for option in options)
            case Count("least", limit):
                return self._at_least(limit, condition, scope)
            case Count("exactly", limit) if limit > 0:
                counted, group = self._counted(condition, scope)
                return FALSE if group == FALSE else Exists((Cardinality(limit, counted, group, is_exact=True),))
            case Count(_, limit):
                return self._denied(self._at_least(limit + 1, condition, scope))
            case Kind(subject, kinds):
                return self.kind(_resolved(subject, scope), kinds)
            case Test(subject, attribute, allowed):
                return self._test(_resolved(subject, scope), attribute, allowed)
            case Link(name, (subject, value)) if name in self.vocabulary.attributes and type(value) is not Variable:
                return self._test(_resolved(subject, scope), name, Among(frozenset({value})))
            case Link(name, (start, end)):
                return self.link(name, _resolved(start, scope), _resolved(end, scope))
            case Link(name, args):
                if (name, len(args)) not in self.rules:
                    raise NotExpressible(f"{spell(name)} has {len(args)} arguments, and a triple links two")
                return any_of(self._applied(self.rules[name, len(args)], [_resolved(arg, scope) for arg in args]))
            case Comparison() if condition.aggregates:
                count = as_count(condition)
                return self._condition(count, scope) if count else self._with_aggregates(condition, scope)
            case Comparison():
                comparison = substituted(condition, scope)
                assert isinstance(comparison, Comparison)
                return self._comparison(comparison)
            case _:
                assert_never(condition)

    def _with_aggregates(self, comparison: Comparison, scope: _Scope) -> Exists:
        found = {aggregate: self.aggregate(aggregate, scope) for aggregate in comparison.aggregates}
        # The results stand in under names that no rule can have, so that the scope does not capture them.
        stand_ins = {aggregate: Variable(f"result {at}") for at, aggregate in enumerate(found)}
        left, right = (with_aggregates(side, stand_ins.__getitem__) for side in (comparison.left, comparison.right))
        results = {stand_ins[aggregate]: result for aggregate, (result, _) in found.items()}
        compared = self._condition(Comparison(left, comparison.sign, right), {**scope, **results})
        return all_of([*(group for _, group in found.values()), compared])

    def aggregate(self, aggregate: Aggregate, scope: _Scope) -> tuple[Variable, Exists]:
        """A variable for its result, and the group that gives it one."""
        if aggregate.function in ("least", "greatest"):
            return self._extreme(aggregate, scope)
        conditions, own = aggregate.conditions, {aggregate.variable: self.fresh(aggregate.variable.name)}
        for variable in shared_variables(conditions) if aggregate.function != "count" else ():
            if variable not in scope and variable not in own:
                if all(isinstance(c, OneOf) for c in conditions if variable in outside_aggregates(c)):
                    raise NotExpressible(f"`{aggregate}` takes a value for each {variable}, which only a `one of` has")
                own[variable] = self.fresh(variable.name)
        group, result = self._group(conditions, {**scope, **own}), self.fresh(aggregate.function)
        for found in self.values, self.literals, self.numbers:
            found.add(result)
        return result, Exists((Aggregation(aggregate.function, tuple(own.values()), group, result),), (result,))

    def _extreme(self, aggregate: Aggregate, scope: _Scope) -> tuple[Variable, Exists]:
        """A value that has an order, and is as far as every other that has. MAX would order numbers with text."""
        (best, found), (other, rival) = self._counted(aggregate, scope), self._counted(aggregate, scope)
        is_beaten = none_of(
            self._comparison(Comparison(other, "<=" if aggregate.function == "greatest" else ">=", best))
        )
        beaten = all_of([Exists((), (other,)), rival, self._comparison(Comparison(other, "<=", other)), is_beaten])
        has_order = self._comparison(Comparison(best, "<=", best))
        return best, all_of([Exists((), (best,)), found, has_order, none_of(beaten)])

    def _counted(self, braces: Count | Aggregate, scope: _Scope) -> tuple[Variable, Exists]:
        counted = self.fresh(braces.variable.name)
        return counted, self._group(braces.conditions, {**scope, braces.variable: counted})

    def _at_least(self, limit: int, count: Count, scope: _Scope) -> Exists:
        counted, group = self._counted(count, scope)
        if limit > 1 and group != FALSE:
            return Exists((Cardinality(limit, counted, group),))
        return self._denied(none_of(all_of([Exists((), (counted,)), group]))) if limit > 0 else TRUE

    def _denied(self, group: Exists) -> Exists:
        """Two `not`s cancel, unless that would give a literal to a variable that ranges over objects."""
        match group:
            case Exists((Absent(denied),), ()) if self.values.isdisjoint(free(denied)):
                return denied
        return none_of(group)

    def _test(self, subject: Term, attribute: str, allowed: Allowed) -> Exists:
        if isinstance(allowed, Among) and len(named := self._below(allowed.values)) == 1:
            return self.link(attribute, subject, _resolved(named[0], {}))
        linked = self.link(attribute, subject, value := self.fresh(attribute))
        match allowed:
            case Among(values):
                tests = [self._listed(value, self._below(values))]
            case Compared("!=", excluded):
                tests = [self._listed(value, self._below([excluded]), wanted=False)]
            case Compared(sign, bound):
                tests = [self._comparison(Comparison(value, sign, bound))]
            case Between(low, high):
                tests = [
                    self._comparison(Comparison(value, ">=", low)),
                    self._comparison(Comparison(value, "<=", high)),
                ]
            case IsUnknown():
                tests = [FALSE]  # nothing in a graph is unknown
            case _:
                assert_never(allowed)
        return all_of([Exists((), (value,)), linked, *tests])

    def _comparison(self, comparison: Comparison) -> Exists:
        left, sign, right = comparison.left, comparison.sign, comparison.right
        if isinstance(left, Arithmetic | Aggregate) or isinstance(right, Arithmetic | Aggregate):
            return Exists((comparison,))
        if not variables(comparison) or (left == right and sign in ("=", "!=")):
            return TRUE if compares(left, sign, right, self.vocabulary.orders) else FALSE
        for one, other in (left, right), (right, left):
            if sign in ("=", "!=") and isinstance(one, Variable) and isinstance(other, str | int | float):
                return self._listed(one, [other], sign == "=")
        if sign not in MIRRORED or not (by_order := self._by_order(left, sign, right)):
            return Exists((comparison,))
        has_name = any(not isinstance(side, Variable) and magnitude(side) is None for side in (left, right))
        return any_of([FALSE if has_name else Exists((comparison,)), *by_order])

    def _by_order(self, left: Term, sign: str, right: Term) -> list[Exists]:
        """The cases in which a declared order makes the comparison true."""
        if not isinstance(right, Variable):
            left, sign, right = right, MIRRORED[sign], left
        cases = []
        for order in self.vocabulary.orders:
            for value in order if isinstance(left, Variable) else order.keys() & {left}:
                if others := [other for other in order if compares(value, sign, other, [order])]:
                    cases.append(all_of([self._listed(left, [value]), self._listed(right, others)]))
        return cases

    def _listed(self, term: Term, values: Sequence[Term], wanted: bool = True) -> Exists:
        if isinstance(term, Variable) and values:
            return Exists((Membership(term, tuple(_resolved(value, {}) for value in values), wanted),))
        return TRUE if (term in values) == wanted else FALSE

    def _below(self, values: Iterable[Term]) -> list[Term]:
        """A hand-written kind of values is not itself in the graph."""
        vocabulary = self.vocabulary
        below = sorted(vocabulary.below_any(frozenset(values)), key=sort_key)
        return [v for v in below if v not in vocabulary.children or v in vocabulary.iris or v in vocabulary.texts]

    def _is_literal(self, term: Term, is_value: bool = False) -> bool:
        if isinstance(term, str):
            return term in self.vocabulary.texts or (is_value and term not in self.vocabulary.iris)
        return not isinstance(term, Variable)


def _presupposes(rule: Rule, kinds: Collection[str]) -> bool:
    """Whether the rule applies only to what is of one of the kinds already."""
    return any(isinstance(it, Kind) and (it.subject,) == rule.head and it.kinds.issubset(kinds) for it in rule.body)


def _move(rule: Rule) -> tuple[int, list[PathStep]] | None:
    """The one place in which the rule's call of itself differs from its head, and the steps between the two."""
    for call in rule.body:
        if not isinstance(call, Link | Kind):
            continue
        args = terms_of(call)
        if call != link(rule.name, *args) or len(args) != len(rule.head):
            continue
        moved = [place for place, arg in enumerate(args) if arg != rule.head[place]]
        rest = [condition for condition in rule.body if condition != call]
        kept = {term for term in rule.head if type(term) is Variable and term in args}
        is_free = len(kept) == len(args) - 1 and all(kept.isdisjoint(variables(condition)) for condition in rest)
        if len(moved) == 1 and is_free and (steps := walk(rule.head[moved[0]], rest, args[moved[0]])):
            return moved[0], steps
    return None


def _resolved(term: Term, scope: _Scope) -> Term:
    if isinstance(term, Compound) or term is UNKNOWN:
        raise NotExpressible(f"a graph has no term like {spell(term)}")
    return replaced(term, scope)
