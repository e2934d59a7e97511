"""The gap between the positives' values and the nearest negative's, in which the true bound may lie anywhere.

A `must` excludes only what the negatives show, as the general boundary of a version space does (Mitchell 1982).
The guess changes near the middle of the gap, which leaves the widest margin on both sides.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from conceptlearn.core.conditions import Condition, Count, Not, OneOf, Test, compares, has_value, value_of
from conceptlearn.core.terms import UNKNOWN, Duration, Number, Term, Variable, magnitude, number, sort_key
from conceptlearn.matching.index import Index
from conceptlearn.search.bounds import Bound, bounds_of, ordered_values, with_bounds
from conceptlearn.search.lgg import MAX_SET
from conceptlearn.search.significance import ENOUGH_TO_TELL
from conceptlearn.search.thresholds import rounded
from conceptlearn.search.training_set import holds_own_name

Conjunction = tuple[Condition, ...]
Excludes = Callable[[Conjunction], bool]
"""Whether every negative stays excluded with these conditions in place of the one that is being widened."""


class Widened(NamedTuple):
    """What the negatives demand of a condition, and what a `maybe` meets to be guessed true."""

    must: Conjunction
    guess: Conjunction


class Scale(NamedTuple):
    """The `values` that a negative may have, in rising order.

    `is_whole` says that they are whole steps apart, and `is_discrete` that no value can lie between two steps.
    """

    values: Sequence[Term]
    is_declared: bool
    is_whole: bool
    is_discrete: bool

    def steps(self, one: Term, other: Term) -> Number:
        if self.is_declared:
            return abs(self.values.index(one) - self.values.index(other))
        return abs(_amount(one) - _amount(other))

    def bounds_in_gap(self, bound: Bound, negative: Term) -> tuple[Bound, Bound]:
        """The bound for the `must` and the one for the guess, given the positives' bound and the nearest negative."""
        firm, steps = bound.short_of(negative), self.steps(negative, bound.value)
        if self.is_whole and steps == 1:
            return (bound, bound) if self.is_discrete else (firm, firm)
        if self.is_whole and steps == 2:
            return firm, bound  # the one value between is likelier false, since no positive had it
        if self.is_declared:
            place = self.values.index(bound.value)
            return firm, bound.at(self.values[place + int(steps - 1) // 2 * (-1 if bound.is_lower else 1)])
        middle = bound.at(midpoint(negative, bound.value, self.is_whole))
        return firm, middle if firm.allows(middle.value) and bound.implies(middle) else bound


class Gaps:
    def __init__(self, index: Index, positives: int, fresh: Iterator[Variable]) -> None:
        self.index, self.positives, self.fresh = index, positives, fresh

    def widened(self, condition: Condition, excludes: Excludes) -> Widened:
        """Each bound moves out to the nearest negative, or goes if there is none on its side."""
        if isinstance(condition, OneOf):
            return self._widened_options(condition, excludes)
        unchanged = Widened((condition,), (condition,))
        if not (bounds := bounds_of(condition, self.index.vocabulary)):
            return unchanged
        scale, must, guess = self._scale(condition, bounds[0].value), list[Bound](), list[Bound]()

        def fails(at: int, value: Term) -> bool:
            return not excludes(with_bounds(condition, [*must, bounds[at].at(value), *bounds[at + 1 :]]))

        for at, bound in enumerate(bounds):
            if excludes(with_bounds(condition, [*must, *bounds[at + 1 :]])):
                continue
            beyond = [value for value in scale.values if not bound.allows(value)][:: -1 if bound.is_lower else 1]
            nearest = bisect_left(beyond, True, key=partial(fails, at))
            if nearest < len(beyond):
                firm, middle = scale.bounds_in_gap(bound, beyond[nearest])
            elif unbounded := next(filter(excludes, self._without_bounds(condition, scale)), None):
                return Widened(unbounded, unbounded)
            else:
                firm = middle = bound
            must.append(firm)
            guess.append(middle)
        if len(must) == 2 and scale.is_whole and all(map(partial(_is_next, scale), must, bounds)):
            return unchanged  # `> 3` with `< 5` reads better as `= 4`
        return Widened(with_bounds(condition, must), with_bounds(condition, guess))

    def _widened_options(self, choice: OneOf, excludes: Excludes) -> Widened:
        must, guess = list(choice.options), list(choice.options)

        def fits(at: int, instead: Conjunction) -> bool:
            return bool(instead) and excludes((OneOf((*must[:at], instead, *must[at + 1 :])),))

        for at, option in enumerate(choice.options):
            if len(option) == 1:
                must[at], guess[at] = self.widened(option[0], partial(fits, at))
        return Widened((OneOf(tuple(must)),), (OneOf(tuple(guess)),))

    def _without_bounds(self, condition: Condition, scale: Scale) -> Iterator[Conjunction]:
        """All that negatives show if they lack the attribute, or have a word where the positives have numbers."""
        if isinstance(condition, Test):
            has_any = value_of(condition.subject, condition.attribute, next(self.fresh))
            yield (has_any,)
            others = sorted(set(self._stated(condition)) - {*scale.values, UNKNOWN}, key=sort_key)
            if 0 < len(others) <= MAX_SET and not any(map(holds_own_name, others)):
                denial = Not((has_value(condition.subject, condition.attribute, *others),))
                yield from ((denial,), (has_any, denial))

    def _stated(self, test: Test) -> Sequence[Term]:
        return self.index.terms(self.index.relation(test.attribute, 2).values[0])

    def _scale(self, condition: Condition, like: Term) -> Scale:
        index, terms, is_range = self.index, self.index.symbols.terms, False
        if isinstance(condition, Count):
            most = max(condition.limit, index.private + len(index.symbols))
            return Scale(range(most + 1), is_declared=False, is_whole=True, is_discrete=True)
        if isinstance(condition, Test):
            if like in (order := ordered_values(condition.attribute, index.vocabulary)):
                return Scale(order, is_declared=True, is_whole=True, is_discrete=True)
            domain = index.vocabulary.attributes.get(condition.attribute)
            terms, is_range = list(self._stated(condition)), domain is not None and domain.type == "range"
        values = sorted((it for it in terms if compares(it, "<=", like) or compares(it, ">", like)), key=_amount)
        is_whole = all(isinstance(_amount(value), int) for value in values)
        # A few examples may have whole numbers by chance.
        return Scale(values, False, is_whole, is_whole and (is_range or self.positives >= ENOUGH_TO_TELL))


def midpoint(one: Term, other: Term, is_whole: bool = False) -> Term:
    """A round number or date near the middle of the two. Of two whole numbers as near, the one towards `other`.

    >>> midpoint(30, 70), midpoint(0.11, 0.19), midpoint(1, 4, is_whole=True), midpoint("2020-01-10", "2020-09-20")
    (50, 0.15, 3, '2020-05-01')
    """
    if isinstance(one, str) and isinstance(other, str):
        return _middle_date(datetime.fromisoformat(one), datetime.fromisoformat(other), is_whole)
    first, second = _amount(one), _amount(other)
    precision = abs(second / 4 - first / 4)
    if not precision < float("inf"):
        return other
    is_narrow = is_whole and precision < 1
    middle = second + int((first - second) / 2) if is_narrow else rounded(first / 2 + second / 2, precision)
    return Duration(middle, other.has_hours) if isinstance(other, Duration) else middle


def _middle_date(one: datetime, other: datetime, is_whole: bool) -> str:
    """The start of the year, month, day, hour or minute that the middle lies in, if that is not far from it."""
    middle = one + (other - one) / 2
    text = middle.isoformat(timespec="seconds")
    starts = f"{text[:4]}-01-01", f"{text[:7]}-01", text[:10], f"{text[:13]}:00", text[:16]
    near = (
        it for it in starts[: 3 if is_whole else None] if middle - datetime.fromisoformat(it) <= abs(other - one) / 8
    )
    return next(near, text[:10] if is_whole else text)


def _is_next(scale: Scale, wider: Bound, bound: Bound) -> bool:
    return scale.steps(wider.value, bound.value) <= 1


def _amount(term: Term) -> Number:
    size = magnitude(term)
    assert size is not None
    return number(size.amount)
