"""The evidence against a condition that is not met: the example's own facts, in words.

Under a quantifier, the evidence is about one object: the first that breaks an `every`, or the closest to meeting a
`some`. So the work for a condition is a few matches of each of its parts, for all the rows at once.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import assert_never

import numpy as np

from conceptlearn.core import english
from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    aggregates_in,
    conjunctions_in,
    inner,
    predicates,
    spell_expression,
    substituted,
    substituted_in,
    variables,
    variables_in,
    with_aggregates,
)
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.quantifiers import All, Every, Extreme, as_all, as_every, as_extreme
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, UNKNOWN, Binding, Term, Variable, replaced, spell
from conceptlearn.matching.arrays import Ints, distinct_rows
from conceptlearn.matching.attempts import best_attempts, record_of
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.matches import asked, first_few, members, open_variables, ordered_matches, witness
from conceptlearn.matching.planner import aggregator, meets
from conceptlearn.matching.reasons import FIRST_FEW, MAX_LISTED, described, shortened, stated
from conceptlearn.matching.sentences import DEMANDS, Things, falsehood, has, in_spite_of, name_of, reworded
from conceptlearn.matching.steps import nodes_of
from conceptlearn.matching.support import (
    by_row,
    example,
    figures,
    filled_in,
    how_many,
    is_quantified,
    support,
    support_of_all,
)

MAX_CANDIDATES = 256
"""The objects among which the closest to meeting a `some` is looked for."""

MAX_RULES_OPENED = 8
"""A reason looks into the rules for a kind only if so few of them define it and all that it rests on."""

_SHORTFALLS = {"least": "fewer than", "most": "more than", "exactly": "not exactly"}


def evidence(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """For each row, the facts that stand against the condition; empty where there is nothing to add."""
    if not len(table):
        return []
    table = asked(table, [condition])
    bindings = table.spelled(index)
    absent = [next((v for v in table.columns if v not in binding), None) for binding in bindings]
    return [
        f"nothing plays {nobody}" if nobody and not isinstance(condition, OneOf) else said
        for nobody, said in zip(absent, _said(index, table, condition, bindings), strict=True)
    ]


def _said(index: Index, table: Bindings, condition: Condition, bindings: list[dict[Variable, Term]]) -> Iterable[str]:
    match condition:
        case Link() | Comparison() | Not() | Count() if is_quantified(condition):
            return _quantified(index, table, condition)
        case Link() | Comparison():
            undecided = meets(index, table, [condition], possibly=True)
            values = [""] * len(table)
            if isinstance(condition, Link):
                filled_in(values, table, np.flatnonzero(undecided), lambda it: _unknown_values(index, it, condition))
            return (
                value or _unknowns(binding, condition) if is_undecided else _denied(condition, binding)
                for binding, is_undecided, value in zip(bindings, undecided.tolist(), values, strict=True)
            )
        case Kind() | Test() if _is_left_to_rules(index, condition):
            is_open = meets(index, table, [condition], possibly=True).tolist()
            return (
                why if is_undecided else f"nothing shows {_spelled(condition, binding)}{why and f', since {why}'}"
                for binding, is_undecided, why in zip(
                    bindings, is_open, _by_rules(index, table, condition), strict=True
                )
            )
        case Kind(subject) | Test(subject) if subject == IT or not variables(condition) or subject in table.columns:
            found = zip(bindings, stated(index, table, condition), strict=True)
            return (described(replaced(subject, binding), condition, terms) for binding, terms in found)
        case Not(conditions):
            return _counterexamples(index, table, conditions)
        case OneOf(options):
            shown = options[:FIRST_FEW] if len(options) > MAX_LISTED else options
            told = [_against_option(index, table, option) for option in shown]
            return ("; ".join(dict.fromkeys(filter(None, said))) for said in zip(*told, [""] * len(table), strict=True))
        case Kind() | Test() | Count():
            return [""] * len(table)
        case _:
            assert_never(condition)


def _against_option(index: Index, table: Bindings, option: tuple[Condition, ...]) -> list[str]:
    if len(option) == 1:
        return evidence(index, table, option[0])
    return _quantified(index, table, OneOf((option,))) if any(map(is_quantified, option)) else [""] * len(table)


def _counterexamples(index: Index, table: Bindings, conditions: tuple[Condition, ...]) -> list[str]:
    """For each row, the facts that do meet the conditions of a `not`."""
    found = witness(index, table, conditions)
    bindings, parts = found.spelled(index), []
    for condition in conditions:
        shown = support(index, found, condition) if is_quantified(condition) else [""] * len(found)
        parts.append([said or _spelled(condition, binding) for said, binding in zip(shown, bindings, strict=True)])
    return by_row(len(table), found.goals, (", ".join(said[1:]) for said in zip(bindings, *parts, strict=True)))


def _quantified(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """What breaks the condition or, where it is undecided, the unknown that it turns on."""
    told = [""] * len(table)
    is_filled = np.all([np.ones(len(table), bool), *(nodes != index.nobody for nodes in table.columns.values())], 0)
    try:
        is_open = meets(index, table, [condition], True) if index.has_unknowns else np.zeros(len(table), bool)
        filled_in(told, table, np.flatnonzero(is_filled & ~is_open), lambda part: _broken(index, part, condition))
        filled_in(told, table, np.flatnonzero(is_filled & is_open), lambda part: _in_doubt(index, part, condition))
    except InputError:
        pass  # The parts are asked about apart, and one may lack the guard that keeps the prover from an error.
    return told


def _broken(index: Index, table: Bindings, condition: Condition) -> list[str]:
    table = asked(table, [condition])
    match condition:
        case Link():
            return _out_of_reach(index, table, condition)
        case Comparison() if all_ := as_all(condition):
            pairs = _telling_pairs(index, table, all_, condition.aggregates[0])
            filled_in(pairs, table, np.flatnonzero([not it for it in pairs]), lambda it: figures(index, it, condition))
            return pairs
        case Comparison():
            return _compared(index, table, condition)
        case Not(conditions):
            return _counterexamples(index, table, conditions)
        case OneOf((option,)):
            return _against_all(index, table, option)
        case Count() if extreme := as_extreme(condition):
            return _outdone(index, table, extreme, condition)
        case Count() if every := as_every(condition):
            return _offenders(index, table, every, condition)
        case Count("most", 0):
            return example(index, table, condition)
        case Count("least", 1, variable, conditions):
            return _none(index, table, variable, conditions)
        case Count(side, limit):
            return [f"{said}, {_SHORTFALLS[side]} {limit}" for said in how_many(index, table, condition)]
        case Kind() | Test() | OneOf():
            return evidence(index, table, condition)
        case _:
            assert_never(condition)


def _out_of_reach(index: Index, table: Bindings, chain: Link) -> list[str]:
    """Where the chain does lead from its first end."""
    first, bindings, end = chain.args[0], table.spelled(index), Variable("#end")
    if not {IT, *table.columns}.issuperset(variables_in(first)):
        return [f"there is no {substituted(chain, binding)}" for binding in bindings]
    name, told = spell_name(chain.repeated or ""), []
    for binding, ends in zip(bindings, members(index, table, end, [Link(chain.name, (first, end))]), strict=True):
        start = name_of(replaced(first, binding))
        told.append(
            f"{name} leads from {start} only to {ends}" if ends.number else f"{name} leads nowhere from {start}"
        )
    return told


def _compared(index: Index, table: Bindings, comparison: Comparison) -> list[str]:
    """The figures, and what is wrong with them where that takes arithmetic or a bound to see."""
    told, left, right = figures(index, table, comparison), comparison.left, comparison.right
    sign: str = comparison.sign
    if (isinstance(left, Aggregate) and isinstance(right, Aggregate)) or open_variables([comparison], table.columns):
        return told
    if isinstance(right, Aggregate):
        left, sign, right = right, MIRRORED.get(sign, sign), left
    bindings = table.spelled(index)
    if isinstance(left, Aggregate) and not aggregates_in(right):
        must = "and there must be" if left.function == "count" else "and must be"
        bounds = (spell_expression(substituted_in(right, binding)) for binding in bindings)
        return [f"{said}, {must} {DEMANDS[sign]}{bound}" for said, bound in zip(told, bounds, strict=True)]
    names = {aggregate: Variable(f"#{at}") for at, aggregate in enumerate(comparison.aggregates)}
    results = table.plus({name: aggregator(index).values(table, aggregate) for aggregate, name in names.items()})
    first, second = (with_aggregates(side, names.__getitem__) for side in (comparison.left, comparison.right))
    plain = Comparison(first, comparison.sign, second)
    return [
        f"{said}, so {falsehood(_filled(plain, binding))}"
        if all(binding.get(name, UNKNOWN) is not UNKNOWN for name in names.values())
        else said
        for said, binding in zip(told, results.spelled(index), strict=True)
    ]


def _owner(values: Aggregate) -> Variable:
    """The variable for the objects whose values a quantifier's aggregate takes in."""
    return variables(values.conditions[-1])[0]


def _telling_pairs(index: Index, table: Bindings, all_: All, values: Aggregate) -> list[str]:
    """Two objects that differ where all should be the same, or that agree where all should differ."""
    owner, value = _owner(values), values.variable
    found = ordered_matches(index, table, values.conditions, [owner, value])
    firsts, groups = distinct_rows([found.goals, found[value]])
    if all_.are_same:
        pairs = first_few(found.take(np.sort(firsts)), 2)
    else:
        repeats = np.flatnonzero(firsts[groups] != np.arange(len(found)))
        repeats = repeats[distinct_rows([found.goals[repeats]])[0]]
        pairs = found.take(np.c_[firsts[groups[repeats]], repeats].ravel())
    told, bindings = [""] * len(table), pairs.spelled(index)
    for at in np.flatnonzero(pairs.goals[:-1] == pairs.goals[1:]).tolist():
        (one, its), (other, theirs) = ((binding[owner], binding[value]) for binding in bindings[at : at + 2])
        told[pairs.goals[at]] = (
            f"{has(one, all_.attribute, its)} but {spell(other)} has {spell(theirs)}"
            if all_.are_same
            else f"{spell(one)} and {spell(other)} both have {spell_name(all_.attribute)} {spell(its)}"
        )
    return told


def _outdone(index: Index, table: Bindings, extreme: Extreme, count: Count) -> list[str]:
    """The subject's value, and an object that has a greater one, or a lesser."""
    record = record_of(count)
    own = witness(index, table, count.conditions[:1])
    rival = Variable("#rival")
    rivals = [substituted(condition, {record.variable: rival}) for condition in record.conditions]
    best = aggregator(index).values(own, record)
    # Where an unknown leaves the record in doubt, any value that beats the subject's will do.
    is_record = (best != index.unknown) & (best != index.nobody)
    beats = Comparison(rival, ">" if extreme.is_greatest else "<", count.variable)
    subjects = [replaced(extreme.subject, binding) for binding in table.spelled(index)]
    told = [f"{name_of(subject)} has no {spell_name(extreme.attribute)}" for subject in subjects]
    for rows in own.plus({rival: best}).where(is_record), own.where(~is_record):
        found = witness(index, rows, [*rivals, beats])
        for row, binding in zip(rows.goals[found.goals].tolist(), found.spelled(index), strict=True):
            mine = has(subjects[row], extreme.attribute, binding[count.variable])
            told[row] = f"{mine} but {spell(binding[_owner(record)])} has {spell(binding[rival])}"
    return told


def _offenders(index: Index, table: Bindings, every: Every, count: Count) -> list[str]:
    """The first object that breaks an `every`, how it does, and how many more do."""
    things = Things(every.variable, every.restriction, table.columns, index.vocabulary)
    found = ordered_matches(index, table, count.conditions, [every.variable])
    first, numbers = first_few(found), np.bincount(found.goals).tolist()
    whole = witness(index, first, count.conditions)
    whys = by_row(len(first), whole.goals, _against_all(index, whole, every.body))
    told = []
    for row, term, why in zip(first.goals.tolist(), index.terms(first[every.variable]), whys, strict=True):
        said = reworded(why, term, things.the(term)) or f"{things.the(term)} breaks it{why and f': {why}'}"
        more = numbers[row] - 1
        told.append(f"{said}; {more:,} more {'breaks' if more == 1 else 'break'} it" if more else said)
    return by_row(len(table), first.goals, told)


def _against_all(index: Index, table: Bindings, conditions: Sequence[Condition]) -> list[str]:
    """For rows that cannot meet the conjunction: its first broken condition, or else what it looks for in vain."""
    table = asked(table, conditions)
    free = open_variables(conditions, table.columns)
    searching = [condition for condition in conditions if not set(free).isdisjoint(variables(condition))]
    closed = [condition for condition in conditions if condition not in searching]
    told, left = _first_unmet(index, table, closed, possibly=True, tell=_against_part)
    if searching:
        linked = (v for v in free if any(_leads_to(v, condition, table) for condition in searching))
        variable = next(linked, free[0])
        filled_in(told, table, left, lambda part: _none(index, part, variable, searching, is_counted=False))
    return told


def _against_part(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """The evidence against a part of a quantifier, which has to name that part, since it is not quoted alone."""
    if isinstance(condition, Kind) and len(condition.kinds) <= MAX_LISTED:
        names = [english.words(kind) for kind in sorted(condition.kinds)]
        # What rules define is as often an adjective as a noun, so it gets no article.
        is_defined = _is_left_to_rules(index, condition)
        denial = (
            f"does not count as {' or '.join(names)}" if is_defined else f"is not {' or '.join(map(english.a, names))}"
        )
        return [
            f"{name_of(replaced(condition.subject, binding))} {denial}{why and f', since {why}'}"
            for binding, why in zip(table.spelled(index), _by_rules(index, table, condition), strict=True)
        ]
    return evidence(index, table, condition)


def _by_rules(index: Index, table: Bindings, condition: Kind | Test) -> list[str]:
    """For rows whose subject is not certainly of a kind, what keeps it from each rule for that kind.

    A concept that was learned earlier is such a rule.
    """
    definitions = _definitions(index, condition) if isinstance(condition, Kind) else []
    if not definitions or open_variables([condition], table.columns) or index.asks(condition):
        return [""] * len(table)
    told: list[list[str]] = [[] for _ in range(len(table))]
    subjects, is_open = nodes_of(index, table, condition.subject), meets(index, table, [condition], possibly=True)
    for head, body in definitions:
        start = Bindings.start(table.scenes, {head: subjects})
        whys = _quantified(index, start, OneOf((body,)))
        for row in np.flatnonzero(meets(index, start, body, possibly=True) == is_open).tolist():
            told[row].append(whys[row])
    return [", and ".join(list(dict.fromkeys(filter(None, whys)))[:FIRST_FEW]) for whys in told]


def _definitions(index: Index, kind: Kind) -> list[tuple[Variable, tuple[Condition, ...]]]:
    """The head and body of each rule for the kind. There are none to tell if they are many, or lead back to it."""
    rules = index.background.rules
    own = [rule for rule in rules if rule.name in kind.kinds and len(rule.head) == 1]
    reached = list(own)
    for rule in reached:
        used = set(predicates(rule.body))
        if len(reached) > MAX_RULES_OPENED or not used.isdisjoint(kind.kinds):
            return []
        reached += [other for other in rules if other.name in used and other not in reached]
    return [(head, rule.body) for rule in own if isinstance(head := rule.head[0], Variable) and head != IT]


def _first_unmet(
    index: Index,
    table: Bindings,
    conditions: Sequence[Condition],
    possibly: bool,
    tell: Callable[[Index, Bindings, Condition], list[str]],
) -> tuple[list[str], Ints]:
    """What `tell` says of the first condition that each row does not meet, and the rows that meet them all."""
    told, left = [""] * len(table), np.arange(len(table))
    for condition in conditions:
        met = meets(index, table.take(left), [condition], possibly)
        filled_in(told, table, left[~met], lambda part, condition=condition: tell(index, part, condition))  # type: ignore[misc]
        left = left[met]
    return told, left


def _leads_to(variable: Variable, condition: Condition, table: Bindings) -> bool:
    """Whether it is a link or an equation that gives the variable its values from what a row has already."""
    if isinstance(condition, Comparison):
        return (
            condition.sign == "="
            and open_variables([condition], table.columns) == [variable]
            and variable in (condition.left, condition.right)
        )
    return isinstance(condition, Link) and set(variables(condition)) - {IT, *table.columns} == {variable}


def _none(
    index: Index, table: Bindings, variable: Variable, conditions: Sequence[Condition], is_counted: bool = True
) -> list[str]:
    """That nothing can stand for the variable and, unless that says it all, what the closest candidate lacks."""
    table = asked(table, conditions, [variable])
    bindings, things = table.spelled(index), Things(variable, conditions, table.columns, index.vocabulary)
    is_mentioned = any(variable in variables(c) for c in conditions if not isinstance(c, OneOf))
    if things.is_plain or not is_mentioned:
        return [things.there_is_none(binding) for binding in bindings]
    basic = [c for c in conditions if (isinstance(c, Kind) and c.subject == variable) or _leads_to(variable, c, table)]
    candidates = Things(variable, basic, table.columns, index.vocabulary)
    told = [(candidates if basic else things).there_is_none(binding) for binding in bindings]
    closest = _closest(index, table, variable, conditions, basic)
    whys = _against_all(index, closest, conditions) if len(closest) else []
    facts = [""] * len(closest) if is_counted else support_of_all(index, closest, basic)
    for row, term, known, why in zip(closest.goals.tolist(), index.terms(closest[variable]), facts, whys, strict=True):
        if known and why:
            told[row] = in_spite_of(known, why)
        else:
            near = reworded(why, term, f"the closest, {spell(term)},")
            near = near or f"the closest is {spell(term)}{':' if ', but ' in why else ', but'} {why}"
            told[row] = things.there_is_none(bindings[row]) + (f"; {near}" if why else "")
    return told


def _closest(
    index: Index, table: Bindings, variable: Variable, conditions: Sequence[Condition], basic: Sequence[Condition]
) -> Bindings:
    """The rows in which something meets the `basic` conditions, with the one that breaks the fewest of the others."""
    not_example = Comparison(variable, "!=", IT)
    description = Description(tuple(table.columns), (*conditions, not_example), False, frozenset({variable}))
    barred = len(conditions) + 1
    faults = np.array([*(barred if condition in basic else 1 for condition in conditions), barred], float)
    attempts, _ = best_attempts(index, description, faults, table, np.full(len(table), float(barred)), MAX_CANDIDATES)
    found = attempts.table.only([*table.columns, variable])
    found = found.where(found[variable] != index.nobody)
    # The search tries only so many objects, so where it found none the matcher has the last word.
    missed = table.where(~np.isin(table.goals, found.goals))
    any_one = witness(index, missed, basic) if basic else found.take(slice(0))
    any_one = Bindings(missed.goals[any_one.goals], table.goal_scenes, any_one.columns)
    return Bindings.stacked([found, any_one])


def _in_doubt(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """For rows in which the condition is undecided, an unknown that it turns on."""
    table = asked(table, [condition])
    if isinstance(condition, Link):
        return _unknown_links(index, table, condition)
    if isinstance(condition, Kind | Test) or not inner(condition):
        return evidence(index, table, condition)
    told = [""] * len(table)
    for variable, conditions in _braces(condition):
        rows = np.flatnonzero([not said for said in told])
        filled_in(told, table, rows, partial(_doubtful_match, index, variable, conditions))
    return told


def _braces(condition: Condition) -> list[tuple[Variable | None, tuple[Condition, ...]]]:
    """Each conjunction directly inside the condition, with the variable that belongs to it."""
    if isinstance(condition, Comparison):
        return [(aggregate.variable, aggregate.conditions) for aggregate in condition.aggregates]
    variable = condition.variable if isinstance(condition, Count) else None
    return [(variable, conditions) for conditions in conjunctions_in(condition)]


def _doubtful_match(
    index: Index, variable: Variable | None, conditions: tuple[Condition, ...], table: Bindings
) -> list[str]:
    """What is undecided in the first match of the braces that is possible and not certain."""
    found = asked(table, conditions)
    if variable:
        links = (c for c in conditions if isinstance(c, Link) and variable in c.args[1:])
        own = dict.fromkeys([variable, *open_variables(list(links), found.columns)])
        found = ordered_matches(index, table, conditions, list(own), possibly=True)
    first = first_few(found.where(~meets(index, found, conditions, possibly=False)))
    whole = witness(index, first, conditions, possibly=True)
    # A link that gave a variable an unknown is the cause of the doubt in every test of that variable.
    links_first = sorted(conditions, key=lambda condition: not isinstance(condition, Link))
    told, _ = _first_unmet(index, whole, links_first, possibly=False, tell=_in_doubt)
    return by_row(len(table), first.goals[whole.goals], told)


def _unknown_links(index: Index, table: Bindings, link: Link) -> list[str]:
    pairs = zip(_unknown_values(index, table, link), table.spelled(index), strict=True)
    return [said or f"it is unknown whether {substituted(link, binding)}" for said, binding in pairs]


def _unknown_values(index: Index, table: Bindings, link: Link) -> list[str]:
    """For each row, that the link is an attribute whose value is stated as unknown; empty where it is not."""
    bindings, told = table.spelled(index), [""] * len(table)
    is_value = len(link.args) == 2 and link.name in index.vocabulary.attributes and not index.asks(link)
    if is_value and {IT, *table.columns}.issuperset(variables_in(link.args[0])):
        test = Test(link.args[0], link.name, IsUnknown())
        for row, terms in enumerate(stated(index, table, test)):
            if UNKNOWN in terms:
                told[row] = described(replaced(test.subject, bindings[row]), test, [UNKNOWN])
    return told


def _is_left_to_rules(index: Index, condition: Kind | Test) -> bool:
    """Whether the subject's listed kinds or values would not tell the whole story."""
    kinds = condition.kinds if isinstance(condition, Kind) else ()
    return index.asks(condition) or any(index.is_derived(kind, 1) for kind in kinds)


def _spelled(condition: Condition, binding: Binding) -> str:
    return str(shortened(substituted(condition, binding)))


def _unknowns(binding: Binding, condition: Condition) -> str:
    unknown = [f"{variable} is unknown" for variable in variables(condition) if binding.get(variable) is UNKNOWN]
    return "; ".join(unknown)


def _denied(condition: Link | Comparison, binding: Binding) -> str:
    if isinstance(condition, Link):
        return f"there is no {substituted(condition, binding)}"
    filled = _filled(condition, binding)
    if filled.is_identity:
        known = [variable for variable in variables(condition) if variable in binding]
        if len(variables(condition)) == len(known) == 1:
            return f"{known[0]} is {spell(binding[known[0]])}"
        if filled.left == filled.right:
            return f"both are {spell_expression(filled.left)}"
    return falsehood(filled)


def _filled(comparison: Comparison, binding: Binding) -> Comparison:
    left, right = substituted_in(comparison.left, binding), substituted_in(comparison.right, binding)
    return Comparison(left, comparison.sign, right)
