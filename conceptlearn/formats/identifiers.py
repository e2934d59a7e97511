"""The columns that identify a row or a person. A model that tested one would memorize and leak its examples."""

import re
from itertools import compress, islice

import numpy as np

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.notation import Notation
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.formats.given_names import GIVEN_NAMES
from conceptlearn.formats.row_order import is_sorted_by_target

MIN_ROWS = 20
"""With fewer rows, a column may differ in nearly every one, or count them, by chance."""
MIN_ROWS_ALL_DIFFERENT = 6
MAX_ROWS_AN_ID = 5
MIN_LONG_ID = 10**8
_VALUES_TO_JUDGE_BY = 200

_FORMS = {
    "e-mail addresses": r".*[^\s@]@[^\s@]+\.[^\W\d_]{2,}>?",
    "phone numbers": r"(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?: ?x\d+)?"
    r"|\+\d(?:[ ()./-]{0,2}\d){7,14}"
    r"|(?=(?:\D*\d){10,12}$)\(?0[1-9]\d{0,3}\)?(?:[ /-]\d{3,8}){1,2}|0[1-9](?:[ .]\d\d){4}",
    "personal numbers": r"\d{3}-\d\d-\d{4}|\d{4}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{4,5}"
    r"|[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?",
    "IP addresses": r"(?=\d\d)(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)",
    "addresses": r"\d+[A-Za-z]?,? (?:[A-Z\d][\w.'-]* ){1,3}(?=[A-Z])(?i:street|st|road|rd|avenue|ave|blvd)\b.*"
    r"|[\w -]+(?:stra(?:ß|ss)e|str\.|gasse|straat) \d+.*",
}
"""What a cell shows by itself."""

# The patterns below match the words of a header, in lower case and parted by single spaces.
_PERSON = (
    r"(?:person|customer|cust|client|patient|employee|emp|user|student|member|owner|contact|applicant|passenger|borrower|"
    r"(?:card ?)?holder|subscriber|respondent|participant|donor|guest|kunde)"
)
_NUMBER = r"(?:no|nr|num|number|nummer|numero|#)"
_PERSONAL_NAME = re.compile(
    rf"(?:{_PERSON} ?)?(?:(?:first|last|full|given|family|middle|maiden|sur|fore|nick|vor|nach|f|l) ?name)"
    rf"|prénom|apellidos?|{_PERSON} ?name|login"
)
_MAYBE_PERSONAL_NAME = re.compile(rf"names?|nom|nombre|nome|naam|{_PERSON}")
_ROLE = re.compile(
    rf"(?:.* )?(?:{_PERSON}|rep|representative|salesperson|agent|manager|supervisor|assignee|assigned to|doctor|"
    r"physician|teacher|driver|author|spouse|guardian|kin|\w+ed by)(?: name)?|name .*(?:first|last).*"
)
_NAMED_AFTER_PEOPLE = re.compile(r"(?:.* )?(?:brand|make|manufacturer|school|airport|station|team|product)(?: name)?")
_PERSONAL_NUMBER = re.compile(
    rf"(?:.* )?(?:(?:tele|cell|mobile)?(?:phone|fon)|tel|mobile|cell|fax|ssn|sin|nino?|nhs|mrn|passport|iban|"
    rf"social security|national insurance|(?:credit|debit) card|driv(?:ers?|er s|ing) licen[cs]e|"
    rf"(?:card|account|licen[cs]e|tax|insurance|contact)(?= ?{_NUMBER}))"
    rf"(?: ?{_NUMBER})?(?: (?:\d|home|work|office|private|business|primary|secondary))?"
)
_BIRTH = re.compile(
    r"(?:.* )?(?:dob|d o b|birth|birth ?(?:date|day|dt)|dateofbirth|born|geburts(?:datum|tag)|naissance)"
)
_ADDRESS = re.compile(r"(?:.* )?(?:address|addr|adresse|street|anschrift)(?: line)?(?: \d)?")
_ID = re.compile(r"(?:.* )?(?:id|uid|uuid|guid|identifier)|id .*|(?:user|row|customer|patient|order|record)id")
_PERSONAL_ID = re.compile(rf"{_PERSON}n? ?(?:id|{_NUMBER})")
_SERIAL = re.compile(rf"(?:.* )?(?:{_NUMBER}|index|idx|key|serial)|.*nummer|unnamed \d+|row ?(?:names?|num)?")
_COUNTED = re.compile(rf"{_PERSON}|record|case|obs|observation|subject|sample|order|invoice|ticket|item|code|ref")
_MEASURED_INDEX = re.compile(rf"(?!(?:.* )?(?:row|line|{_COUNTED.pattern}) index$).+ index")
_MEASURED_NUMBER = re.compile(rf"(?!(?:.* )?(?:row|serial|{_COUNTED.pattern}) number$).+ number")
_AMOUNT = re.compile(r"[-+]?[\d.,]*\d [^\W\d_]{1,10}|[$€£¥] ?[\d.,]+")
_PLACEHOLDER = re.compile(r"n|i|column 1")
_FULL_NAME = re.compile(r"[^\W\d_][\w.'\u2019-]*(?:,? [^\W\d_][\w.'\u2019-]*)+")
_CAPITALIZED = r"[^\W\d_a-z][^\W\d_]*(?:[.'\u2019-][^\W\d_]*)*"
_PROPER_NAME = re.compile(rf"{_CAPITALIZED}(?:,? (?:(?:van|von|de|der|da|di|la|bin) )*{_CAPITALIZED}){{1,4}}")
_TITLES = ("mr", "mrs", "ms", "miss", "dr", "prof", "herr", "frau", "mme")
_MIN_DIFFERENT_PEOPLE = 3
_MIN_DIFFERENT_CARDS = 5
_MAX_KINDS_OF_A_ROLE = 12


def identifiers(table: Table, target: str) -> dict[str, str]:
    """The columns to leave out, each with the reason. One that the user has declared stays."""
    declared, found = table.declared.vocabulary, {}
    for name, column in table.cells.items():
        notation = declared.notations.get(name)
        if (
            name == target
            or notation == Notation()
            or declared.attributes.get(name, AttributeDomain()) != AttributeDomain()
        ):
            continue
        # A column that a model has kept is not personal, but may have had too few rows to show that it is an id.
        if notation is None and (kind := personal_data(name, column)):
            found[name] = f"it holds {kind}, which identify people"
        elif notation is None and _PERSONAL_ID.fullmatch(_words_of(name)) and not _is_known_elsewhere(name, table):
            found[name] = "it holds personal numbers, which identify people"
        elif why := _as_id(name, column, table, table.cells[target]):
            found[name] = why
    return found


def personal_data(name: str, column: Column) -> str | None:
    """What the column holds that identifies people, going by its cells and its header, however many rows it has."""
    header = _words_of(name)
    if isinstance(column, Numeric):
        if column.is_date:
            return "dates of birth" if _BIRTH.fullmatch(header) else None
        if not _PERSONAL_NUMBER.fullmatch(header):
            first = column.amounts[:_VALUES_TO_JUDGE_BY]
            return "personal numbers" if _are_cards([f"{it:.0f}" for it in first[first >= 1e13]]) else None
        known = column.amounts[~column.unknown]
        return "personal numbers" if len(known) and not (known % 1).any() and np.median(known) >= 1e5 else None
    present = compress(column.values, column.counts.tolist())
    cells = list(islice((value for value in present if isinstance(value, str)), _VALUES_TO_JUDGE_BY))

    def mostly(form: str | re.Pattern[str]) -> bool:
        return 2 * sum(len(cell) < 200 and bool(re.fullmatch(form, cell)) for cell in cells) > len(cells)

    for kind, form in _FORMS.items():
        if mostly(form):
            return kind
    if _are_cards(cells) or (_PERSONAL_NUMBER.fullmatch(header) and mostly(r"(?:\D*\d){6}.*")):
        return "personal numbers"
    if _ADDRESS.fullmatch(header) and mostly(r"(?=.*\d)(?=.*[^\W\d_]{3}).* .*"):
        return "addresses"
    if _PERSONAL_NAME.fullmatch(header) and not mostly("(?i)yes|no|true|false|y|n"):
        return "names"
    if mostly(_PROPER_NAME) and not _NAMED_AFTER_PEOPLE.fullmatch(header) and _are_people(cells, header):
        return "names"
    # A few phrases under `customer` are more likely kinds of customer.
    is_varied = len(cells) > MAX_ROWS_AN_ID or 2 * len(cells) > len(column) or header.startswith("n")
    return "names" if _MAYBE_PERSONAL_NAME.fullmatch(header) and is_varied and mostly(_FULL_NAME) else None


def _are_people(names: list[str], header: str) -> bool:
    """Whether capitalized phrases are people, and not places or products: by their titles and given names.

    Under a role such as `sales rep`, fewer signs will do, and so will more names than there would be kinds of agent.
    """
    # The given name comes first, or else after the comma.
    starts = [name.rpartition(", ")[2].partition(" ")[0].rstrip(".").lower() for name in names]
    given = [start for start in starts if start in GIVEN_NAMES or start in _TITLES]
    if _ROLE.fullmatch(header):
        return 5 * len(given) >= len(names) or len(set(starts)) > _MAX_KINDS_OF_A_ROLE
    people = len({start for start in given if start not in _TITLES}) + sum(it in _TITLES for it in given)
    return people >= _MIN_DIFFERENT_PEOPLE and 3 * len(given) >= len(names)


def _are_cards(cells: list[str]) -> bool:
    """Whether nearly all are numbers of payment cards, whose last digit checks the others (Luhn, ISO/IEC 7812-1)."""
    different = set(cells)
    numbers = [[*map(int, reversed(cell))] for cell in different if re.fullmatch(r"[2-6][0-9]{13,18}", cell)]
    sums = (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2]) for digits in numbers)
    return len(different) >= _MIN_DIFFERENT_CARDS and sum(total % 10 == 0 for total in sums) >= 0.9 * len(different)


def _words_of(header: str) -> str:
    """
    >>> _words_of("loanID"), _words_of("Phone_No.")
    ('loan id', 'phone no')
    """
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))).lower()


def _as_id(name: str, column: Column, table: Table, outcome: Column) -> str | None:
    """Why the column is taken for an id of the rows. A measurement may differ in every row too, and is none."""
    header = _words_of(name)
    if isinstance(column, Nominal):
        counts = np.delete(column.counts, column.values.index(UNKNOWN)) if UNKNOWN in column.values else column.counts
    elif column.is_date or table.notations.get(name, Notation()).unit or (column.amounts[:MIN_ROWS] % 1 > 0).any():
        return None
    elif _ID.fullmatch(header):
        counts = np.unique(column.amounts[~column.unknown], return_counts=True)[1]
    else:
        return _as_serial_number(name, column, table, outcome)
    rows, different = int(counts.sum()), int(np.count_nonzero(counts))
    if isinstance(column, Nominal) and 2 * different > rows and not _ID.fullmatch(header) and _holds_amounts(column):
        return (
            "its amounts have different units, and so no order; to use it, write them in one"
            if rows >= MIN_ROWS
            else None
        )
    if different == rows > 1:
        is_certain = rows >= MIN_ROWS or _ID.fullmatch(header)
        is_likely = rows >= MIN_ROWS_ALL_DIFFERENT or bool(_MAYBE_PERSONAL_NAME.fullmatch(header))
        if is_certain or (is_likely and not _is_known_elsewhere(name, table)):
            return "it differs in every row, as an id does"
    elif rows >= MIN_ROWS and counts.max() <= MAX_ROWS_AN_ID:
        is_likely = different >= (MIN_ROWS if _ID.fullmatch(header) else 0.9 * rows)
        if is_likely and not _is_known_elsewhere(name, table):
            return "each of its values stands for a row or a few, as an id does"
    return None


def _holds_amounts(column: Nominal) -> bool:
    return all(it is UNKNOWN or _AMOUNT.fullmatch(str(it)) for it in column.values[:_VALUES_TO_JUDGE_BY])


def _as_serial_number(name: str, column: Numeric, table: Table, outcome: Column) -> str | None:
    """For whole numbers that all differ, the header must suggest an id, or the first column number sorted rows."""
    header = _words_of(name)
    is_named, is_counted = _SERIAL.fullmatch(header), _COUNTED.fullmatch(header)
    if len(table.cells) == 2 or not (is_named or is_counted or name == next(iter(table.cells))):
        return None
    numbers = column.amounts[~column.unknown]
    if len(numbers) < MIN_ROWS_ALL_DIFFERENT:
        return None
    advice = f"to keep it, give a .concept file that says `attribute {spell_name(name)}: number`"
    if is_named or is_counted:
        # An `index` or a `number` may be a measurement too, but is then neither consecutive nor long.
        # One that names what it is an index of, as `price index` does, may be long as well.
        gaps = np.diff(np.sort(numbers))
        is_long = (
            is_named and not _MEASURED_INDEX.fullmatch(header) and numbers.min() >= 1000 and not (numbers % 1).any()
        )
        # Short ids are given out in order or within a narrow range, which a `Reynolds number` does not keep to.
        if _MEASURED_NUMBER.fullmatch(header) and 2 * numbers.min() < numbers.max() < MIN_LONG_ID:
            is_long = is_long and (np.diff(numbers) > 0).all()
        is_id = (gaps == 1).all() or (is_long and gaps.all())
        return f"it differs in every row, as an id does; {advice}" if is_id else None
    # The rows of a resumed model were saved without their ids, and the new ones go on from there.
    is_resumed = column.unknown[0]
    if len(numbers) < MIN_ROWS or not (is_resumed or numbers[0] in (0, 1)) or (np.diff(numbers) != 1).any():
        return None
    if is_resumed or _PLACEHOLDER.fullmatch(header):
        return f"it counts the rows, as an id does; {advice}"
    others = [it for other, it in table.cells.items() if other != name and it is not outcome]
    if is_sorted_by_target(outcome, others):
        return f"it counts rows that were sorted by the target, so it would give the target away; {advice}"
    return None


def _is_known_elsewhere(name: str, table: Table) -> bool:
    """Whether the background may speak of the column's values, or a rule compare them with another column's."""
    if table.declared.world or table.declared.rules or table.declared.vocabulary.kinds:
        return True
    names = {other: it.values for other, it in table.cells.items() if isinstance(it, Nominal)}
    own = set(names.pop(name, ())) - {UNKNOWN}
    return any(2 * len(own.intersection(values)) > len(own) for values in names.values())
