"""The facts by which a condition is met, in words: a witness, the figure of an aggregate, the path of a chain."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import assert_never

import numpy as np

from conceptlearn.core import english
from conceptlearn.core.aggregation import Bounds
from conceptlearn.core.conditions import (
    Aggregate,
    Among,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    atoms,
    inner,
    variables,
)
from conceptlearn.core.quantifiers import as_all, as_every, as_extreme
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import replaced, spell
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.matches import asked, first_few, members, ordered_matches, paths, witness
from conceptlearn.matching.planner import aggregator, meets
from conceptlearn.matching.reasons import described, spell_bounds, stated
from conceptlearn.matching.sentences import Things, ending_in, fact, name_of, path, reworded

MAX_FACTS_TOLD = 3


def is_quantified(condition: Condition) -> bool:
    """Whether it holds a count, an aggregate or a chain, which turn on objects that no variable of a verdict names."""
    if isinstance(condition, Link):
        return condition.repeated is not None
    if isinstance(condition, Comparison):
        return bool(condition.aggregates)
    return isinstance(condition, Count) or any(map(is_quantified, inner(condition)))


def by_row(size: int, rows: Ints, texts: Iterable[str]) -> list[str]:
    """A text for each row of a table, from those of some rows. The rest are empty."""
    found = [""] * size
    for row, text in zip(rows.tolist(), texts, strict=True):
        found[row] = text
    return found


def filled_in(told: list[str], table: Bindings, rows: Ints, tell: Callable[[Bindings], Sequence[str]]) -> None:
    """Put in the texts of these rows."""
    for row, text in zip(rows.tolist(), tell(table.take(rows)) if len(rows) else (), strict=True):
        told[row] = text


def support(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """For rows that certainly meet the condition, what shows it; empty where the condition says it all."""
    if not len(table):
        return []
    table = asked(table, [condition])
    match condition:
        case Link():
            return _linked(index, table, condition)
        case Test(subject, _, allowed) if not isinstance(allowed, Among) and not index.asks(condition):
            found = zip(table.spelled(index), stated(index, table, condition), strict=True)
            return [described(replaced(subject, binding), condition, terms) for binding, terms in found]
        case Comparison() if condition.aggregates:
            return _all_alike(index, table, condition) or figures(index, table, condition)
        case Count():
            return _counted(index, table, condition)
        case OneOf(options):
            told, left = [""] * len(table), np.ones(len(table), bool)
            for option in options:
                rows = np.flatnonzero(left & meets(index, table, option, possibly=False))
                filled_in(told, table, rows, partial(support_of_all, index, conditions=option))
                left[rows] = False
            return told
        case Kind() | Test() | Comparison() | Not():
            return [""] * len(table)
        case _:
            assert_never(condition)


def support_of_all(index: Index, table: Bindings, conditions: Sequence[Condition]) -> list[str]:
    """The same for a conjunction, by one of its matches."""
    found = witness(index, table, conditions)
    facts = zip([""] * len(found), *(support(index, found, condition) for condition in conditions), strict=True)
    return by_row(len(table), found.goals, map(_joined, facts))


def _joined(facts: Iterable[str]) -> str:
    return english.listed(list(dict.fromkeys(filter(None, facts)))[:MAX_FACTS_TOLD])


def _linked(index: Index, table: Bindings, link: Link) -> list[str]:
    name = link.repeated
    routes = paths(index, table, name, *link.args) if name else [[]] * len(table)
    filled = (Link(link.name, tuple(replaced(arg, binding) for arg in link.args)) for binding in table.spelled(index))
    return [
        path(name, stops) if name and stops else fact(one, index.vocabulary)
        for one, stops in zip(filled, routes, strict=True)
    ]


def _counted(index: Index, table: Bindings, count: Count) -> list[str]:
    if extreme := as_extreme(count):
        found = witness(index, table, count.conditions)
        best = f"has the {'greatest' if extreme.is_greatest else 'least'} {spell_name(extreme.attribute)}"
        told = (
            f"{name_of(replaced(extreme.subject, binding))} {best}, {spell(binding[count.variable])}"
            for binding in found.spelled(index)
        )
        return by_row(len(table), found.goals, told)
    if every := as_every(count):
        things = Things(every.variable, every.restriction, table.columns, index.vocabulary)
        subjects = members(index, table, every.variable, every.restriction)
        return [
            f"`every` holds for {things.so_many(Bounds.of(its.number), binding)} ({its})" if its.number else ""
            for binding, its in zip(table.spelled(index), subjects, strict=True)
        ]
    if (count.side, count.limit) == ("least", 1):
        return example(index, table, count)
    if (count.side, count.limit) == ("most", 0):
        return [""] * len(table)
    return how_many(index, table, count)


def example(index: Index, table: Bindings, count: Count) -> list[str]:
    """For each row, the first thing that the count takes in, and what makes it one."""
    things = Things(count.variable, count.conditions, table.columns, index.vocabulary)
    first = first_few(ordered_matches(index, table, count.conditions, [count.variable]))
    told = []
    for binding, facts in zip(first.spelled(index), support_of_all(index, first, count.conditions), strict=True):
        term = binding[count.variable]
        said = reworded(facts, term, things.the(term)) or ending_in(facts, term, things.the(term))
        told.append(said or facts or things.is_one(term, binding))
    return by_row(len(table), first.goals, told)


def how_many(index: Index, table: Bindings, braces: Count | Aggregate) -> list[str]:
    """For each row, a sentence with the number of the things that are counted, and the first few of them."""
    things = Things(braces.variable, braces.conditions, table.columns, index.vocabulary)
    found = members(index, table, braces.variable, braces.conditions)
    numbers: Sequence[Bounds | None] = [Bounds(its.number, its.number) for its in found]
    if index.has_unknowns:
        numbers = aggregator(index).bounds(table, Aggregate("count", braces.variable, braces.conditions))
    return [
        things.there_are(number, binding, f" ({its})" if its.first and number == Bounds.of(its.number) else "")
        for number, binding, its in zip(numbers, table.spelled(index), found, strict=True)
    ]


def _all_alike(index: Index, table: Bindings, comparison: Comparison) -> list[str] | None:
    """The one value that all have, or their different values."""
    if not (all_ := as_all(comparison)):
        return None
    values = comparison.aggregates[0]
    found = members(index, table, values.variable, values.conditions)
    if all_.are_same:
        return [f"all have {spell_name(all_.attribute)} {spell(its.first[0])}" if its.first else "" for its in found]
    return how_many(index, table, values)


def figures(index: Index, table: Bindings, comparison: Comparison) -> list[str]:
    """For each row, what the comparison's aggregates come to."""
    aggregates = list(dict.fromkeys(comparison.aggregates))
    things = [Things(one.variable, one.conditions, table.columns, index.vocabulary) for one in aggregates]
    if len(aggregates) == 1 and aggregates[0].function == "count":
        return how_many(index, table, aggregates[0])
    are_alike = len({(one.function, its.attribute) for one, its in zip(aggregates, things, strict=True)}) < len(things)
    names = [_name(index, one, its, are_alike) for one, its in zip(aggregates, things, strict=True)]
    results = zip(*(aggregator(index).bounds(table, one) for one in aggregates), strict=True)
    told = []
    for binding, found in zip(table.spelled(index), results, strict=True):
        clauses: list[str] = []
        goes_on = False
        for one, its, name, bounds in zip(aggregates, things, names, found, strict=True):
            if one.function != "count":
                clauses.append(f"{name} is {spell_bounds(bounds)}" if bounds else f"{name} is undefined")
            elif goes_on and not its.has_link:
                clauses.append(its.so_many(bounds, binding))
            else:
                clauses.append(its.there_are(bounds, binding))
            goes_on = one.function == "count" and not its.has_link
        told.append(english.listed(clauses))
    return told


def _name(index: Index, aggregate: Aggregate, things: Things, has_twin: bool) -> str:
    """A phrase such as "the sum of price" or, to tell it from a twin, "the sum of price over the tools"."""
    sources = [c for c in atoms(aggregate.conditions) if isinstance(c, Link) and c.args[1:] == (aggregate.variable,)]
    what = spell_name(sources[0].name) if sources else str(aggregate.variable)
    name = f"the {aggregate.function}{' of' if aggregate.function in ('sum', 'mean') else ''} {what}"
    if not has_twin:
        return name
    others = [condition for condition in aggregate.conditions if condition not in sources[:1]]
    if sources and (owners := [v for v in variables(sources[0]) if v != aggregate.variable]):
        owner = Things(owners[0], others, (), index.vocabulary)
        if owner.kind and len(others) == 1:
            return f"{name} over the {owner.plural}"
    return f"`{aggregate}`"
