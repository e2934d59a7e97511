"""Amounts that remember how they were written, since a model or a target may need them as names."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from conceptlearn.core.columns import Nominal, Numeric, Rows, items_at
from conceptlearn.formats.tables.nominal import as_written
from conceptlearn.formats.tables.texts import Texts


@dataclass(frozen=True, eq=False)
class FormattedNumeric(Numeric):
    """Dates, amounts with a unit or a guessed decimal mark, or those among which `n/a` was taken for unknown."""

    written: Texts = field(kw_only=True, repr=False)
    separator: str | None = field(default=None, kw_only=True)
    """That of the file, which is a sign of its decimal mark."""

    def take(self, rows: Rows) -> FormattedNumeric:
        written = replace(self.written, codes=items_at(self.written.codes, rows), places=self.written.places.take(rows))
        return replace(self, amounts=items_at(self.amounts, rows), written=written)

    def as_written(self) -> Nominal:
        return as_written(self.written)
