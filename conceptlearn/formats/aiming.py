"""Choosing a table's target: its classes, the positive one, and the columns that only name the rows."""

import re
from dataclasses import replace

import numpy as np

from conceptlearn.core.columns import Amounts, Column, Words
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError, Place, did_you_mean
from conceptlearn.core.table import Table
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.core.vocabulary import Domain
from conceptlearn.formats.spellings import ANSWERS, Spellings, listed, matched_names, with_one_yes_and_no

_LEAST_ROWS_WITH_IDS = 20
_MOST_ROWS_AN_ID = 5
_CALLED_AN_ID = re.compile(r"(?:\b|_)(?i:id)$|[a-z]I[dD]$")
_MOST_NUMBERED_CLASSES = 10
_OPPOSITES = [("yes", "no"), ("true", "false"), ("positive", "negative"), ("pos", "neg"), ("1", "0"), ("1", "-1")]
_OPPOSITES += [("+1", "-1"), ("+", "-"), ("y", "n"), ("t", "f"), ("tested_positive", "tested_negative")]
_POSITIVE_BESIDE_ANYTHING = ("yes", "true", "positive")


def aimed_at(table: Table, target: str, positive: str | None = None) -> Table:
    """The table as examples of one column. Without a `positive`, stated or evident, no row has a label."""
    name = matched_names([target.strip()], table.cells)[target.strip()]
    if name not in table.cells:
        hint = did_you_mean(name, table.cells).replace("?", "? The") or "; the"
        raise InputError(f"there is no column '{target}'{hint} columns are {listed(table.cells)}", top_of(table))
    outcome, declared = table.cells[name], table.declared.vocabulary.attributes
    if positive is not None or _holds_classes(outcome):
        outcome = with_one_yes_and_no(as_classes(outcome), declared.get(name, Domain()).values)
    classes = classes_of(outcome)
    chosen = evident_positive(classes) if positive is None else _stated_positive(positive, classes, name, table)
    return replace(table, left_out=_ids(table, name)).aimed(name, outcome, chosen)


def target_of(table: Table, earlier: Target | None = None) -> Target:
    """What a model of the table predicts. A lone class gets an opposite, so that there is a way to say no."""
    classes, positive = classes_of(table.outcome), table.positive
    if earlier is not None:
        made_up = {f"not {positive}"} if set(classes) - {positive} else set()
        classes = tuple(name for name in dict.fromkeys(earlier.classes + classes) if name not in made_up)
    if positive is not None and positive not in classes:
        classes = (*classes, positive)
    elif positive is not None and len(classes) == 1:
        classes = (positive, _opposite(positive, dict(reversed(_OPPOSITES))) or f"not {positive}")
    return Target(table.concept, classes, positive)


def as_classes(column: Column) -> Words:
    words = column.as_written() if isinstance(column, Amounts) else column
    return words.renamed([value if value is UNKNOWN else str(value) for value in words.values])


def classes_of(outcome: Column | None) -> tuple[str, ...]:
    """Commonest first."""
    if not isinstance(outcome, Words):
        return ()
    counts = dict(zip(outcome.values, outcome.counts.tolist(), strict=True))
    present = (value for value, count in counts.items() if count and isinstance(value, str))
    return tuple(sorted(present, key=lambda value: (-counts[value], value)))


def evident_positive(classes: tuple[str, ...]) -> str | None:
    """The class whose own spelling says that it is the positive one.

    >>> [evident_positive(classes) for classes in [("No", "Yes"), ("0", "1"), ("1", "2"), ("FALSE",)]]
    ['Yes', '1', None, 'TRUE']
    """
    plain = {_plain(name): name for name in classes[:3]}
    if len(classes) > 2 or len(plain) < len(classes):
        return None
    for positive, negative in _OPPOSITES:
        if positive in plain and plain.keys() <= {positive, negative}:
            return plain[positive]
    if len(classes) == 1:
        return _opposite(classes[0], {negative: positive for positive, negative in reversed(_OPPOSITES)})
    evident = [plain[word] for word in _POSITIVE_BESIDE_ANYTHING if word in plain]
    return evident[0] if len(evident) == 1 else None


def no_positive(table: Table) -> InputError:
    """Why a method that tells positives from negatives cannot learn this target."""
    classes, name = classes_of(table.outcome), table.concept
    if isinstance(table.outcome, Amounts) and not table.outcome.unknown.all():
        return InputError(
            f"the target '{name}' holds numbers, but this method needs classes; use --method tree, or name another "
            f"target with --target (the columns are {listed(table.cells)}), or one value with --positive",
            top_of(table),
        )
    if not classes:
        return InputError(
            f"no row has a value in the target column '{name}'; name another with --target", top_of(table)
        )
    message = f"it is not evident which class of '{name}' is the positive one; give --positive with one of"
    return InputError(f"{message} {listed(classes)}, or use --method tree", top_of(table))


def top_of(table: Table) -> Place:
    return Place(str(table.places.files.values[0]))


def _plain(name: str) -> str:
    return name.casefold().removesuffix(".0").removesuffix(",0")


def _opposite(name: str, opposites: dict[str, str]) -> str | None:
    word = opposites.get(_plain(name))
    return word and (word.upper() if name.isupper() else word.title() if name.istitle() else word)


def _stated_positive(positive: str, classes: tuple[str, ...], target: str, table: Table) -> str:
    chosen = str(Spellings(classes).of(positive.strip(), positive))
    ways = next((ways for ways in ANSWERS if chosen.lower() in ways and chosen not in classes), ())
    chosen = next((name for name in classes if name.lower() in ways), chosen)
    if chosen not in classes and chosen not in table.declared.vocabulary.attributes.get(target, Domain()).values:
        hint = did_you_mean(positive, classes[:2000]).replace("?", "? Its") or "; its"
        raise InputError(
            f"'{positive}' is not a class of '{target}'{hint} classes are {listed(classes)}", top_of(table)
        )
    return chosen


def _holds_classes(column: Column) -> bool:
    """Numbers are classes where there are two at most, or a few whole ones that recur."""
    if isinstance(column, Words):
        return True
    if len(np.unique(column.amounts[:1000])) > _MOST_NUMBERED_CLASSES + 1:
        return False
    distinct = np.unique(column.amounts)
    distinct = distinct[~np.isnan(distinct)]
    is_few = len(distinct) <= min(_MOST_NUMBERED_CLASSES, len(column) / 2)
    return len(distinct) <= 2 or (is_few and not (distinct % 1).any())


def _ids(table: Table, target: str) -> dict[str, str]:
    """The columns that only name the rows, each with the reason. Some attribute must remain."""
    declared, others = table.declared.vocabulary.attributes, [name for name in table.cells if name != target]
    ids = {}
    for name in others if len(table) >= _LEAST_ROWS_WITH_IDS else ():
        if declared.get(name, Domain()) == Domain():
            column = _since_resuming(table.cells[name])
            if _is_id(name, column):
                ids[name] = "it differs in every row, as an id does"
            elif isinstance(column, Words) and _nearly_all_differ(column) and not _is_known_elsewhere(name, table):
                ids[name] = "it differs in nearly every row, as an id does"
    return ids if len(ids) < len(others) else {}


def _since_resuming(column: Column) -> Column:
    """The rows of a resumed model were saved without their ids."""
    if column.take(slice(1)).unknown[0] and not (unknown := column.unknown)[-_LEAST_ROWS_WITH_IDS:].any():
        return column.take(slice(int(unknown.argmin()), None))
    return column


def _is_id(name: str, column: Column) -> bool:
    """Whether it differs in every row, and holds text, or whole numbers that are consecutive or are called an id."""
    if isinstance(column, Words):
        return len(column.values) >= len(column) and column.counts.max() == 1 and not column.unknown.any()
    amounts = column.amounts
    if column.is_date or (amounts[:_LEAST_ROWS_WITH_IDS] % 1).any():
        return False
    if _CALLED_AN_ID.search(name):
        return bool(np.diff(np.sort(amounts)).all())
    return bool(amounts.max() == amounts.min() + len(amounts) - 1 and (np.diff(np.sort(amounts)) == 1).all())


def _nearly_all_differ(column: Words) -> bool:
    least = 0.9 * len(column)
    if len(column.values) < least:
        return False
    counts = column.counts[[value is not UNKNOWN for value in column.values]]
    return bool(np.count_nonzero(counts) >= least and counts.max() <= _MOST_ROWS_AN_ID)


def _is_known_elsewhere(name: str, table: Table) -> bool:
    """Whether the background may speak of the column's names, or a rule compare them with another column's."""
    if table.declared.world or table.declared.rules or table.declared.vocabulary.kinds:
        return True
    names = {other: it.values for other, it in table.cells.items() if isinstance(it, Words)}
    own = set(names.pop(name))
    return any(2 * len(own.intersection(values)) > len(own) for values in names.values())
