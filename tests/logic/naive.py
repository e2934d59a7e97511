"""A slow and obvious fixpoint on the oracle, which says what both engines must derive.

Each group of predicates is worked out twice: what is certain, and what is possible. A `not` of
the one looks at the other. A possible fact may hold an unknown, and then stands for any value.
An aggregate that is in doubt has the bounds of `core.aggregation`, which has tests of its own.
"""

import math

from conceptlearn.core.aggregation import Bounds, aggregated, combined, holds
from conceptlearn.core.conditions import (
    Aggregate,
    Arithmetic,
    Comparison,
    IsUnknown,
    Kind,
    Link,
    Test,
    aggregates_in,
    atoms,
    shared_variables,
    variables,
    variables_in,
)
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Variable, replaced
from conceptlearn.logic.theory import Theory, direct, is_chain, user_name
from tests import oracle


def derived(background, example, possibly=False):
    """Every fact of the world and the scene, stated or derived. Stated unknowns are in both sets."""
    theory = Theory(background)
    situation = Situation(background, example)
    for group in dict.fromkeys(theory.groups.values()):
        rules = [rule for member in sorted(group) if not is_chain(member[0]) for rule in theory.rules.get(member, ())]
        for mode, facts in situation.known.items():
            while new := {fact for rule in rules for fact in situation.conclusions(rule, mode)} - facts:
                facts |= new
    return {fact for fact in situation.known[possibly] if fact.link == user_name(fact.link)}


class Situation(oracle.Situation):
    def __init__(self, background, example):
        self.vocabulary = vocabulary = background.vocabulary
        stated = {*background.world, *(example.facts if example else ())}
        names = {leaf for arg in (example.args if example else ()) for leaf in oracle.leaves(arg)}
        self.objects = self.objects_in(stated) | {name for name in names if isinstance(name, str)}
        self.stated = stated | {Fact(n, a[::-1]) for n, a in stated if n in vocabulary.symmetric and len(a) == 2}
        steps = {Fact(direct(n) if n in vocabulary.transitive and len(a) == 2 else n, a) for n, a in self.stated}
        self.known = {False: set(steps), True: set(steps)}

    def conclusions(self, rule, possibly):
        scope = {*variables_in(*rule.head), *shared_variables(rule.body)} - {IT}
        for body in self.expansions(rule.body):
            chosen = [v for v in dict.fromkeys([*oracle.mentioned(body), *variables_in(*rule.head)]) if v in scope]
            for binding in self.matches(body, chosen, {IT: IT}, self.objects, possibly):
                yield Fact(rule.name, tuple(replaced(term, binding) for term in rule.head))

    def matches(self, conditions, chosen, outer, objects, possibly, guesses=()):
        """As the oracle's, but a kind or test also lists its subjects that are not objects, such as numbers."""
        linked = oracle.mentioned([condition for condition in conditions if isinstance(condition, Link)])
        equated = [variable for variable, _ in oracle.equations(conditions)]
        for condition in conditions:
            subject = condition.subject if isinstance(condition, Kind | Test) else None
            if isinstance(subject, Variable) and subject not in (*outer, *linked, *equated):
                for value in self.subjects(condition, possibly):
                    yield from self.matches(conditions, chosen, {**outer, subject: value}, objects, possibly)
                return
        yield from super().matches(conditions, chosen, outer, objects, possibly)

    def subjects(self, condition, possibly):
        if isinstance(condition, Test):
            found = {a[0] for name, a in self.known[possibly] if name == condition.attribute and len(a) == 2}
        else:
            kinds = condition.kinds
            found = {a[0] for n, a in self.known[possibly] if len(a) == 1 and any(self.is_below(n, k) for k in kinds)}
        return found | self.objects

    def link_matches(self, links, binding, possibly):
        if not links:
            yield binding
            return
        for row in self.listed(links[0], possibly):
            extended = oracle.unify(links[0].args, row, binding, possibly)
            if extended is not None:
                yield from self.link_matches(links[1:], extended, possibly)

    def listed(self, link, possibly):
        rows = {row for name, row in self.known[possibly] if name == (link.repeated or link.name)}
        rows = {row for row in rows if possibly or UNKNOWN not in row}
        while link.repeated:
            longer = {(a, d) for a, b in rows for c, d in rows if b == c or UNKNOWN in (b, c)}
            if longer <= rows:
                break
            rows |= longer
        return rows

    def count(self, condition, binding, possibly):
        """The unknown end of a chain may stand for any number of objects."""
        has_chain = any(isinstance(atom, Link) and atom.repeated for atom in atoms(condition.conditions))
        is_endless = has_chain and UNKNOWN in self.values(condition, binding, possibly)
        return math.inf if is_endless else super().count(condition, binding, possibly)

    def bounds(self, expression, binding):
        if isinstance(expression, Arithmetic):
            left, right = self.bounds(expression.left, binding), self.bounds(expression.right, binding)
            return combined(left, expression.sign, right)
        if not isinstance(expression, Aggregate):
            return Bounds.of(replaced(expression, binding))
        if expression.function == "count":
            return Bounds(self.count(expression, binding, False), self.count(expression, binding, True))
        own, conditions = expression.variable, expression.conditions
        certain, possible = (
            {frozenset(match.items()) for match in self.inner_matches(conditions, binding, mode, [own])}
            for mode in (False, True)
        )
        sure, doubtful = ([dict(match)[own] for match in matches] for matches in (certain, possible - certain))
        return aggregated(expression.function, sure, doubtful, self.vocabulary.orders)

    def value_of(self, expression, binding):
        if not aggregates_in(expression):
            return super().value_of(expression, binding)
        bounds = self.bounds(expression, binding)
        return bounds and bounds.value

    def meets(self, condition, binding, possibly):
        if isinstance(condition, Comparison) and condition.aggregates:
            left, right = self.bounds(condition.left, binding), self.bounds(condition.right, binding)
            return holds(left, condition.sign, right, possibly, self.vocabulary.orders)
        asks_stated = isinstance(condition, Test) and isinstance(condition.allowed, IsUnknown)
        self.facts = self.stated if asks_stated else self.known[possibly]
        is_known = isinstance(condition, Kind) and all(binding[v] is not UNKNOWN for v in variables(condition))
        if is_known and possibly and self.is_of_kind(UNKNOWN, condition.kinds):
            return True
        return super().meets(condition, binding, possibly)
