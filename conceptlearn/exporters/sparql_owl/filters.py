"""SPARQL expressions that judge literals as the reader of graphs does: numbers by value, the rest by their text.

No expression gives an error, so each can be negated.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple, cast

from conceptlearn.core.calculation import OPERATIONS
from conceptlearn.core.conditions import Arithmetic, Comparison, Expression, operands, variables, variables_in
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Term, Variable, magnitude, spell
from conceptlearn.exporters.sparql_owl.calendar import END_OF_DAYS, FIRST_DAY, date_of, days_of
from conceptlearn.exporters.sparql_owl.formulas import Membership
from conceptlearn.exporters.sparql_owl.names import IriNames, nameless, quoted
from conceptlearn.exporters.sparql_owl.unfolding import Unfolder
from conceptlearn.formats.rdf.nodes import YEAR_FORM
from conceptlearn.formats.rdf.standard import DURATIONS, UNORDERED, prefixed

NEVER = "1 = 0"  # rdflib drops a plain FILTER(false)
_ZONE = '"(Z|[+-][0-9]{2}:[0-9]{2})$"'
_DATE = '"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])(T[0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?)?$"'
_INSTANT = '"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?$"'
_MIDNIGHT = "0000-00-00T00:00:00"
_MAYBE_TYPED = re.compile(r"true|false|[+-]?(inf|nan)|[0-9.+-][0-9.:TZe+-]*", re.IGNORECASE)
_NO_VALUE = "1 / 0"
_MAX_READINGS = 64
_OPERATIONS = {"%": "({0} - {1} * FLOOR({0} / {1}))", "abs": "ABS({0} - {1})"}
_GIVES_DATE = {
    **{(False, sign, False): False for sign in OPERATIONS},
    (True, "-", True): False,
    (True, "abs", True): False,
    (True, "+", False): True,
    (True, "-", False): True,
    (False, "+", True): True,
}
"""For the arithmetic that has a result, by whether each operand is a date."""


class _Reading(NamedTuple):
    """Where its `guards` hold, an expression is a number or a date, with this `amount`. A date counts in days."""

    is_date: bool
    guards: tuple[str, ...]
    amount: str


class Filters:
    """`same` is the path from an individual to each of its names, if it may have several."""

    def __init__(self, names: IriNames, unfolder: Unfolder, same: str) -> None:
        self._names, self._unfolder, self._values, self._same = names, unfolder, unfolder.values, same
        self.has_years = bool(unfolder.peculiarities.years)

    def check_spelling(self, *tested: Variable) -> None:
        """Refuses a test on literals that engines do not all load alike."""
        for name in (self._unfolder.respelled[it] for it in tested if it in self._unfolder.respelled):
            datatype = prefixed(iri := self._unfolder.peculiarities.respelled[name])
            if datatype == "xsd:float":
                why, instead = "has more digits than that type holds, and some engines round it", "xsd:double"
            elif iri in UNORDERED:
                why = "is compared as text, and some engines respell it"
                instead = "xsd:decimal, in one unit" if iri in DURATIONS else "xsd:string"
            else:
                why, instead = "has spaces that some engines remove", "xsd:string"
            raise NotExpressible(f"an {datatype} value of {spell(name)} {why}; give those values the type {instead}")

    def listed(self, listed: Membership) -> str:
        self.check_spelling(listed.variable)
        it = str(listed.variable)
        numbers = [value for value in listed.values if isinstance(value, int | float)]
        named = [value for value in listed.values if isinstance(value, str)]
        iris = [name for name in named if self._names.is_iri(name)]
        texts = [self._text(name, listed.variable in self._values) for name in named if name not in iris]
        tests = [_among(it, map(self._names.iri, iris))] if iris else []
        if self._same:
            tests += [self._are_aliases(self._names.iri(name), it) for name in iris]
        if numbers:
            is_whole = all(isinstance(value, int) for value in numbers)
            amount = _whole(it, self.has_years) if is_whole else _double(it, self.has_years)
            is_number = _is_number(it, True) if self.has_years else f"isNumeric({it})"
            tests.append(f"{is_number} && {either(f'{amount} = {_number(n, is_whole)}' for n in numbers)}")
        for moment in (text for text in texts if magnitude(text) and len(text) >= len(_MIDNIGHT)):
            tests.append(f"COALESCE({_has_time(it)} && {_instant(listed.variable)} = {_instant(moment)}, false)")
        if any(map(_MAYBE_TYPED.fullmatch, texts)):
            is_text = f"isLiteral({it}) && !({_is_number(it, self.has_years)})"
            tests.append(f"{is_text} && {_among(_as_text(it), map(_string, texts))}")
        elif texts:
            tests.append(f"isLiteral({it}) && {_among(f'STR({it})', map(_string, texts))}")
        return " || ".join(tests) if listed.wanted else f"!({' || '.join(tests)})"

    def comparison(self, comparison: Comparison) -> str:
        left, sign, right = comparison.left, comparison.sign, comparison.right
        named = variables(comparison)
        self.check_spelling(*named)
        if comparison.has_arithmetic:
            pairs = product(self._readings(left), self._readings(right))
            alike = ((one, other) for one, other in pairs if one.is_date == other.is_date)
            return " || ".join(_all([*a.guards, *b.guards, f"{a.amount} {sign} {b.amount}"]) for a, b in alike) or NEVER
        if sign in ("=", "!=") and len(named) == 2:
            one, other = str(left), str(right)
            if self._values.isdisjoint(named):
                ways = [f"sameTerm({one}, {other})"]
            else:
                at_once = f"{_has_time(one)} && {_has_time(other)} && {_instant(left)} = {_instant(right)}"
                are_equal = " = ".join(identity(it, self.has_years) for it in (one, other))
                ways = [f"COALESCE({are_equal}, false)", f"COALESCE({at_once}, false)"]
            if self._same and self._unfolder.literals.isdisjoint(named):
                ways.append(self._are_aliases(one, other))
            return either(ways) if sign == "=" else f"!{either(ways)}"
        constants = [term for side in (left, right) for term in operands(side) if not isinstance(term, Variable)]
        cases = []
        if all(isinstance(term, int | float) for term in constants):
            is_whole = any(isinstance(term, int) for term in constants)
            first, second = (
                _whole(str(side), self.has_years and side in named) if is_whole else self._amount(side)
                for side in (left, right)
            )
            guards = [_is_number(str(it), self.has_years) for it in named]
            cases.append(" && ".join([*guards, f"{first} {sign} {second}"]))
        if all(isinstance(term, str) and magnitude(term) for term in constants):
            guards = list(map(_is_date, named))
            cases.append(" && ".join([*guards, f"COALESCE({_instant(left)} {sign} {_instant(right)}, false)"]))
        return " || ".join(cases) or NEVER

    def result(self, arithmetic: Arithmetic) -> tuple[list[str], str]:
        """Some BINDs, and what the arithmetic comes to. It is an error where there is no result."""
        self.check_spelling(*variables_in(arithmetic))
        binds, text = [], _NO_VALUE
        for reading in self._readings(arithmetic):
            value = reading.amount
            if reading.is_date:
                steps, value = date_of(f"IF({_all(reading.guards)}, {value}, 0e0)", self._unfolder.fresh)
                binds += steps
            text = f"IF({_all(reading.guards)}, {value}, {text})"
        return binds, text

    def decimal(self, it: Variable) -> str:
        """The number as it is written, so that a sum is exact. It is an error for what is not a number."""
        self.check_spelling(it)
        double = _double(str(it), self.has_years)
        exact = f"COALESCE(xsd:decimal(STR({it})), xsd:decimal({double}), {double})"
        return f"IF({_is_number(str(it), self.has_years)}, {exact}, {_NO_VALUE})"

    def _readings(self, expression: Expression) -> list[_Reading]:
        """The ways in which it can have a result. Nothing says whether a variable holds a number or a date."""
        if isinstance(expression, Variable):
            number = _Reading(False, (_is_number(str(expression), self.has_years),), self._amount(expression))
            is_valid = f"COALESCE(YEAR({_instant(expression)}) > 0, false)"
            date = _Reading(True, (_is_date(expression), is_valid), days_of(expression))
            return [number] if expression in self._unfolder.numbers else [number, date]
        if not isinstance(expression, Arithmetic):
            size = magnitude(cast(Term, expression))
            return [_Reading(size.is_date, (), _number(size.amount))] if size else []
        found, sign = [], expression.sign
        for left, right in product(self._readings(expression.left), self._readings(expression.right)):
            if (is_date := _GIVES_DATE.get((left.is_date, sign, right.is_date))) is not None:
                amount = _OPERATIONS.get(sign, f"({{0}} {sign} {{1}})").format(left.amount, right.amount)
                in_calendar = [f"{amount} >= {FIRST_DAY}", f"{amount} < {END_OF_DAYS}"] if is_date else []
                found.append(_Reading(is_date, (*left.guards, *right.guards, *in_calendar), amount))
        if len(found) > _MAX_READINGS:
            raise NotExpressible(f"`{expression}` can be read as numbers and dates in more than {_MAX_READINGS} ways")
        return found

    def _amount(self, term: Expression) -> str:
        return _number(term) if isinstance(term, int | float) else _double(str(term), self.has_years)

    def term(self, term: Term) -> str:
        if isinstance(term, Variable | int | float):
            return str(term)
        if isinstance(term, str) and not self._names.is_iri(term):
            return _string(self._text(term, is_value=False))
        return self._names.iri(term)

    def _are_aliases(self, one: str, other: str) -> str:
        return f"EXISTS {{ {one} {self._same} {other} }}"

    def _text(self, name: str, is_value: bool) -> str:
        if not is_value and not self._names.is_text(name):
            raise nameless(name)
        return self._names.text(name)


def identity(it: str, has_years: bool) -> str:
    """One term for all the literals that are the same value."""
    return f"IF(isLiteral({it}), IF({_is_number(it, has_years)}, {_double(it, has_years)}, {_as_text(it)}), {it})"


def counted(it: Variable, fresh: Callable[[str], Variable], has_years: bool) -> tuple[list[str], str]:
    """Some BINDs, and one term for all the literals that are the same value, one instant in any zone included.

    SPARQL cannot move a time to another zone, so the minutes are counted, from a year that starts in March.
    """
    time, year, zone = fresh("time"), fresh("year"), fresh("zone")
    is_instant = (
        f"isLiteral({it}) && REGEX({_zoneless(str(it))}, {_INSTANT}) && ({_has_time(str(it))} || {_is_tidy(it)})"
    )
    month = f"(MONTH({time}) + IF(MONTH({time}) < 3, 9, -3))"
    leaps = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    days = f"365 * {year} + {leaps} + FLOOR((153 * {month} + 2) / 5) + DAY({time})"
    east = f"xsd:integer(SUBSTR({zone}, 2, 2)) * 60 + xsd:integer(SUBSTR({zone}, 5, 2))"
    offset = f'IF(STRLEN({zone}) < 6, 0, IF(STRSTARTS({zone}, "-"), -1, 1) * ({east}))'
    minutes = f"xsd:integer(({days}) * 1440 + HOURS({time}) * 60 + MINUTES({time}) - {offset})"
    binds = [
        f"BIND(IF({is_instant}, {_instant(it)}, {_instant('1970-01-01')}) AS {time})",
        f"BIND(YEAR({time}) - IF(MONTH({time}) < 3, 1, 0) AS {year})",
        f"BIND(TZ({time}) AS {zone})",
    ]
    seconds = f'REPLACE(CONCAT(SUBSTR({_zoneless(str(it))}, 17, 3), ".", SUBSTR({_zoneless(str(it))}, 21)), "0+$", "")'
    other = identity(str(it), has_years)
    return binds, f"IF({is_instant}, STRDT(CONCAT(STR({minutes}), {seconds}), rdfs:Literal), {other})"


def _is_tidy(it: Variable) -> str:
    """Whether a text is spelled as the reader spells a time."""
    return f'!REGEX(STR({it}), "[.][0-9]*0$")'


def either(tests: Iterable[str]) -> str:
    listed = list(tests)
    return listed[0] if len(listed) == 1 else f"({' || '.join(listed)})"


def _all(tests: Iterable[str]) -> str:
    return " && ".join(dict.fromkeys(tests)) or "1 = 1"


def _is_date(it: Variable) -> str:
    return f"isLiteral({it}) && REGEX({_zoneless(str(it))}, {_DATE})"


def _among(it: str, values: Iterable[str]) -> str:
    listed = list(values)
    return f"{it} = {listed[0]}" if len(listed) == 1 else f"{it} IN ({', '.join(listed)})"


def _string(text: str) -> str:
    """SPARQL expands a backslash and `u` before it parses, even after another backslash, so the two are parted."""
    pieces = [quoted(piece) for piece in re.split(r"(?<=\\)(?=[uU])", text)]
    return pieces[0] if len(pieces) == 1 else f"CONCAT({', '.join(pieces)})"


def _number(value: float, is_whole: bool = False) -> str:
    return str(value) if is_whole or "e" in str(value) else f"{value}e0"


def _double(it: str, has_years: bool) -> str:
    """By way of the text, since the float, the decimal and the double 0.1 are three numbers to an engine."""
    return f'xsd:double(REPLACE(STR({it}), {_ZONE}, ""))' if has_years else f"xsd:double(STR({it}))"


def _whole(it: str, has_years: bool) -> str:
    """The number as it is, since a double would round a large integer."""
    return f"IF(isNumeric({it}), {it}, {_double(it, True)})" if has_years else it


def _is_number(it: str, has_years: bool) -> str:
    is_finite = f'isNumeric({it}) && !REGEX(STR({it}), "INF|NaN", "i")'
    is_year = f'isLiteral({it}) && DATATYPE({it}) = xsd:gYear && REGEX(STR({it}), "^{YEAR_FORM}$")'
    return f"({is_finite} || {is_year})" if has_years else is_finite


def _as_text(it: str) -> str:
    """A time keeps its zone unless that is UTC, since SPARQL cannot move it to another."""
    in_utc = f'REPLACE(STR({it}), "([.]0+)?(Z|[+-]00:00)$|[.]0+$", "")'
    text = f"IF({_has_time(it)}, {in_utc}, {_zoneless(it)})"
    return f'IF(DATATYPE({it}) = xsd:boolean, IF(STR({it}) IN ("true", "1"), "true", "false"), {text})'


def _has_time(it: str) -> str:
    return f"DATATYPE({it}) IN (xsd:dateTime, xsd:dateTimeStamp)"


def _zoneless(it: str) -> str:
    is_dated = f"DATATYPE({it}) IN (xsd:date, xsd:dateTime, xsd:dateTimeStamp)"
    return f'IF({is_dated}, REPLACE(STR({it}), {_ZONE}, ""), STR({it}))'


def _instant(term: Expression) -> str:
    """A day is its midnight, and a time without a zone is in UTC."""
    if isinstance(term, str):
        return f'"{term}{_MIDNIGHT[len(term) :]}Z"^^xsd:dateTime'
    bare = f'REPLACE(STR({term}), {_ZONE}, "")'
    in_utc = f'CONCAT({bare}, SUBSTR("{_MIDNIGHT}", STRLEN({bare}) + 1), "Z")'
    return f'xsd:dateTime(IF(REGEX(STR({term}), "T.*[Z+-]"), STR({term}), {in_utc}))'
