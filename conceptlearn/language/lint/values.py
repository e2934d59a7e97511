"""Slips in the values of attributes that have no declaration to check them: units, blanks, dates and two spellings."""

import re
from collections.abc import Collection, Mapping
from functools import partial

from conceptlearn.core.terms import UNKNOWN, Term, magnitude
from conceptlearn.language.dates import DATE, iso_date
from conceptlearn.language.lint.names import Use, misspellings
from conceptlearn.language.lint.usage import Usage
from conceptlearn.language.tokens import shown

_AMOUNT = r"([$€£¥]?) ?(-?[0-9]+(?:[.,][0-9]+)?) ?([^\W\d_]{1,8}|[%$€£¥]|°[CF]?|)"
_ORDINALS = ("st", "nd", "rd", "th")
_UNITS = r"(?i)[mck][mgl]|ft|in|oz|lbs?|ms|sec|mins?|hrs?|yrs?|mph|kmh|[kmgt]b|px|(?:hour|day|week|month|year)s?|\W.?"
"""Other endings, such as those of `10h` and `12a`, are as often part of a name."""
_BLANKS = frozenset({"unknown", "na", "n/a", "nan", "null", "missing"})
_MAX_CLOSED_VALUES = 6
"""An attribute with more names than this, most of them used once, is taken to allow any number of them."""


def warn(usage: Usage) -> None:
    kinds = {it for it in usage.vocabulary.kinds if isinstance(it, str)}
    tested: dict[str, list[str]] = {}
    for statement, _ in usage.definitions:
        for attribute, value in statement.notes.values:
            if isinstance(value, str):
                tested.setdefault(attribute, []).append(value)
    for attribute, counts in usage.values.items():
        names = {value: count for value, count in counts.items() if isinstance(value, str)}
        has_numbers = len(counts) > len(names) + (UNKNOWN in counts)
        uses_of = partial(_uses, usage, attribute)
        amount = _amount(attribute, [it for it in names if it not in kinds], has_numbers)
        if slip := amount or _blank(names, has_numbers) or _false_date(names):
            value, message = slip
            uses_of({value})[value][0].warn(message)
            continue
        for value in tested.get(attribute, ()):
            names[value] = names.get(value, 0) + 1
        words = {name: count for name, count in names.items() if re.fullmatch(r"[^\W\d_][\w -]*", name)}
        is_open = len(words) > _MAX_CLOSED_VALUES and sum(words.values()) < 2 * len(words)
        for value, use, rest in misspellings(words, kinds if words else (), uses_of, is_open=is_open):
            use.warn(f"the value {shown(value)} of {shown(attribute)} {rest}")


def _amount(attribute: str, names: Collection[str], has_numbers: bool) -> tuple[str, str] | None:
    """The first of some names that are all numbers with a unit, and what to say of it."""
    amounts = []
    for name in names:
        if (found := re.fullmatch(_AMOUNT, name)) is None:
            return None
        amounts.append(found)
    units = {found[1] + found[3] for found in amounts}
    if not amounts or not units.isdisjoint(_ORDINALS):
        return None
    is_code = all(re.fullmatch(r"[0-9][^m]", found[0]) for found in amounts)  # `3d`, `5g`
    is_repeated = units != {""} and not is_code and (len(amounts) > 1 or units <= {"m", "g"})
    is_shared = len(units) == 1 and (has_numbers or is_repeated)
    if not (is_shared or any(re.fullmatch(_UNITS, unit) for unit in units)):
        return None
    first = amounts[0]
    if not first[1] + first[3]:
        return first[0], f"{shown(first[0])} in quotes is a name, which is not compared with the numbers beside it"
    return first[0], (
        f"{shown(first[0])} is a name, not a number, so it is neither more nor less than any other value; "
        f"write {first[2].replace(',', '.')}, and give every value of {shown(attribute)} in one unit"
    )


def _blank(names: Mapping[str, int], has_numbers: bool) -> tuple[str, str] | None:
    if has_numbers and len(names) == 1 and (name := next(iter(names))).lower() in _BLANKS:
        return name, f"{shown(name)} is a name among numbers; a value that nobody knows is written '?'"
    return None


def _false_date(names: Collection[str]) -> tuple[str, str] | None:
    """A name among dates that only looks like one."""
    name = next((it for it in names if re.fullmatch(DATE, it) and magnitude(it) is None), None)
    if name is None or not any(map(magnitude, names)):
        return None
    try:
        advice = f"write {iso_date(name)}"
    except ValueError as cause:
        advice = str(cause)
    return name, f"{shown(name)} is a name among dates, so it is neither before nor after them; {advice}"


def _uses(usage: Usage, attribute: str, values: Collection[Term]) -> dict[str, list[Use]]:
    uses: dict[str, dict[object, Use]] = {}
    for fact, passage in usage.stating([attribute]):
        if len(fact.args) == 2 and isinstance(value := fact.args[1], str) and value in values:
            within = fact if passage.example is None else id(passage)
            uses.setdefault(value, {}).setdefault(within, Use(passage.page, partial(passage.value_at, fact)))
    for statement, page in usage.definitions:
        for (name, tested), offsets in statement.notes.values.items():
            if name == attribute and isinstance(tested, str) and tested in values:
                uses.setdefault(tested, {}).update({(page, at): Use(page, partial(int, at)) for at in offsets})
    return {value: list(found.values()) for value, found in uses.items()}
