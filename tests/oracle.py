"""A slow and obvious matcher, which says what the real one must answer.

It tries every fact for every link and every object for every other variable, one example at a
time. `possibly` lets an unknown match anything; without it, an unknown matches nothing.
"""

import operator
from itertools import product

from conceptlearn.core.conditions import (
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
    variables,
    variables_in,
)
from conceptlearn.core.example import objects_of
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Variable, leaves, magnitude, number, replaced

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": operator.mod}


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
                for binding in completions(chosen, start, equations(others), objects):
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
        """The matches of what stands inside a `not` or a count."""
        outer = {variable: value for variable, value in outer.items() if variable not in counted}
        local = [v for v in mentioned(conditions) if v not in outer and not is_enclosed(v, conditions)]
        for expansion in self.expansions(conditions):
            chosen = [*counted, *(v for v in mentioned(expansion) if v in local)]
            yield from self.matches(expansion, chosen, outer, self.objects, possibly)

    def meets(self, condition, binding, possibly):
        match condition:
            case Not(conditions):
                return not any(self.inner_matches(conditions, binding, not possibly))
            case Count("least", limit):
                return self.count(condition, binding, possibly) >= limit
            case Count("most", limit):
                return self.count(condition, binding, not possibly) <= limit
        if any(binding[variable] is UNKNOWN for variable in variables(condition)):
            return possibly
        match condition:
            case Kind(subject, kinds):
                return self.is_of_kind(replaced(subject, binding), kinds)
            case Test(subject, attribute, allowed):
                return self.passes(replaced(subject, binding), attribute, allowed, possibly)
            case Comparison(left, sign, right):
                return compares(value_of(left, binding), sign, value_of(right, binding))
        raise TypeError(condition)

    def count(self, condition, binding, possibly):
        found = self.inner_matches(condition.conditions, binding, possibly, [condition.variable])
        return len({match[condition.variable] for match in found})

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
                return compares(low, "<=", value) and compares(value, "<=", high)
            case Compared("!=", bound):
                return not self.is_below(value, bound)
            case Compared(sign, bound):
                return compares(value, sign, bound)
        raise TypeError(allowed)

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
    """Whether one `not` or count among the conditions holds all the variable's occurrences."""
    users = [condition for condition in conditions if variable in variables(condition)]
    if len(users) != 1:
        return False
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


def completions(chosen, binding, equations, objects):
    """The binding with a value for each chosen variable: from an equation, or else any of the objects."""
    missing = [variable for variable in chosen if variable not in binding]
    if not missing:
        yield binding
        return
    for variable, other in equations:
        if variable in missing and all(v in binding for v in variables_in(other)):
            value = value_of(other, binding)
            values = [] if value is None else [value]
            break
    else:
        equated = {variable for variable, _ in equations}
        variable, values = min(missing, key=lambda v: v in equated), objects
    for value in values:
        yield from completions(chosen, {**binding, variable: value}, equations, objects)


def value_of(expression, binding):
    """The expression worked out, or `None` for arithmetic that has no result."""
    if any(binding[variable] is UNKNOWN for variable in variables_in(expression)):
        return UNKNOWN
    if not isinstance(expression, Arithmetic):
        return replaced(expression, binding)
    left, right = value_of(expression.left, binding), value_of(expression.right, binding)
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        return None
    if expression.sign in "/%" and right == 0:
        return None
    return number(ARITHMETIC[expression.sign](left, right))


def compares(left, sign, right):
    if left is None or right is None:
        return False
    if sign in ("=", "!="):
        return (left == right) == (sign == "=")
    left, right = magnitude(left), magnitude(right)
    if left is None or right is None or left.is_date != right.is_date:
        return False
    return ORDERS[sign](left.amount, right.amount)
