"""The built-ins for lists: those of library(lists), library(apply), library(ordsets) and library(pairs).

Each needs its lists to have an end, apart from `member/2`, `memberchk/2`, `append/3` and `length/2`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise, permutations

from conceptlearn.core.clauses import CONS, NIL
from conceptlearn.logic.prolog.arithmetic import evaluated
from conceptlearn.logic.prolog.builtins import (
    Collect,
    Outcome,
    all_equal,
    builtin,
    conjunction,
    equal,
    fresh,
    function,
    if_then_else,
)
from conceptlearn.logic.prolog.terms import (
    Ref,
    deref,
    has_form,
    in_order,
    is_compound,
    is_list,
    items,
    list_of,
    order,
    runs,
    sorted_set,
    split,
    term,
    whole,
    wrong_type,
)
from conceptlearn.logic.unification import Value


def _cells(listed: Value) -> Iterator[Value]:
    """The list, its tail, that one's tail, and so on. The last is not a pair."""
    while has_form(listed := deref(listed), CONS, 2):
        yield listed
        listed = listed.args[1]
    yield listed


@builtin("member")
def _member(item: Value, listed: Value) -> Outcome:
    for cell in _cells(listed):
        if has_form(cell, CONS, 2):
            yield equal(item, cell.args[0])
        elif type(cell) is Ref:
            yield from (equal(cell, list_of([*fresh(before), item], Ref())) for before in count())


@builtin("memberchk")
def _memberchk(item: Value, listed: Value) -> Outcome:
    return term("->", _member(item, listed), True)


@builtin("append")
def _append(front: Value, back: Value, both: Value) -> Outcome:
    first, tail = split(front)
    if type(tail) is not Ref:
        return tail == NIL and equal(both, list_of(first, back))
    return _splits(front, back, both, len(first))


def _splits(front: Value, back: Value, both: Value, shortest: int) -> Outcome:
    before: list[Value] = []
    rest, end = split(back)
    known, tail = split(both)
    for cell in _cells(both):
        # Making only the front that can fit keeps `append(_, [Last], List)` linear.
        if len(before) >= shortest and (end != NIL or tail != NIL or len(before) + len(rest) == len(known)):
            yield all_equal([back, front], [cell, list_of(before)])
        if has_form(cell, CONS, 2):
            before.append(cell.args[0])
    if type(tail) is Ref:
        for more in map(fresh, count(1)):
            yield all_equal([tail, front], [list_of(more, back), list_of([*before, *more])])


@builtin("length")
def _length(listed: Value, length: Value) -> Outcome:
    first, tail = split(listed)
    if type(tail) is not Ref:
        return equal(length if type(length) is Ref else whole(length), len(items(listed)))
    if type(length) is not Ref:
        return whole(length) >= len(first) and equal(tail, list_of(fresh(length - len(first))))
    return (all_equal([tail, length], [list_of(fresh(more)), len(first) + more]) for more in count())


def _nth(base: int) -> Callable[..., Outcome]:
    def nth(place: Value, listed: Value, item: Value, rest: Value = None) -> Outcome:
        if type(place) is not Ref and whole(place) < 0:
            raise wrong_type("nonneg", place, "a natural number")
        if rest is not None and not is_list(listed):
            others = items(rest)
            return (
                all_equal([place, listed], [at + base, list_of([*others[:at], item, *others[at:]])])
                for at in range(len(others) + 1)
            )
        values = _items_or_none(listed)
        places = [at for at in range(len(values)) if type(place) is Ref or at + base == place]
        if rest is None:
            return (all_equal([place, item], [at + base, values[at]]) for at in places)
        return (
            all_equal([place, item, rest], [at + base, values[at], list_of(values[:at] + values[at + 1 :])])
            for at in places
        )

    return nth


def _items_or_none(listed: Value) -> list[Value]:
    """For a predicate that just fails on what is not a list."""
    values, tail = split(listed)
    return items(listed) if type(tail) is Ref else values


builtin("nth0", 3, 4)(_nth(0))
builtin("nth1", 3, 4)(_nth(1))
builtin("select")(lambda item, listed, rest: _nth(0)(Ref(), listed, item, rest))
builtin("selectchk")(lambda item, listed, rest: term("->", _nth(0)(Ref(), listed, item, rest), True))
builtin("nextto")(lambda a, b, listed: (all_equal([a, b], pair) for pair in pairwise(_items_or_none(listed))))


@builtin("select")
def _replace(old: Value, listed: Value, new: Value, result: Value) -> Outcome:
    values = _items_or_none(listed)
    for at, value in enumerate(values):
        yield all_equal([old, result], [value, list_of([*values[:at], new, *values[at + 1 :]])])


def _of_list(names: str, work_out: Callable[[list[Value]], Value]) -> None:
    """A function of one list, which fails for what is not a list."""
    function(names)(lambda listed: work_out(items(listed)) if split(listed)[1] == NIL or _is_open(listed) else None)


def _is_open(listed: Value) -> bool:
    return type(split(listed)[1]) is Ref


def _flattened(value: Value) -> list[Value]:
    found, waiting = [], [value]
    while waiting:
        if has_form(value := deref(waiting.pop()), CONS, 2):
            waiting += reversed(value.args)
        elif value != NIL:
            found.append(value)
    return found


def _part(pair: Value, place: int) -> Value:
    if not has_form(pair := deref(pair), "-", 2):
        raise wrong_type("pair", pair, "a pair such as key-value")
    return pair.args[place]


def _key(pair: Value) -> Value:
    return _part(pair, 0)


def _first_of_each(values: list[Value]) -> list[Value]:
    firsts = (run[0] for run in runs(in_order(range(len(values)), values.__getitem__), values.__getitem__))
    return [values[at] for at in sorted(firsts)]


_of_list("last", lambda values: values[-1] if values else None)
_of_list("sum_list sumlist", lambda values: sum(map(evaluated, values)))
_of_list("max_list", lambda values: max(map(evaluated, values), default=None))
_of_list("min_list", lambda values: min(map(evaluated, values), default=None))
_of_list("append", lambda values: list_of([item for value in values for item in items(value)]))
_of_list("pairs_keys", lambda pairs: list_of([_part(pair, 0) for pair in pairs]))
_of_list("pairs_values", lambda pairs: list_of([_part(pair, 1) for pair in pairs]))
_of_list("clumped", lambda values: list_of([term("-", run[0], len(run)) for run in runs(values)]))
_of_list(
    "group_pairs_by_key",
    lambda pairs: list_of([term("-", _key(run[0]), list_of([_part(p, 1) for p in run])) for run in runs(pairs, _key)]),
)
function("flatten")(lambda value: list_of(_flattened(value)))
function("msort")(lambda listed: list_of(in_order(items(listed))))
function("sort list_to_ord_set")(lambda listed: list_of(sorted_set(items(listed))))
function("keysort")(lambda listed: list_of(in_order(items(listed), _key)))
function("list_to_set")(lambda listed: list_of(_first_of_each(items(listed))))
function("numlist")(lambda low, high: None if whole(high) < whole(low) else _numbers(low, high))
function("ord_union")(lambda left, right: list_of(sorted_set([*items(left), *items(right)])))
builtin("is_set")(lambda value: is_list(value) and len(sorted_set(items(value))) == len(items(value)))
builtin("max_member")(lambda most, listed: bool(items(listed)) and equal(most, in_order(items(listed))[-1]))
builtin("min_member")(lambda least, listed: bool(items(listed)) and equal(least, in_order(items(listed))[0]))
builtin("ord_memberchk")(lambda item, listed: any(order(item, value) == 0 for value in items(listed)))
builtin("subset ord_subset")(lambda part, listed: conjunction([_memberchk(item, listed) for item in items(part)]))


def _numbers(low: int, high: int) -> Value:
    return list_of([low + at for at, _ in enumerate(fresh(high - low + 1))])


def _both_ways(names: str, arranged: Callable[[list[Value]], Iterator[Sequence[Value]]]) -> None:
    def run(left: Value, right: Value) -> Outcome:
        if _is_open(left):
            left, right = right, left
        return (is_list(left) or _is_open(left)) and (equal(right, list_of(one)) for one in arranged(items(left)))

    builtin(names)(run)


_both_ways("reverse", lambda values: iter([values[::-1]]))
_both_ways("permutation", permutations)
_both_ways("same_length", lambda values: iter([fresh(len(values))]))


@function("sort")
def _sort_by(place: Value, sign: Value, listed: Value) -> Value:
    def key(value: Value) -> Value:
        if whole(place) and not (is_compound(value) and 0 < place <= len(value.args)):
            raise wrong_type("compound", value, f"a term with {place} arguments")
        return value.args[place - 1] if place else value

    if sign not in ("@<", "@=<", "@>", "@>="):
        raise wrong_type("order", sign, "one of @<, @=<, @> and @>=")
    ordered = in_order(items(listed), key, reverse=">" in sign)
    return list_of(ordered if "=" in sign else [run[0] for run in runs(ordered, key)])


@builtin("predsort")
def _predsort(compare: Value, listed: Value, result: Value) -> Outcome:
    """The library's merge sort, which drops an item that compares as `=`."""
    values = items(listed)
    if len(values) < 2:
        return equal(result, listed)

    def merged(left: Value, right: Value, result: Value) -> Outcome:
        if (left := deref(left)) == NIL or (right := deref(right)) == NIL:
            return equal(result, right if left == NIL else left)
        sign, rest = Ref(), Ref()

        def go_on() -> Outcome:
            match deref(sign):
                case "<" | ">" as said:
                    taken, after = (left, (left.args[1], right)) if said == "<" else (right, (left, right.args[1]))
                    return term(",", equal(result, term(CONS, taken.args[0], rest)), lambda: merged(*after, rest))
            return deref(sign) == "=" and merged(left, right.args[1], result)

        return term(",", term("call", compare, sign, left.args[0], right.args[0]), go_on)

    front, back, half = Ref(), Ref(), len(values) // 2
    sorts = [_predsort(compare, list_of(values[:half]), front), _predsort(compare, list_of(values[half:]), back)]
    return term("->", conjunction([*sorts, lambda: merged(front, back, result)]), True)


def _columns(lists: Sequence[Value], then: Callable[[list[tuple[Value, ...]]], Value]) -> Outcome:
    """Gives the lists the length of one that has an end, and goes on with their items side by side."""
    if not any(map(is_list, lists)) and not any(map(_is_open, lists)):
        return False
    length = len(items(next((one for one in lists if is_list(one)), lists[0])))
    columns = [fresh(length) for _ in lists]
    return term(",", all_equal(lists, [list_of(one) for one in columns]), then(list(zip(*columns, strict=True))))


@builtin("maplist", 2, 3, 4, 5)
def _maplist(goal: Value, *lists: Value) -> Outcome:
    return _columns(lists, lambda rows: conjunction([term("call", goal, *row) for row in rows]))


@builtin("pairs_keys_values", 3)
def _pairs(*lists: Value) -> Outcome:
    return _columns(lists, lambda rows: conjunction([equal(pair, term("-", *parts)) for pair, *parts in rows]))


@builtin("foldl", 4, 5)
def _foldl(goal: Value, *args: Value) -> Outcome:
    def steps(rows: list[tuple[Value, ...]]) -> Value:
        totals = [args[-2], *fresh(len(rows))]
        calls = [term("call", goal, *row, *pair) for row, pair in zip(rows, pairwise(totals), strict=True)]
        return conjunction([*calls, equal(totals[-1], args[-1])])

    return _columns(args[:-2], steps)


def _divided(test: Callable[[Value], Value], listed: Value, passing: Value, failing: Value) -> Outcome:
    goals = []
    for item in items(listed):
        rests = Ref(), Ref()
        passed, failed = [term(CONS, item, rests[0]), rests[1]], [rests[0], term(CONS, item, rests[1])]
        goals.append(if_then_else(test(item), *(all_equal([passing, failing], one) for one in (passed, failed))))
        passing, failing = rests
    return conjunction([*goals, all_equal([passing, failing], [NIL, NIL])])


@builtin("partition")
def _partition(goal: Value, listed: Value, passing: Value, failing: Value) -> Outcome:
    return _divided(lambda item: term("call", goal, item), listed, passing, failing)


def _among(others: Value) -> Callable[[Value], Value]:
    return lambda item: lambda: _member(item, others)


builtin("include")(lambda goal, listed, kept: _partition(goal, listed, kept, Ref()))
builtin("exclude")(lambda goal, listed, kept: _partition(goal, listed, Ref(), kept))
builtin("intersection ord_intersection")(lambda left, right, both: _divided(_among(right), left, both, Ref()))
builtin("subtract ord_subtract")(lambda left, right, rest: _divided(_among(right), left, Ref(), rest))
builtin("delete")(
    lambda listed, gone, rest: _divided(lambda item: Collect(NIL, equal(item, gone), bool), listed, Ref(), rest)
)


@builtin("union")
def _union(left: Value, right: Value, both: Value) -> Outcome:
    rest = Ref()
    return term(",", _divided(_among(right), left, Ref(), rest), lambda: equal(both, list_of(items(rest), right)))
