"""Tests on a literal as OWL's data ranges."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal

from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Term, magnitude
from conceptlearn.exporters.sparql_owl.class_expressions import Phrase, one_of, restricted, some_of
from conceptlearn.exporters.sparql_owl.names import IriNames, quoted

_NUMBERS = ("xsd:decimal", "xsd:double", "xsd:float")
"""In OWL no two of these share a value. The integers are decimals."""
_TEXT = "the model compares the text alone, and a reasoner its language tag and datatype too"
_DATE = "the model orders dates, times and strings together, in UTC, and a reasoner takes this type alone"
_YEAR = "the model takes a year for a number, and OWL 2 does not oblige a reasoner to know xsd:gYear"


def within(bounds: Sequence[tuple[str, Term]], has_years: bool = False) -> Phrase:
    """The numbers or dates that stand so to each bound."""
    numbers = [(sign, f"{Decimal(str(bound)):f}") for sign, bound in bounds if isinstance(bound, int | float)]
    dates = [(sign, bound) for sign, bound in bounds if isinstance(bound, str) and magnitude(bound)]
    if len(numbers) == len(bounds):
        options = [restricted(datatype, numbers) for datatype in _NUMBERS]
        if has_years:
            years = [(sign, _year(sign, float(bound))) for sign, bound in numbers]
            options.append(restricted("xsd:gYear", years).doubted(_YEAR))
        return some_of(options, is_data=True)
    if len(dates) < len(bounds):
        return some_of([], is_data=True)
    if not any("T" in date for _, date in dates):
        return restricted("xsd:date", dates).doubted(f"{_DATE}, which OWL 2 does not oblige it to know")
    midnight = "0000-00-00T00:00:00"
    return restricted("xsd:dateTime", [(sign, f"{date}{midnight[len(date) :]}Z") for sign, date in dates]).doubted(
        _DATE
    )


def _year(sign: str, bound: float) -> str:
    year = math.ceil(bound) if sign in (">=", "<") else math.floor(bound)
    return f"{year:04}" if year >= 0 else f"{year:05}"


def literal(value: Term, names: IriNames) -> str:
    if not isinstance(value, str):
        return f"{Decimal(str(value)):f}"
    text = names.text(value)
    if magnitude(text):
        return f'"{text}"^^xsd:{"dateTime" if "T" in text else "date"}'
    return text if text in ("true", "false") else quoted(text)


def among(values: Sequence[Term], names: IriNames, has_years: bool = False) -> Phrase:
    if any(map(names.is_iri, values)):
        raise NotExpressible("a property has both individuals and literals as values")
    texts = [names.text(value) for value in values if isinstance(value, str) and not magnitude(value)]
    members = [*map(quoted, texts), *(f'"{text}"^^xsd:boolean' for text in texts if text in ("true", "false"))]
    ordered = [within([(">=", value), ("<=", value)], has_years) for value in values if magnitude(value)]
    return some_of([*([one_of(members, is_data=True).doubted(_TEXT)] if members else []), *ordered], is_data=True)
