"""Amounts that remember how they were written, since a model or a target may need them as names."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from conceptlearn.core.columns import Amounts, Rows, Words, picked
from conceptlearn.formats.spellings import Spellings
from conceptlearn.formats.tables.texts import Texts
from conceptlearn.formats.tables.words import words_of


@dataclass(frozen=True, eq=False)
class Tidied(Amounts):
    """Dates, amounts with a unit, or those among which a word such as `n/a` was taken for unknown."""

    written: Texts = field(kw_only=True, repr=False)

    def take(self, rows: Rows) -> Tidied:
        written = replace(self.written, codes=picked(self.written.codes, rows), places=self.written.places.take(rows))
        return replace(self, amounts=picked(self.amounts, rows), written=written)

    def as_written(self) -> Words:
        return words_of(self.written, Spellings(()))
