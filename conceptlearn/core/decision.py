"""What a table model predicts, and the one definition that serves rule lists, trees and regression trees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from math import isfinite
from numbers import Integral
from typing import NamedTuple

from conceptlearn.core.columns import negated_class
from conceptlearn.core.conditions import Condition, OneOf, Test, size
from conceptlearn.core.errors import Place
from conceptlearn.core.quoting import quoted, spell_name
from conceptlearn.core.terms import IT, Number, Term, number, spell_head

MAX_CASES_DEPTH = 80
"""Levels of cases. The rest of the reader's limit on nesting is left to their conditions."""


@dataclass(frozen=True, slots=True)
class Target:
    """`classes` are spelled as in the training table, commonest first. A numeric target has none."""

    column: str
    classes: tuple[str, ...] = ()
    positive: str | None = None

    def __str__(self) -> str:
        classes = ", ".join(quoted(name) if name == "number" else spell_name(name) for name in self.classes)
        positive = "" if self.positive is None else f" with positive {spell_name(self.positive)}"
        return f"target {spell_name(self.column)}: {classes or 'number'}{positive}"


def labels_for(target: Target | None) -> tuple[bool | str, bool | str]:
    """How false and true are said: false is the class that is not the positive one, or the first of several."""
    if target is None or target.positive is None:
        return False, True
    others = (name for name in target.classes if name != target.positive)
    return next(others, negated_class(target.positive)), target.positive


class Addend(NamedTuple):
    """`2.5 * [area or 62.5]`: a weight on the example's own value, or on `fallback` where that is unknown."""

    weight: Number
    attribute: str
    fallback: Number | None = None


@dataclass(frozen=True, slots=True)
class Formula:
    constant: Number
    addends: tuple[Addend, ...]

    def __str__(self) -> str:
        parts = [_spell_number(self.constant)]
        for weight, attribute, fallback in self.addends:
            value = spell_name(attribute) + ("" if fallback is None else f" or {_spell_number(fallback)}")
            parts.append(f"{'-' if weight < 0 else '+'} {_spell_number(abs(weight))} * [{value}]")
        return " ".join(parts)


@dataclass(frozen=True, slots=True)
class Leaf:
    """A class (always text), a number or a formula. Of the training `rows` that came here, `right` had the class."""

    value: str | Number | Formula
    rows: Number | None = None
    right: Number | None = None

    def __post_init__(self) -> None:
        if self.right is not None and self.rows is None:
            raise ValueError("a leaf that counts the rows that are right must count all its rows")
        if isinstance(self.value, Formula) and not self.value.addends:
            object.__setattr__(self, "value", self.value.constant)  # the two read back alike

    @property
    def counts(self) -> str:
        if self.rows is None:
            return ""
        if self.right is None:
            return "1 row" if self.rows == 1 else f"{_spell_number(self.rows)} rows"
        return f"{_spell_number(self.right)} of {_spell_number(self.rows)}"

    def __str__(self) -> str:
        if isinstance(self.value, str):
            value = spell_name(self.value)
        else:
            value = str(self.value) if isinstance(self.value, Formula) else _spell_number(self.value)
        return value if self.rows is None else f"{value} ({self.counts})"


@dataclass(frozen=True, slots=True)
class Case:
    """Conditions, and the leaf or further cases that they lead to. With no conditions it is the `else`."""

    conditions: tuple[Condition, ...]
    then: Leaf | tuple[Case, ...]
    leaves: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "leaves", 1 if isinstance(self.then, Leaf) else sum([it.leaves for it in self.then]))


class Path(NamedTuple):
    """The way to a leaf: the `conditions` met, and those of each earlier case that was `passed` over."""

    conditions: tuple[Condition, ...]
    passed: tuple[tuple[Condition, ...], ...]
    leaf: Leaf

    def __str__(self) -> str:
        return f"if {spell_conjunction(self.conditions)} then {self.leaf}" if self.conditions else f"else {self.leaf}"


@dataclass(frozen=True)
class Decision:
    """The first case whose conditions are certainly met decides. Every run of cases ends with its one `else`.

    >>> from conceptlearn.core.conditions import has_value
    >>> print(Decision("play", (Case((has_value(IT, "wind", "strong"),), Leaf("no", 3, 3)), Case((), Leaf("yes")))))
    predict play {
      if [wind = strong] then no (3 of 3)
      else yes
    }
    """

    target: str
    cases: tuple[Case, ...]
    head: tuple[Term, ...] = ()
    place: Place | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        _check_run(self.cases)
        for depth, case in self.walk():
            if not isinstance(case.then, Leaf):
                _check_run(case.then)
            if depth > MAX_CASES_DEPTH:
                raise ValueError(f"the cases are nested too deeply: the limit is {MAX_CASES_DEPTH} levels")

    def walk(self) -> Iterator[tuple[int, Case]]:
        """Every case in the order of the text, with its depth counted from 1."""
        waiting = [(1, case) for case in reversed(self.cases)]
        while waiting:
            depth, case = waiting.pop()
            yield depth, case
            if not isinstance(case.then, Leaf):
                waiting += [(depth + 1, inner) for inner in reversed(case.then)]

    @cached_property
    def outcomes(self) -> tuple[Leaf, ...]:
        """The leaves in the order of the text. A leaf's number is its place here."""
        return tuple(case.then for _, case in self.walk() if isinstance(case.then, Leaf))

    @property
    def leaves(self) -> int:
        return sum(case.leaves for case in self.cases)

    @property
    def size(self) -> int:
        """The conditions, plus one for each case, `else` included."""
        return sum(1 + size(case.conditions) for _, case in self.walk())

    def path(self, leaf: int) -> Path:
        """The way to the leaf of this number."""
        met: list[Condition] = []
        passed = []
        then: Leaf | tuple[Case, ...] = self.cases
        while not isinstance(then, Leaf):
            for case in then:
                if leaf < case.leaves:
                    break
                leaf -= case.leaves
                passed.append(case.conditions)
            met += case.conditions
            then = case.then
        return Path(tuple(met), tuple(passed), then)

    def rules(self) -> list[Path]:
        """The path of each leaf, in the order of `outcomes`."""
        return list(map(self.path, range(self.leaves)))

    def __str__(self) -> str:
        lines = [f"predict {spell_head(self.target, self.head)} {{"]
        braces = 1
        for depth, case in self.walk():
            lines += ["  " * level + "}" for level in reversed(range(depth, braces))]
            opening = f"if {spell_conjunction(case.conditions)}" if case.conditions else "else"
            if isinstance(case.then, Leaf):
                braces, ending = depth, f"then {case.then}" if case.conditions else str(case.then)
            else:
                braces, ending = depth + 1, "{"
            lines.append(f"{'  ' * depth}{opening} {ending}")
        return "\n".join(lines + ["  " * level + "}" for level in reversed(range(braces))])


def spell_conjunction(conditions: Iterable[Condition]) -> str:
    """Conditions in their order, with neighbouring tests on the example itself in one pair of brackets."""
    parts = []
    for is_own, run in groupby(conditions, _is_own_test):
        texts = list(map(str, run))
        parts += [f"[{', '.join(text[1:-1] for text in texts)}]"] if is_own else texts
    return ", ".join(parts)


def _is_own_test(condition: Condition) -> bool:
    test = condition.lenient_test if isinstance(condition, OneOf) else condition
    return isinstance(test, Test) and test.subject == IT


def _check_run(cases: tuple[Case, ...]) -> None:
    if not cases or cases[-1].conditions or not all(case.conditions for case in cases[:-1]):
        raise ValueError("the last case of a run, and no other, must be an 'else'")


def _spell_number(value: Number) -> str:
    """The shortest text that reads back as exactly this number, also for one of numpy's."""
    if not isfinite(value):
        raise ValueError(f"a leaf cannot hold the number {value}")
    return str(int(value) if isinstance(value, Integral) else number(float(value)))
