"""Deciding whether a column holds numbers, dates or names."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from conceptlearn.core.columns import Amounts, Column, Words
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.table import Places
from conceptlearn.core.vocabulary import Domain, Vocabulary
from conceptlearn.formats.conventions import Conventions, Decimal
from conceptlearn.formats.spellings import Spellings
from conceptlearn.formats.tables.dates import Dates
from conceptlearn.formats.tables.numbers import Numbers
from conceptlearn.formats.tables.texts import Texts
from conceptlearn.formats.tables.words import texts_of, words_of

_MOST_SPELLINGS = 1000
_CELLS_TO_JUDGE_BY = 50
_LOOKS_MEASURED = r"(?i)^[-+(\u2212]?[$€£¥]? ?[0-9][-0-9/.,: ]*[%$€£)]?$"


class Typist:
    """Types the columns of one table. `warnings` gathers what the user may not expect."""

    def __init__(self, vocabulary: Vocabulary, places: Places, conventions: Conventions) -> None:
        self._vocabulary, self._places, self._conventions = vocabulary, places, conventions
        self.warnings: list[Problem] = []

    def columns(self, raw: Mapping[str, pl.Series], nominal: Collection[str]) -> dict[str, Column]:
        readings = {name: self._reading(name, series, name in nominal) for name, series in raw.items()}
        marks = {mark for reading in readings.values() if isinstance(reading, Numbers) for mark in reading.marks}
        return {name: self._column(name, reading, marks) for name, reading in readings.items()}

    def amounts(self, name: str, words: Words, is_date: bool) -> Column:
        """A column that was taken for names, as the numbers or dates that it has to be."""
        texts = Texts(name, texts_of(words), words.codes, self._places)
        return self._column(name, _demanded(Dates(texts) if is_date else Numbers(texts)), ())

    def _reading(self, name: str, series: pl.Series, is_nominal: bool) -> Amounts | Numbers | Dates | Texts:
        declared = self._vocabulary.attributes.get(name, Domain()).type
        if series.dtype.is_float() and declared in ("any", "number", "range") and not is_nominal:
            return Amounts(series.to_numpy())
        texts = Texts.of(name, series, self._places)
        if declared in ("number", "range", "date"):
            return _demanded(Dates(texts) if declared == "date" else Numbers(texts))
        known = texts.cells.drop_nulls()
        if declared == "values" or is_nominal or not known.head(_CELLS_TO_JUDGE_BY).str.contains(r"\d").any():
            return texts
        if _starts_with_names(texts):
            return texts
        numbers = Numbers(texts)
        if not numbers.strangers.any():
            return texts if numbers.are_codes else numbers
        dates = Dates(texts)
        if not dates.strangers.any():
            return dates
        self._warn_if_nearly_ordered(texts, min(numbers.strangers, dates.strangers, key=pl.Series.sum))
        return texts

    def _warn_if_nearly_ordered(self, texts: Texts, strangers: pl.Series) -> None:
        known = texts.cells.count()
        nearly = max(known - int(strangers.sum()), int(texts.cells.str.contains(_LOOKS_MEASURED).sum()))
        if nearly >= 4 and nearly >= 0.7 * known:
            cell, place = texts.first(strangers)
            message = f"column '{texts.name}' is read as names, with no order, since '{cell}' is no number or date"
            self.warnings.append(Problem(f"{message}; an unknown value is written ? or left empty", place, True))

    def _column(self, name: str, reading: Amounts | Numbers | Dates | Texts, marks: Collection[Decimal]) -> Column:
        if isinstance(reading, Texts):
            return words_of(reading, Spellings.declared(name, self._vocabulary))
        if isinstance(reading, Numbers):
            reading = _spread(reading.texts, reading.amounts(self._conventions.decimal, marks), is_date=False)
        elif isinstance(reading, Dates):
            reading = _spread(reading.texts, reading.amounts(self._conventions.dates), is_date=True)
        if (infinite := np.isinf(reading.amounts)).any():
            message = f"column '{name}' holds an infinite number; write a finite one, or ? for an unknown value"
            raise InputError(message, self._places.of(int(infinite.argmax())))
        return reading


def _starts_with_names(texts: Texts) -> bool:
    """Spares a long column, such as one of ids, the search for numbers and dates."""
    first = replace(texts, cells=texts.cells.drop_nulls().head(_CELLS_TO_JUDGE_BY))
    if len(first.cells) < _CELLS_TO_JUDGE_BY or first.cells.str.contains(_LOOKS_MEASURED).any():
        return False
    return Numbers(first).strangers.all() and Dates(first).strangers.all()


def _demanded(reading: Numbers | Dates) -> Numbers | Dates:
    if reading.strangers.any():
        cell, place = reading.texts.first(reading.strangers)
        kind = "date" if isinstance(reading, Dates) else "number"
        raise InputError(f"column '{reading.texts.name}' holds {kind}s, but '{cell}' is not one", place)
    return reading


def _spread(texts: Texts, distinct: pl.Series, is_date: bool) -> Amounts:
    amounts, spellings = distinct.to_numpy(), {}
    if len(amounts) <= _MOST_SPELLINGS:
        rarest_first = np.argsort(texts.counts, kind="stable") if distinct.is_duplicated().any() else slice(None)
        cells = texts.cells.to_numpy()[rarest_first]
        spellings = {x: cell for x, cell in zip(amounts[rarest_first].tolist(), cells, strict=True) if cell}
    return Amounts(amounts[texts.codes], is_date, spellings)
