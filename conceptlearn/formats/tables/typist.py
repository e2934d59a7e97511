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
from conceptlearn.formats.tables.tidied import Tidied
from conceptlearn.formats.tables.words import texts_of, words_of

_MOST_SPELLINGS = 1000
_CELLS_TO_JUDGE_BY = 50
_LOOKS_MEASURED = r"(?i)^[-+(\u2212]?[$€£¥]? ?[0-9][-0-9/.,: ]*[%$€£)]?$"
_NO_AMOUNT = r"(?i)^(n[./]?a\.?|<na>|nat|null|missing|unknown|[-.\u2013\u2014]+|#n/a|#[a-z/0]+[!?])$"
"""What people, programs and spreadsheets write where a number or a date is lacking."""
_AMOUNTS_A_STRAY = 20
_ADVICE = "an unknown value is written ? or left empty"


class Typist:
    """Types the columns of one table. `warnings` gathers what the user may not expect."""

    def __init__(self, vocabulary: Vocabulary, places: Places, conventions: Conventions) -> None:
        self._vocabulary, self._places, self._conventions = vocabulary, places, conventions
        self._tidied: dict[str, Texts] = {}
        """The columns that could have been names, as they were written."""
        self.warnings: list[Problem] = []

    def columns(
        self, raw: Mapping[str, pl.Series], nominal: Collection[str], learned: Collection[str]
    ) -> dict[str, Column]:
        """The type of a `learned` column is a model's finding, not its user's demand."""
        readings = {name: self._reading(name, cells, name in nominal, name in learned) for name, cells in raw.items()}
        marks = {mark for reading in readings.values() if isinstance(reading, Numbers) for mark in reading.marks}
        return {name: self._column(name, reading, marks) for name, reading in readings.items()}

    def amounts(self, name: str, words: Words, is_date: bool) -> Column:
        """A column that was taken for names, as the numbers or dates that it has to be."""
        texts = _without_blanks(Texts(name, texts_of(words), words.codes, self._places))
        return self._column(name, _demanded(Dates(texts) if is_date else Numbers(texts)), ())

    def _reading(
        self, name: str, series: pl.Series, is_nominal: bool, is_learned: bool
    ) -> Amounts | Numbers | Dates | Texts:
        declared = self._vocabulary.attributes.get(name, Domain()).type
        if series.dtype.is_float() and declared in ("any", "number", "range") and not is_nominal:
            return Amounts(series.to_numpy())
        texts = Texts.of(name, series, self._places)
        if declared in ("number", "range", "date"):
            reading = (Dates if declared == "date" else Numbers)(_without_blanks(texts))
            return _demanded(self._without_strays(reading) if is_learned else reading)
        if declared == "values" or is_nominal or _starts_with_names(texts):
            return texts
        found = self._measured(texts)
        if found is not None and (found.texts is not texts or isinstance(found, Dates) or found.has_units):
            self._tidied[name] = texts
        return found or texts

    def _measured(self, texts: Texts) -> Numbers | Dates | None:
        filled = _without_blanks(texts)
        if filled is not texts and filled.cells.drop_nulls().n_unique() < 2:
            return None  # as in a column of `1` and `-`
        reading: Numbers | Dates = Numbers(filled)
        if reading.strangers.any():
            reading = min(reading, Dates(filled), key=lambda it: it.strangers.sum())
        if isinstance(reading, Numbers) and reading.are_codes:
            return None
        reading = self._without_strays(reading)
        if reading.strangers.any():
            self._warn_if_nearly_ordered(filled, reading.strangers)
            return None
        doubt = reading.mixed_units() if isinstance(reading, Numbers) else reading.doubt(self._conventions.dates)
        if doubt and texts.name not in self._vocabulary.attributes:
            self.warnings.append(Problem(f"{_as_names(texts)}, since {doubt[0]}", doubt[1], True))
        return None if doubt else reading

    def _without_strays(self, reading: Numbers | Dates) -> Numbers | Dates:
        """A few words among many different amounts, such as `pending`, stand where an amount is lacking."""
        texts, strays = reading.texts, reading.strangers
        if not strays.any() or texts.cells.filter(strays).str.contains(r"\d").any():  # `>100` is no lack of an amount
            return reading
        words, rows = texts.cells.filter(strays).n_unique(), texts.counts[strays.to_numpy()].sum()
        is_rare = rows * _AMOUNTS_A_STRAY <= len(texts.codes)
        if not is_rare or words * _AMOUNTS_A_STRAY > texts.cells.drop_nulls().n_unique() - words:
            return reading
        (cell, place), others = texts.first(strays), f" and {words - 1:,} more" * (words > 1)
        message = f"column '{texts.name}' holds {_noun(reading)}s, so unknown is read for '{cell}'{others}"
        self.warnings.append(Problem(message, place, True))
        return type(reading)(texts.without(strays))

    def _warn_if_nearly_ordered(self, texts: Texts, strangers: pl.Series) -> None:
        known = texts.cells.count()
        nearly = max(known - int(strangers.sum()), int(texts.cells.str.contains(_LOOKS_MEASURED).sum()))
        if nearly >= 4 and nearly >= 0.7 * known:
            cell, place = texts.first(strangers)
            message = f"{_as_names(texts)}, since '{cell}' is no number or date"
            self.warnings.append(Problem(f"{message}; {_ADVICE}", place, True))

    def _column(self, name: str, reading: Amounts | Numbers | Dates | Texts, marks: Collection[Decimal]) -> Column:
        if isinstance(reading, Texts):
            return words_of(reading, Spellings.declared(name, self._vocabulary))
        if isinstance(reading, Numbers):
            if mixed := reading.mixed_units():
                raise InputError(f"column '{name}' holds numbers, but {mixed[0]}", mixed[1])
            reading = _spread(reading.texts, reading.amounts(self._conventions.decimal, marks), is_date=False)
        elif isinstance(reading, Dates):
            reading = _spread(reading.texts, reading.amounts(self._conventions.dates), is_date=True)
        if (infinite := np.isinf(reading.amounts)).any():
            message = f"column '{name}' holds an infinite number; write a finite one, or ? for an unknown value"
            raise InputError(message, self._places.of(int(infinite.argmax())))
        if name in self._tidied:
            return Tidied(reading.amounts, reading.is_date, reading.spellings, written=self._tidied[name])
        return reading


def _without_blanks(texts: Texts) -> Texts:
    return texts.without(texts.cells.str.contains(_NO_AMOUNT))


def _starts_with_names(texts: Texts) -> bool:
    """Spares a long column, such as one of ids, the search for numbers and dates."""
    first = replace(texts, cells=texts.cells.drop_nulls().head(_CELLS_TO_JUDGE_BY))
    if not first.cells.str.contains(r"\d").any():
        return True
    if len(first.cells) < _CELLS_TO_JUDGE_BY or first.cells.str.contains(_LOOKS_MEASURED).any():
        return False
    return Numbers(first).strangers.all() and Dates(first).strangers.all()


def _as_names(texts: Texts) -> str:
    return f"column '{texts.name}' is read as names, with no order"


def _noun(reading: Numbers | Dates) -> str:
    return "date" if isinstance(reading, Dates) else "number"


def _demanded(reading: Numbers | Dates) -> Numbers | Dates:
    if reading.strangers.any():
        cell, place = reading.texts.first(reading.strangers)
        message = f"column '{reading.texts.name}' holds {_noun(reading)}s, but '{cell}' is not one"
        raise InputError(f"{message}; {_ADVICE}", place)
    return reading


def _spread(texts: Texts, distinct: pl.Series, is_date: bool) -> Amounts:
    amounts, spellings = distinct.to_numpy(), {}
    if len(amounts) <= _MOST_SPELLINGS:
        rarest_first = np.argsort(texts.counts, kind="stable") if distinct.is_duplicated().any() else slice(None)
        cells = texts.cells.to_numpy()[rarest_first]
        spellings = {x: cell for x, cell in zip(amounts[rarest_first].tolist(), cells, strict=True) if cell}
    return Amounts(amounts[texts.codes], is_date, spellings)
