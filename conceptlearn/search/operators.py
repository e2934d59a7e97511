"""The operators that generalize and specialize a block, under the names of Winston (1992, ch. 16).

Each returns a new block. Generalizing keeps a condition's mark, so it never makes a `must`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from conceptlearn.core.conditions import Among, Between, Compared, Condition, Kind, Link, Not, OneOf, Test, has_value
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.terms import UNKNOWN, Term, magnitude, sort_key
from conceptlearn.core.vocabulary import Vocabulary


def require_link(block: Block, condition: Condition) -> Block:
    """A link, kind or value becomes a `must`."""
    return add_link(drop_link(block, condition), condition, Mark.MUST)


def require_one_of(block: Block, conditions: Sequence[Condition]) -> Block:
    """What a negative with several differences teaches: at least one of them matters."""
    return require_link(block, OneOf(tuple((condition,) for condition in conditions)))


def forbid_link(block: Block, *conditions: Condition) -> Block:
    """A link, kind or value, or several together, becomes a `must not`."""
    return require_link(block, Not(conditions))


def add_link(block: Block, condition: Condition, mark: Mark = Mark.USUALLY) -> Block:
    """A new condition, perhaps on a new object."""
    return replace(block, lines=(*block.lines, Line(mark, condition)))


def drop_link(block: Block, condition: Condition) -> Block:
    """The condition goes."""
    return _exchanged(block, condition, [])


def climb_tree(block: Block, condition: Kind | Test, value: Term, vocabulary: Vocabulary) -> Block:
    """A kind or value becomes its nearest ancestor in common with `value`, if it has one."""
    return _exchanged(block, condition, _climbed(condition, value, vocabulary) or [condition])


def enlarge_set(block: Block, condition: Kind | Test, value: Term) -> Block:
    """The kind or value joins those allowed: "brick or wedge"."""
    return _exchanged(block, condition, [_allowing(condition, [*_allowed(condition), value])])


def close_interval(block: Block, condition: Test, value: Term) -> Block:
    """A number, date or interval becomes the smallest interval that holds `value` too."""
    return _exchanged(block, condition, _closed(condition, value) or [condition])


def generalize(block: Block, condition: Condition, values: Sequence[Term], vocabulary: Vocabulary) -> tuple[str, Block]:
    """Apply the operator that gives up least, for a positive that has these kinds or values instead."""
    name, wider = widened(condition, values, vocabulary, block.whole.conditions)
    return name, _exchanged(block, condition, wider)


def widened(
    condition: Condition, values: Sequence[Term], vocabulary: Vocabulary, beside: Iterable[Condition] = ()
) -> tuple[str, list[Condition]]:
    """The name of that operator, and the conditions that it leaves in this one's place.

    A value that answers to one of the conditions `beside` this one does not enlarge this one's set.
    """
    values = [value for value in values if value is not UNKNOWN]
    if not isinstance(condition, Kind | Test) or not values or not _allowed(condition):
        return "drop-link", []
    domain = vocabulary.attributes.get(condition.attribute) if isinstance(condition, Test) else None
    rivals = [
        c for c in beside if isinstance(c, Kind | Test) and c != condition and _question(c) == _question(condition)
    ]
    unclaimed = [value for value in values if not any(_climbed(rival, value, vocabulary) for rival in rivals)]
    attempts: dict[str, Iterable[Sequence[Kind | Test]]] = {
        "close-interval": [] if domain and domain.type == "values" else (_closed(condition, v) for v in values),
        "climb-tree": (_climbed(condition, value, vocabulary) for value in values),
        "enlarge-set": (_enlarged(condition, value) for value in unclaimed),
    }
    for name, results in attempts.items():
        if wider := next(filter(None, results), None):
            telling: list[Condition] = [part for part in wider if not exhausts(part, vocabulary)]
            return (name if telling else "drop-link"), telling
    return "drop-link", []


def implies(narrow: Condition, wide: Condition, vocabulary: Vocabulary) -> bool:
    """Whether whatever has one kind or passes one test is sure to meet the other condition."""
    if not (isinstance(narrow, Kind | Test) and isinstance(wide, Kind | Test) and _question(narrow) == _question(wide)):
        return narrow == wide
    values = _allowed(narrow)
    match wide:
        case Test(allowed=Between(low, high)):
            return bool(values) and all(_ordered(low, value, high) for value in values)
        case Test(allowed=Compared(">=", low)):
            return bool(values) and all(_ordered(low, value) for value in values)
        case Test(allowed=Compared("<=", high)):
            return bool(values) and all(_ordered(value, high) for value in values)
    if not values or (isinstance(narrow, Test) and isinstance(narrow.allowed, Between)):
        return narrow == wide
    return all(not vocabulary.above(value).isdisjoint(_allowed(wide)) for value in values)


def without_implied(conditions: Iterable[Condition], vocabulary: Vocabulary) -> list[Condition]:
    kept = dict.fromkeys(conditions)
    by_question: dict[tuple[Term, str | None], list[Kind | Test]] = {}
    for condition in (condition for condition in kept if isinstance(condition, Kind | Test)):
        by_question.setdefault(_question(condition), []).append(condition)
    for answers in by_question.values():
        for wide in answers:
            if any(narrow is not wide and narrow in kept and implies(narrow, wide, vocabulary) for narrow in answers):
                del kept[wide]
    return list(kept)


def joined_bounds(conditions: Iterable[Condition]) -> list[Condition]:
    """The conditions, with `>= a` and `<= b` on one attribute as the interval `a..b`."""
    joined = list(conditions)
    bounds = {
        (c.subject, c.attribute, c.allowed.sign): (c, c.allowed.bound)
        for c in joined
        if isinstance(c, Test) and isinstance(c.allowed, Compared)
    }
    for (subject, attribute, sign), (lower, low) in bounds.items():
        if sign == ">=" and (subject, attribute, "<=") in bounds:
            upper, high = bounds[subject, attribute, "<="]
            interval = has_value(subject, attribute, low) if low == high else replace(lower, allowed=Between(low, high))
            joined[joined.index(lower)] = interval
            joined.remove(upper)
    return joined


def both_ways(conditions: Iterable[Condition], vocabulary: Vocabulary) -> set[Condition]:
    """The conditions, with each symmetric link also turned round."""
    found = set(conditions)
    links = [link for link in found if isinstance(link, Link) and len(link.args) == 2]
    return found | {Link(link.name, link.args[::-1]) for link in links if link.name in vocabulary.symmetric}


def _question(condition: Kind | Test) -> tuple[Term, str | None]:
    return condition.subject, condition.attribute if isinstance(condition, Test) else None


def _ordered(*terms: Term) -> bool:
    sizes = [size for size in map(magnitude, terms) if size is not None]
    return len(sizes) == len(terms) and sizes[0].is_date == sizes[-1].is_date and sizes == sorted(sizes)


def _exchanged(block: Block, old: Condition, new: Iterable[Condition]) -> Block:
    lines = (Line(mark, kept) for mark, condition in block.lines for kept in (new if condition == old else [condition]))
    return replace(block, lines=tuple(dict.fromkeys(lines)))


def _allowed(condition: Kind | Test) -> list[Term]:
    """The kinds or values that the condition lists, or the ends of its interval."""
    match condition:
        case Kind(kinds=kinds):
            return [*sorted(kinds)]
        case Test(allowed=Among(values)):
            return sorted(values, key=sort_key)
        case Test(allowed=Between(low, high)):
            return [low, high]
    return []


def _allowing(condition: Kind | Test, values: Sequence[Term]) -> Kind | Test:
    if isinstance(condition, Kind):
        return Kind(condition.subject, frozenset(map(str, values)))
    return has_value(condition.subject, condition.attribute, *values)


def _climbed(condition: Kind | Test, value: Term, vocabulary: Vocabulary) -> list[Kind | Test]:
    return [_allowing(condition, [kind]) for kind in vocabulary.nearest_above([*_allowed(condition), value])]


def _enlarged(condition: Kind | Test, value: Term) -> list[Kind | Test]:
    is_interval = isinstance(condition, Test) and isinstance(condition.allowed, Between)
    return [] if is_interval else [_allowing(condition, [*_allowed(condition), value])]


def _closed(condition: Kind | Test, value: Term) -> list[Test]:
    ends = [*_allowed(condition), value]
    sizes = [size for size in map(magnitude, ends) if size is not None]
    if isinstance(condition, Kind) or len(sizes) < len(ends) or len({size.is_date for size in sizes}) > 1:
        return []
    return [replace(condition, allowed=Between(ends[sizes.index(min(sizes))], ends[sizes.index(max(sizes))]))]


def exhausts(condition: Kind | Test, vocabulary: Vocabulary) -> bool:
    """Whether the test allows every value that its attribute is declared to have."""
    domain = vocabulary.attributes.get(condition.attribute) if isinstance(condition, Test) else None
    if isinstance(condition, Kind) or domain is None:
        return False
    if domain.type == "range":
        return condition.allowed == Between(domain.low, domain.high)
    allowed = set(_allowed(condition))
    return domain.type == "values" and all(allowed & vocabulary.above(value) for value in domain.values)
