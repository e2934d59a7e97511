"""Choosing a table's target: its classes and the positive one."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from conceptlearn.core.columns import INFINITY, Column, Nominal, Numeric, negated_class
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError, Place, did_you_mean
from conceptlearn.core.table import Table
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.formats.identifiers import identifiers, personal_data
from conceptlearn.formats.spellings import (
    ANSWERS,
    BLANK,
    KnownValues,
    Spellings,
    matched_names,
    respelt,
    spell_list,
    with_one_yes_and_no,
)

MAX_CLASSES, MAX_RARE_CLASSES = 2000, 100
"""Classes are rare if they have fewer than two rows on average, as in a column of free text."""
MAX_CLASSES_UNASKED, MAX_RARE_CLASSES_UNASKED = 1000, 20
"""The same for a column that is the target only because it is the last."""
_MAX_NUMBERED_CLASSES = 10
_OPPOSITES = [("yes", "no"), ("true", "false"), ("positive", "negative"), ("pos", "neg"), ("1", "0"), ("1", "-1")]
_OPPOSITES += [("+1", "-1"), ("+", "-"), ("y", "n"), ("t", "f"), ("tested_positive", "tested_negative")]
_LOOKALIKES = ("Na", "Nan", "Nat", "nat", "NAT")
"""Names that only resemble the marks of a missing value."""
_ANSWER_WORDS = {word for ways in ANSWERS for word in ways}
_POSITIVE_BESIDE_ANYTHING = ("yes", "true", "positive")


def with_target(table: Table, target: str, positive: str | None = None) -> Table:
    """The table as examples of one column. Without a `positive`, stated or evident, no row has a label."""
    name = matched_names([target.strip()], table.cells)[target.strip()]
    if name not in table.cells:
        hint = did_you_mean(name, table.cells).replace("?", "? The") or "; the"
        raise InputError(
            f"there is no column '{target}'{hint} columns are {spell_list(table.cells)}", start_of_table(table)
        )
    outcome, declared = table.cells[name], table.declared.vocabulary.attributes
    if positive is not None or _holds_classes(outcome):
        listed_classes = declared.get(name, AttributeDomain()).values
        outcome = with_one_yes_and_no(as_classes(outcome, listed_classes), listed_classes)
    classes = classes_by_frequency(outcome)
    chosen = evident_positive(classes) if positive is None else _stated_positive(positive, classes, name, table)
    if isinstance(outcome, Nominal) and chosen is not None and len({*classes, chosen}) > 2:
        outcome = outcome.against_the_rest(chosen)
    return replace(table, left_out=identifiers(table, name)).aimed(name, outcome, chosen)


def target_of(table: Table, earlier: Target | None = None) -> Target:
    """What a model of the table predicts. A lone class gets an opposite, so that there is a way to say no."""
    classes, positive = classes_by_frequency(table.outcome), table.positive
    if earlier is not None:
        classes = tuple(dict.fromkeys(earlier.classes + classes))
    if positive is not None and len({*classes, positive}) > 2:
        classes = tuple(dict.fromkeys(name if name == positive else negated_class(positive) for name in classes))
    if positive is not None and positive not in classes:
        classes = (*classes, positive)
    elif positive is not None and len(classes) == 1:
        classes = (positive, _opposite(positive, dict(reversed(_OPPOSITES))) or negated_class(positive))
    return Target(table.concept, classes, positive)


def as_classes(column: Column, settled: Collection[Term] = ()) -> Nominal:
    """The cells as text. A mark of a missing value, such as R's `NA`, is no class unless it is `settled` as one."""
    words = respelt(column.as_written(), KnownValues(())) if isinstance(column, Numeric) else column
    names = [value if value is UNKNOWN else str(value) for value in words.values]
    blanks = _blanks(words) - set(settled)
    return words.renamed([UNKNOWN if name in blanks else name for name in names])


def _blanks(words: Nominal) -> set[str]:
    names = {value for value in words.values if isinstance(value, str)}
    blanks = set(filter(re.compile(BLANK).match, names)) if len(names) <= MAX_CLASSES else set()
    others = names - blanks
    could_be_classes = {name for name in blanks if name.lower() in ("unknown", "missing") or name in _LOOKALIKES}
    if others and all(len(name) == 2 and name.isalpha() and name.isupper() and name != "NO" for name in others):
        could_be_classes.add("NA")  # North America, beside EU and AS
    if len(others) < 2 or not all(name.lstrip("-").isdecimal() or name.lower() in _ANSWER_WORDS for name in others):
        could_be_classes |= {name for name in blanks if not any(map(str.isalpha, name))}  # as in `+` and `-`
    return blanks - could_be_classes


def check_learnable(table: Table, is_chosen: bool) -> None:
    """Refuse a table that no model can be learned from. The target `is_chosen` if the user named it."""
    _check_target(table, is_chosen)
    if table.left_out and not table.columns and not table.declared.rules:
        name, why = next(iter(table.left_out.items()))
        raise InputError(f"no column is left to learn from; '{name}' is left out because {why}", start_of_table(table))


def _check_target(table: Table, is_chosen: bool) -> None:
    outcome, name = table.outcome, table.concept
    if isinstance(outcome, Numeric) and (infinite := abs(outcome.amounts) == INFINITY).any():
        message = f"the target '{name}' holds an infinite number, which cannot be predicted; leave the cell empty"
        raise InputError(message, table.places.of(int(infinite.argmax())))
    if not isinstance(outcome, Nominal):
        return
    classes, rows = int(np.count_nonzero(outcome.counts)), len(table) - int(outcome.unknown.sum())
    most, most_rare = (MAX_CLASSES, MAX_RARE_CLASSES) if is_chosen else (MAX_CLASSES_UNASKED, MAX_RARE_CLASSES_UNASKED)
    if classes > most_rare and 2 * classes > rows:
        fault = f"has {classes:,} different values in {rows:,} rows, as free text or an id has"
    elif classes > most:
        fault = f"has {classes:,} different values" + (f", and the limit is {most:,} classes" if is_chosen else "")
    elif not is_chosen and (kind := personal_data(name, outcome)):
        fault = f"holds {kind}"
    else:
        return
    subject = f"the target '{name}'" if is_chosen else f"the last column, '{name}', is taken for the target, but it"
    advice = f"name the column to predict with --target (the columns are {spell_list(table.cells)})"
    raise InputError(f"{subject} {fault}; {advice}", start_of_table(table))


def classes_by_frequency(outcome: Column | None) -> tuple[str, ...]:
    """Commonest first."""
    if not isinstance(outcome, Nominal):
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
    classes, name = classes_by_frequency(table.outcome), table.concept
    if isinstance(table.outcome, Numeric) and not table.outcome.unknown.all():
        return InputError(
            f"the target '{name}' holds numbers, but this method needs classes; use --method tree, or name another "
            f"target with --target (the columns are {spell_list(table.cells)}), or one value with --positive",
            start_of_table(table),
        )
    if not classes:
        return InputError(
            f"no row has a value in the target column '{name}'; name another with --target", start_of_table(table)
        )
    message = f"it is not evident which class of '{name}' is the positive one; give --positive with one of"
    return InputError(f"{message} {spell_list(classes)}, or use --method tree", start_of_table(table))


def start_of_table(table: Table) -> Place:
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
    if (
        chosen not in classes
        and chosen not in table.declared.vocabulary.attributes.get(target, AttributeDomain()).values
    ):
        hint = did_you_mean(positive, classes[:2000]).replace("?", "? Its") or "; its"
        raise InputError(
            f"'{positive}' is not a class of '{target}'{hint} classes are {spell_list(classes)}", start_of_table(table)
        )
    return chosen


def _holds_classes(column: Column) -> bool:
    """Numbers are classes where there are two at most, or a few whole ones that recur."""
    if isinstance(column, Nominal):
        return True
    if len(np.unique(column.amounts[:1000])) > _MAX_NUMBERED_CLASSES + 1:
        return False
    distinct = np.unique(column.amounts)
    distinct = distinct[~np.isnan(distinct)]
    is_few = len(distinct) <= min(_MAX_NUMBERED_CLASSES, len(column) / 2)
    return len(distinct) <= 2 or (is_few and not (distinct % 1).any())
