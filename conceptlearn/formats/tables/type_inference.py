"""Deciding whether a column holds numbers, dates or names."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from conceptlearn.core.columns import INFINITY, Column, Nominal, Numeric
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import Places
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.formats.conventions import Conventions, DateOrder
from conceptlearn.formats.identifiers import personal_data
from conceptlearn.formats.notations import check_unit, notation_of
from conceptlearn.formats.spellings import ANSWERS, BLANK, KnownValues
from conceptlearn.formats.tables.dates import Dates, doubt_of_century
from conceptlearn.formats.tables.durations import Durations
from conceptlearn.formats.tables.locale import Locale
from conceptlearn.formats.tables.numbers import Numbers, NumbersWithUnits
from conceptlearn.formats.tables.sheet import SECONDS
from conceptlearn.formats.tables.texts import FormattedNumeric, Texts, as_written, nominal_of, texts_of

MAX_MEASURES_AS_NAMES = 20
_MAX_SPELLINGS = 1000
_CELLS_TO_JUDGE_BY = 50
_LOOKS_MEASURED = r"(?i)^[-+(\u2212]?[$€£¥]? ?[0-9][-0-9/.,: ]*[%$€£)]?$"
_AMOUNTS_A_STRAY = 20
"""With fewer amounts for each word, the words are values and not marks of a missing one."""
_BITS = {rf"(?i)^({'|'.join(ways)})$": bit for ways, bit in zip(ANSWERS, "10", strict=True)}
"""What yes and no are in a column that was learned from 1 and 0."""
_ADVICE = "an unknown value is written ? or left empty"


class TypeInference:
    """Types the columns of one table.

    `notations` gathers how each was written, and `warnings` what the user may not expect.
    If it `may_defer`, dates of unknown order are not refused but marked with their `doubt`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        places: Places,
        conventions: Conventions,
        separator: str | None = None,
        may_defer: bool = False,
    ) -> None:
        self._vocabulary, self._places, self._conventions = vocabulary, places, conventions
        self._separator, self._may_defer = separator, may_defer
        self._locale = Locale(conventions, vocabulary.notations, separator)
        self._written: dict[str, Texts] = {}
        """The cells of those numeric columns that a model may need as names."""
        self.notations: dict[str, Notation] = {}
        self.warnings: list[Problem] = []

    def columns(
        self,
        raw: Mapping[str, pl.Series],
        nominal: Collection[str],
        learned: Collection[str],
        verbatim: Collection[str],
    ) -> dict[str, Column]:
        """A `learned` column has its type from a model, so it may hold stray words, and its spellings are kept."""
        readings = {
            name: self._reading(name, cells, name in nominal, name in learned, name in verbatim)
            for name, cells in raw.items()
        }
        for name, reading in readings.items():
            self._locale.observe(name, reading)
        return {name: self._column(name, reading, name in learned) for name, reading in readings.items()}

    def amounts(self, name: str, words: Nominal, is_date: bool) -> Column:
        """A column that was read without the model, as the numbers or dates that the model expects."""
        reading = self._expected(Texts(name, texts_of(words), words.codes, self._places), is_date)
        return self._column(name, _fully_parsed(self._without_strays(reading)), is_learned=True)

    def _reading(
        self, name: str, series: pl.Series, is_nominal: bool, is_learned: bool, is_verbatim: bool
    ) -> Numeric | Numbers | Dates | Texts:
        declared = self._vocabulary.attributes.get(name, AttributeDomain()).type
        if series.dtype.is_float() and declared in ("any", "number", "range") and not is_nominal:
            return Numeric(series.to_numpy())
        texts = Texts.of(name, series, self._places, is_verbatim)
        if declared in ("number", "range", "date"):
            reading = self._expected(texts, is_date=declared == "date")
            return _fully_parsed(self._without_strays(reading) if is_learned else reading)
        if declared == "values" or is_nominal or _starts_with_names(texts):
            return texts
        found = self._measured(texts)
        if found is not None and (found.texts is not texts or _loses_spelling(found)):
            self._written[name] = texts
        return found or texts

    def _expected(self, texts: Texts, is_date: bool) -> Numbers | Dates:
        """The reading of a column whose type is declared or learned."""
        filled = _without_blanks(texts)
        if is_date:
            return Dates(filled)
        learned = self._vocabulary.notations.get(texts.name, Notation())
        if (learned.decimal, learned.unit, learned.largest) == ("none", None, 1):
            for answer, bit in _BITS.items():
                filled = replace(filled, cells=filled.cells.str.replace(answer, bit))
        numbers = Numbers(filled)
        if not numbers.unparsed.any():
            return numbers
        measures, durations = NumbersWithUnits(filled), Durations(filled)
        is_in_seconds = measures.unit == SECONDS and not measures.unparsed.any() and not measures.mixed_units()
        if learned.unit == SECONDS and not is_in_seconds and durations.unparsed.sum() < filled.cells.count():
            return durations
        return min(numbers, measures, durations, key=lambda it: it.unparsed.sum())

    def _measured(self, texts: Texts) -> Numbers | Dates | None:
        filled = _without_blanks(texts)
        if filled is not texts and filled.cells.drop_nulls().n_unique() < 2:
            return None  # as in a column of `1` and `-`
        reading: Numbers | Dates = Numbers(filled)
        if reading.unparsed.any():
            reading = min(reading, Dates(filled), key=lambda it: it.unparsed.sum())
        if reading.unparsed.any() and _is_varied(filled):
            measures = _measures(filled)
            may_be_duration = self._vocabulary.notations.get(texts.name, Notation()).unit == SECONDS
            if measures and not measures.mixed_units() and (measures.unit == SECONDS or not may_be_duration):
                return measures
            reading = min(reading, Durations(filled), measures or reading, key=lambda it: it.unparsed.sum())
        if isinstance(reading, Numbers) and reading.are_codes and not reading.are_clock_times:
            return None
        reading = self._without_strays(reading)
        if reading.unparsed.any():
            self._warn_if_nearly_ordered(filled, reading.unparsed)
            return None
        order = self._stated_order(texts.name)
        doubt = (
            (reading.mixed_units() or reading.twin_codes()) if isinstance(reading, Numbers) else reading.doubt(order)
        )
        if doubt and texts.name not in self._vocabulary.attributes:
            self.warnings.append(Problem(f"{_as_names(texts)}, since {doubt[0]}", doubt[1], True))
        return None if doubt else reading

    def _stated_order(self, name: str) -> DateOrder | None:
        return self._conventions.dates or self._vocabulary.notations.get(name, Notation()).dates

    def _without_strays(self, reading: Numbers | Dates) -> Numbers | Dates:
        """A few words among many different amounts, such as `pending`, are read as missing values."""
        texts, strays = reading.texts, reading.unparsed
        if not strays.any() or texts.cells.filter(strays).str.contains(r"\d").any():  # `>100` is no lack of an amount
            return reading
        words, rows = texts.cells.filter(strays).n_unique(), texts.counts[strays.to_numpy()].sum()
        is_rare = rows * _AMOUNTS_A_STRAY <= len(texts.codes)
        if not is_rare or words * _AMOUNTS_A_STRAY > texts.cells.drop_nulls().n_unique() - words:
            return reading
        cell, place = texts.first(strays)
        others = f" and {words - 1:,} more" if words > 1 else ""
        message = f"column '{texts.name}' holds {_noun(reading)}s, so unknown is read for '{cell}'{others}"
        self.warnings.append(Problem(message, place, True))
        return type(reading)(texts.without(strays))

    def _warn_if_nearly_ordered(self, texts: Texts, unparsed: pl.Series) -> None:
        if personal_data(texts.name, as_written(texts)):
            return  # the column is left out, and the warning would quote from it
        known = texts.cells.count()
        nearly = max(known - int(unparsed.sum()), int(texts.cells.str.contains(_LOOKS_MEASURED).sum()))
        if nearly >= 4 and nearly >= 0.7 * known:
            cell, place = texts.first(unparsed)
            why = doubt_of_century(cell) or f"'{cell}' is no number or date; {_ADVICE}"
            self.warnings.append(Problem(f"{_as_names(texts)}, since {why}", place, True))

    def _column(self, name: str, reading: Numeric | Numbers | Dates | Texts, is_learned: bool) -> Column:
        if isinstance(reading, Texts):
            if is_learned and name not in self._vocabulary.listed:
                return as_written(reading)
            words, warnings = nominal_of(reading, KnownValues.declared(name, self._vocabulary))
            self.warnings += warnings
            return words
        is_guessed = False
        if isinstance(reading, Dates):
            order = self._locale.order_of(reading)
            if doubt := reading.doubt(self._stated_order(name)):
                raise InputError(f"in column '{name}', {doubt[0]}", doubt[1])
            if not order and not reading.shown and reading.doubtful.any() and self._may_defer and name in self._written:
                self.notations[name] = Notation(dates=self._locale.suggested_order(reading))
                unknown = np.full(len(reading.texts.codes), np.nan)
                return FormattedNumeric(unknown, True, doubt=reading.refusal().problems[0], written=self._written[name])
            column, notation = (
                _numeric_column(reading.texts, reading.amounts(order), is_date=True),
                Notation(dates=order),
            )
        elif isinstance(reading, Durations):
            reading, is_guessed = reading.settled(self._vocabulary.notations.get(name)), True
            column = replace(
                _numeric_column(reading.texts, reading.amounts("point"), False), time_parts=reading.time_parts
            )
            notation = replace(notation_of(column, "point", reading.unit), time=reading.form)
        elif isinstance(reading, Numbers):
            if mixed := reading.mixed_units():
                raise InputError(f"column '{name}' holds numbers, but {mixed[0]}", mixed[1])
            mark, is_guessed = self._locale.mark_of(reading)
            if is_guessed:
                self._note_guess(reading, mark)
            column = self._finite(name, _numeric_column(reading.texts, reading.amounts(mark), is_date=False))
            notation = notation_of(column, mark, reading.unit)
        else:
            column = self._finite(name, reading)
            notation = notation_of(column)
        check_unit(name, column, notation, self._vocabulary.notations.get(name), self._places)
        self.notations[name] = notation
        if name not in self._written:
            return column
        written = self._written[name]
        return FormattedNumeric(
            column.amounts,
            column.is_date,
            column.spellings,
            time_parts=column.time_parts,
            written=written,
            is_guessed=is_guessed,
            separator=self._separator,
        )

    def _note_guess(self, numbers: Numbers, mark: str | None) -> None:
        name = numbers.texts.name
        self._written.setdefault(name, numbers.texts)
        if mark == "comma":
            cell, place = numbers.texts.first(numbers.doubtful)
            message = f"'{cell}' in column '{name}' is read as {cell.replace('.', '')}"
            self.warnings.append(Problem(f"{message}; if the point is decimal, give --decimal point", place, True))

    def _finite(self, name: str, column: Numeric) -> Numeric:
        if not (infinite := np.isinf(column.amounts)).any():
            return column
        message = f"column '{name}' holds an infinite number, which is read as {INFINITY} with its sign"
        self.warnings.append(Problem(message, self._places.of(int(infinite.argmax())), True))
        return replace(column, amounts=np.where(infinite, np.copysign(INFINITY, column.amounts), column.amounts))


def _without_blanks(texts: Texts) -> Texts:
    return texts.without(texts.cells.str.contains(BLANK))


def _loses_spelling(reading: Numbers | Dates) -> bool:
    """Whether the amounts alone would not give the cells back to a model that knows them as names."""
    return isinstance(reading, Dates) or reading.has_units or reading.are_codes or bool(reading.twin_codes(min_rows=1))


def _starts_with_names(texts: Texts) -> bool:
    """Whether the first cells are all names, so that a long column of ids need not be parsed as numbers and dates."""
    first = replace(texts, cells=texts.cells.drop_nulls().head(_CELLS_TO_JUDGE_BY))
    if not first.cells.str.contains(r"\d").any():
        return True
    if len(first.cells) < _CELLS_TO_JUDGE_BY or first.cells.str.contains(_LOOKS_MEASURED).any():
        return False
    return all(reading(first).unparsed.all() for reading in (Numbers, Dates, Durations)) and not _measures(first)


def _is_varied(texts: Texts) -> bool:
    """A few cells that recur, such as `36 months` and `60 months`, read better as names."""
    return texts.cells.count() > min(MAX_MEASURES_AS_NAMES, len(texts.codes) / 2)


def _measures(texts: Texts) -> NumbersWithUnits | None:
    measures = NumbersWithUnits(texts)
    return (
        measures if measures.has_units_throughout and not measures.unparsed.any() and not measures.are_codes else None
    )


def _as_names(texts: Texts) -> str:
    return f"column '{texts.name}' is read as names, with no order"


def _noun(reading: Numbers | Dates) -> str:
    return "date" if isinstance(reading, Dates) else "number"


def _fully_parsed(reading: Numbers | Dates) -> Numbers | Dates:
    if reading.unparsed.any():
        cell, place = reading.texts.first(reading.unparsed)
        doubt = doubt_of_century(cell) if isinstance(reading, Dates) else None
        why = doubt or f"'{cell}' is not one; {_ADVICE}"
        raise InputError(f"column '{reading.texts.name}' holds {_noun(reading)}s, but {why}", place)
    return reading


def _numeric_column(texts: Texts, distinct: pl.Series, is_date: bool) -> Numeric:
    amounts, spellings = distinct.to_numpy(), {}
    if len(amounts) <= _MAX_SPELLINGS:
        rarest_first = np.argsort(texts.counts, kind="stable") if distinct.is_duplicated().any() else slice(None)
        cells = texts.cells.to_numpy()[rarest_first]
        spellings = {x: cell for x, cell in zip(amounts[rarest_first].tolist(), cells, strict=True) if cell}
    return Numeric(amounts[texts.codes], is_date, spellings)
