"""A slow and obvious matcher, which says what the real one must answer.

It tries every fact for every link and every object for every other variable, one example at a
time. `possibly` lets an unknown match anything; without it, an unknown matches nothing.

Aggregates and chains are worked out only for examples without unknowns. `fillings` gives those that an example with
unknowns could turn out to be.
"""

import operator
from dataclasses import replace
from datetime import date, timedelta
from fractions import Fraction
from itertools import product

from conceptlearn.core.conditions import (
    Aggregate,
    Among,
    Arithmetic,
    Between,
    Compared,
    Comparison,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    has_value,
    inner,
    outside_aggregates,
    variables,
    variables_in,
)
from conceptlearn.core.example import objects_of
from conceptlearn.core.quoting import CHAIN_MARK
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Variable, leaves, magnitude, number, replaced

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": operator.mod}
ARITHMETIC["abs"] = lambda left, right: abs(left - right)


def verdict(blocks, example):
    if any(holds(block.whole, example, possibly=False) for block in blocks):
        return "yes"
    return (
        "maybe"
        if any(holds(part, example, True) for block in blocks for part in (block.required, block.whole))
        else "no"
    )


def holds(description, example, possibly):
    start = unify(description.head, example.args, {IT: IT}, possibly=False)
    if start is None:
        return False
    situation = Situation(example)
    objects = situation.scene_objects if description.of_scene else situation.objects
    for conditions in situation.expansions(description.conditions):
        chosen = [v for v in mentioned(conditions) if v in description.variables and v not in start]
        for binding in situation.matches(conditions, chosen, start, objects, possibly, situation.scene_objects):
            if not description.of_scene or (
                situation.are_distinct(binding) and situation.are_tied(conditions, chosen, binding)
            ):
                return True
    return False


def fillings(example, choices):
    """The example with each unknown of its scene replaced, in every way. `choices` gives the terms for a link."""
    options = [
        [Fact(link, filled) for filled in product(*(choices(link) if arg is UNKNOWN else [arg] for arg in args))]
        for link, args in example.facts
    ]
    return (replace(example, facts=tuple(dict.fromkeys(facts))) for facts in product(*options))


class Situation:
    """The world and one scene."""

    def __init__(self, example):
        self.vocabulary = example.background.vocabulary
        self.facts = closed(example.background.world + example.facts, self.vocabulary)
        in_args = {leaf for arg in example.args for leaf in leaves(arg) if isinstance(leaf, str)}
        self.scene_objects = in_args | self.objects_in(example.facts)
        self.objects = self.scene_objects | self.objects_in(example.background.world)

    def objects_in(self, facts):
        return {name for fact in facts for name in objects_of(fact, self.vocabulary.attributes)}

    def rows(self, link):
        if link.endswith(CHAIN_MARK):
            pairs = {row for row in self.rows(link.removesuffix(CHAIN_MARK)) if len(row) == 2}
            while longer := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
                pairs |= longer
            return list(pairs)
        return [fact.args for fact in self.facts if fact.link == link]

    def expansions(self, conditions):
        """The conjunctions without `one of` that the conditions are the disjunction of."""
        for parts in product(*map(self.choices, conditions)):
            yield [condition for part in parts for condition in part]

    def choices(self, condition):
        match condition:
            case OneOf(options):
                return [expansion for option in options for expansion in self.expansions(option)]
            case Link(name, (subject, value)) if name in self.vocabulary.attributes:
                return [[condition if variables_in(value) else has_value(subject, name, value)]]
        return [[condition]]

    def matches(self, conditions, chosen, outer, objects, possibly, guesses=()):
        """Every way of giving the chosen variables values that meets the conditions."""
        links = [condition for condition in conditions if isinstance(condition, Link)]
        others = [condition for condition in conditions if not isinstance(condition, Link)]
        for linked in self.link_matches(links, outer, possibly):
            # A variable that its links left without a value met nothing but unknowns.
            # Such an unknown may also be the object of the scene that ties a match to it.
            vague = [variable for variable in mentioned(links) if variable not in linked]
            for values in product([UNKNOWN, *guesses], repeat=len(vague)):
                start = linked | dict(zip(vague, values, strict=True))
                for binding in self.completions(chosen, start, equations(others), objects):
                    if all(self.meets(condition, binding, possibly) for condition in others):
                        yield binding

    def link_matches(self, links, binding, possibly):
        if not links:
            yield binding
            return
        for row in self.rows(links[0].name):
            extended = unify(links[0].args, row, binding, possibly)
            if extended is not None:
                yield from self.link_matches(links[1:], extended, possibly)

    def inner_matches(self, conditions, outer, possibly, counted=()):
        """The matches of what stands inside a `not` or a count. No variable of its own is the example itself."""
        outer = {variable: value for variable, value in outer.items() if variable not in counted}
        local = [v for v in mentioned(conditions) if v not in outer and not is_enclosed(v, conditions)]
        for expansion in self.expansions(conditions):
            chosen = [*counted, *(v for v in mentioned(expansion) if v in local)]
            found = self.matches(expansion, chosen, outer, self.objects, possibly)
            yield from (match for match in found if all(match[variable] != IT for variable in chosen))

    def meets(self, condition, binding, possibly):
        match condition:
            case Not(conditions):
                return not any(self.inner_matches(conditions, binding, not possibly))
            case Count("least", limit):
                return self.count(condition, binding, possibly) >= limit
            case Count("most", limit):
                return self.count(condition, binding, not possibly) <= limit
            case Count("exactly"):
                return all(self.meets(replace(condition, side=it), binding, possibly) for it in ("least", "most"))
        if any(binding[variable] is UNKNOWN for variable in outside_aggregates(condition)):
            return possibly
        match condition:
            case Kind(subject, kinds):
                return self.is_of_kind(replaced(subject, binding), kinds)
            case Test(subject, attribute, allowed):
                return self.passes(replaced(subject, binding), attribute, allowed, possibly)
            case Comparison(left, sign, right):
                return self.compares(self.value_of(left, binding), sign, self.value_of(right, binding))
        raise TypeError(condition)

    def count(self, condition, binding, possibly):
        """Each match that has an unknown for the counted variable may have a value of its own."""
        values = self.values(condition, binding, possibly)
        return len(set(values) - {UNKNOWN}) + values.count(UNKNOWN)

    def values(self, braces, binding, possibly=False):
        """The value of a count's or an aggregate's variable in each distinct match."""
        found = self.inner_matches(braces.conditions, binding, possibly, [braces.variable])
        return [dict(match)[braces.variable] for match in {frozenset(match.items()) for match in found}]

    def aggregated(self, aggregate, binding):
        values = self.values(aggregate, binding)
        if aggregate.function == "count":
            return len(set(values))
        if aggregate.function in ("least", "greatest"):
            ordered = [value for value in values if self.compares(value, "<=", value)]
            sign = "<=" if aggregate.function == "least" else ">="
            return next((one for one in ordered if all(self.compares(one, sign, it) for it in ordered)), None)
        if not all(isinstance(value, int | float) for value in values):
            return None
        total = sum(Fraction(repr(value)) for value in values)
        if aggregate.function == "sum":
            return number(float(total))
        return number(float(total / len(values))) if values else None

    def is_below(self, term, kind):
        return term == kind or any(self.is_below(term, child) for child in self.vocabulary.children.get(kind, ()))

    def is_of_kind(self, subject, kinds):
        own_kinds = [fact.link for fact in self.facts if fact.args == (subject,)]
        if isinstance(subject, str) and subject not in self.objects:
            own_kinds.append(subject)
        return any(self.is_below(own, kind) for own in own_kinds for kind in kinds)

    def passes(self, subject, attribute, allowed, possibly):
        pairs = [row for row in self.rows(attribute) if len(row) == 2]
        if isinstance(allowed, IsUnknown):
            return (subject, UNKNOWN) in pairs
        return any(
            (possibly if owner is UNKNOWN else owner == subject)
            and (possibly if value is UNKNOWN else self.allows(allowed, value))
            for owner, value in pairs
        )

    def allows(self, allowed, value):
        match allowed:
            case Among(values):
                return any(self.is_below(value, kind) for kind in values)
            case Between(low, high):
                return self.compares(low, "<=", value) and self.compares(value, "<=", high)
            case Compared("!=", bound):
                return not self.is_below(value, bound)
            case Compared(sign, bound):
                return self.compares(value, sign, bound)
        raise TypeError(allowed)

    def completions(self, chosen, binding, equations, objects):
        """The binding with a value for each chosen variable: from an equation, or else any of the objects."""
        missing = [variable for variable in chosen if variable not in binding]
        if not missing:
            yield binding
            return
        for variable, other in equations:
            if variable in missing and not any(v in missing for v in variables_in(other)):
                value = self.value_of(other, binding)
                values = [] if value is None else [value]
                break
        else:
            equated = {variable for variable, _ in equations}
            variable, values = min(missing, key=lambda v: v in equated), objects
        for value in values:
            yield from self.completions(chosen, {**binding, variable: value}, equations, objects)

    def value_of(self, expression, binding):
        """The expression worked out, or `None` where it has no result."""
        if isinstance(expression, Aggregate):
            return self.aggregated(expression, binding)
        if not isinstance(expression, Arithmetic):
            is_unknown = any(binding[variable] is UNKNOWN for variable in variables_in(expression))
            return UNKNOWN if is_unknown else replaced(expression, binding)
        left, right = self.value_of(expression.left, binding), self.value_of(expression.right, binding)
        return UNKNOWN if UNKNOWN in (left, right) else calculated(left, expression.sign, right)

    def compares(self, left, sign, right):
        if left is None or right is None:
            return False
        if sign in ("=", "!="):
            return (left == right) == (sign == "=")
        for domain in self.vocabulary.attributes.values():
            if domain.is_ordered and left in domain.values and right in domain.values:
                return ORDERS[sign](domain.values.index(left), domain.values.index(right))
        left, right = magnitude(left), magnitude(right)
        if left is None or right is None or left.is_date != right.is_date:
            return False
        return ORDERS[sign](left.amount, right.amount)

    def are_distinct(self, binding):
        objects = [value for value in binding.values() if value in self.objects]
        return len(objects) == len(set(objects))

    def are_tied(self, conditions, chosen, binding):
        """Whether links lead from each chosen variable to the head, the example itself or the scene."""
        links = [set(variables(condition)) for condition in conditions if isinstance(condition, Link)]
        tied = {v for v, value in binding.items() if v not in chosen or value in self.scene_objects}
        # A value that an equation worked out is in no link, and belongs to no scene.
        tied |= {v for v in set(chosen).difference(*links) if binding[v] not in self.objects}
        for _ in links:
            tied = tied.union(*(link for link in links if link & tied))
        return tied >= set(chosen)


def closed(facts, vocabulary):
    """The facts, and those that symmetric and transitive links imply."""
    facts = set(facts)
    while True:
        pairs = [(link, *args) for link, args in facts if len(args) == 2]
        implied = {Fact(link, (b, a)) for link, a, b in pairs if link in vocabulary.symmetric}
        implied |= {
            Fact(link, (a, d))
            for link, a, b in pairs
            if link in vocabulary.transitive and b is not UNKNOWN
            for other, c, d in pairs
            if (other, c) == (link, b)
        }
        if implied <= facts:
            return facts
        facts |= implied


def mentioned(conditions):
    return list(dict.fromkeys(variable for condition in conditions for variable in variables(condition)))


def is_enclosed(variable, conditions):
    """Whether one `not` or count among the conditions holds all the variable's occurrences outside aggregates."""
    users = [condition for condition in conditions if variable in outside_aggregates(condition)]
    if len(users) != 1:
        return not users
    if isinstance(users[0], OneOf):
        return is_enclosed(variable, inner(users[0]))
    return isinstance(users[0], Not | Count)


def unify(patterns, terms, binding, possibly):
    """The binding, extended so that the patterns are the terms, or `None`."""
    if len(patterns) != len(terms):
        return None
    for pattern, term in zip(patterns, terms, strict=True):
        if term is UNKNOWN or binding.get(pattern) is UNKNOWN:
            binding = binding if possibly else None
        elif isinstance(pattern, Variable):
            binding = {**binding, pattern: term} if binding.get(pattern, term) == term else None
        elif isinstance(pattern, Compound) and isinstance(term, Compound) and pattern.functor == term.functor:
            binding = unify(pattern.args, term.args, binding, possibly)
        elif pattern != term:
            binding = None
        if binding is None:
            return None
    return binding


def equations(conditions):
    """Each variable that is one side of an `=`, with the other side."""
    return [
        (side, other)
        for condition in conditions
        if isinstance(condition, Comparison) and condition.sign == "="
        for side, other in [(condition.left, condition.right), (condition.right, condition.left)]
        if isinstance(side, Variable)
    ]


def calculated(left, sign, right):
    """Arithmetic on numbers, and on dates that have no time of day."""
    left, right = (date.fromisoformat(it) if isinstance(it, str) and magnitude(it) else it for it in (left, right))
    match left, sign, right:
        case date(), "-" | "abs", date():
            return ARITHMETIC[sign](left, right).days
        case (date() as day, "+" | "-", int(days)) | (int(days), "+", date() as day):
            return ARITHMETIC[sign](day, timedelta(days)).isoformat()
        case int() | float(), _, int() | float() if right or sign not in "/%":
            return number(ARITHMETIC[sign](left, right))
    return None
