"""Numbers as people write them: with a decimal point or comma, thousands set apart, a currency or a percent sign."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property

import polars as pl

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.quoting import spell_name
from conceptlearn.formats.conventions import Decimal
from conceptlearn.formats.spellings import NARROW
from conceptlearn.formats.tables.sheet import FRAME, MAX_EXACT
from conceptlearn.formats.tables.texts import Texts

MAX_CODES = 30
MAX_UNITS = 5
MIN_ROWS_A_CODE = 3
MIN_MINUTES_OF_A_CLOCK = 40
_HHMM = r"^(([01]?[0-9]|2[0-3])[0-5][0-9]|2400)$"
_TIME_HEADER = re.compile(r"(?i)(time|zeit|hhmm|departure|arrival)[\W_]*(utc|local)?\W*$|^time[\W_]+of\b")
_SPACERS = " '\u2019\u00a0\u202f\u2009"
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)"
_SYMBOLS = {"USD": "$", "CAD": "$", "AUD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹"}
_MEASURED = r"^(.*[0-9]) ?([\p{L}°][\p{L}°/²³]{0,9})$"
_POWERS_OF_TEN = {
    word: power
    for power, words in {"e3": "k K thousand", "e6": "M mn Mio million", "e9": "B bn billion"}.items()
    for word in words.split()
}


class Numbers:
    """What each of a column's cells would be with a decimal point, and with a decimal comma."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        written = texts.cells.str.replace_many(NARROW | {"\u2212": "-", "\u221e": "inf"})
        if written.str.ends_with("-").any():  # as ledgers write a debt; a school mark such as `2-` has no decimals
            written = written.str.replace(r"^([0-9].*[.,][0-9]{2})-$", "-$1")
        cells, self._units = self._without_units(written)
        self._cells = cells
        self._by_point = _parsed(cells, ".", ",")
        self._by_comma = _parsed(cells, ",", ".") if cells.str.contains("[.,]").any() else self._by_point
        self.has_units = cells is not written
        # Most who put these signs first write a decimal point.
        self.suggests_point = self.has_units and bool(written.str.contains(r"^[-(]?[$£¥₹].*,").any())
        self.unparsed = cells.is_not_null() & self._by_point.is_null() & self._by_comma.is_null()
        """The known cells that are no number."""

    def _without_units(self, written: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The bare numbers, and each one's unit."""
        units = written.str.extract(f"({_CURRENCY}|%)")
        if units.count():
            return _bare(written), units.replace(_SYMBOLS)
        return _bare(written) if written.str.ends_with(")").any() else written, units

    @property
    def unit(self) -> str | None:
        units = self._units.drop_nulls()
        return units[0] if len(units) else None

    @property
    def has_units_throughout(self) -> bool:
        """Whether all the cells have a unit, or none has. Different single letters, as in `12A`, make codes."""
        units = self._units.filter(self._cells.is_not_null()).unique()
        if len(units) == 1:
            return True
        return not units.has_nulls() and len(units) <= MAX_UNITS and bool((units.str.len_chars() > 1).any())

    def mixed_units(self) -> tuple[str, Place] | None:
        """Amounts in two currencies cannot be put in order, and a 12 among percentages may or may not be 12%."""
        is_number = self._cells.is_not_null() & ~self.unparsed
        if not (has_unit := self._units.is_not_null() & is_number).any():
            return None
        cell, _ = self.texts.first(has_unit)
        unit = self._units.filter(self.texts.cells == cell)[0]
        is_odd = self._units != unit
        if unit == "%":
            is_odd = is_odd.fill_null(False) | (self._units.is_null() & (self._by_point.abs() > 1))
        if not (is_odd := is_odd & is_number).any():
            return None
        other, place = self.texts.first(is_odd)
        return f"it has both '{cell}' and '{other}'; keep to one unit", place

    def twin_codes(self, min_rows: int = MIN_ROWS_A_CODE) -> tuple[str, Place] | None:
        """Among a few recurring cells, `1.1` and `1.10` are two codes. `5` and `5.0` are one measurement."""
        if self.has_units or self._cells.count() > MAX_CODES or not self._by_point.is_duplicated().any():
            return None
        recurs = pl.Series(self.texts.counts >= min_rows) & self._cells.str.contains(r"^[0-9]+\.[0-9]+$")
        cells = pl.DataFrame({"cell": self._cells, "number": self._by_point}).filter(recurs).unique("cell")
        twins = cells.filter(pl.col("number").is_duplicated()).sort("number", "cell")
        # Where most numbers have two spellings, the rows come from two sources that round differently.
        if not 0 < twins["number"].n_unique() <= max(1, self._by_point.drop_nulls().n_unique() // 2):
            return None
        cell, other = twins["cell"].head(2)
        declaration = f"attribute {spell_name(self.texts.name)}: number"
        advice = f"if they are one number, give a .concept file that says `{declaration}`"
        return f"both '{cell}' and '{other}' recur, as codes do; {advice}", self.texts.first(self._cells == other)[1]

    @property
    def are_clock_times(self) -> bool:
        """Whether the cells are times such as `0647`, going by the header or by minutes that fill the hour."""
        cells = self._cells.drop_nulls()
        if not cells.str.contains(_HHMM).all():
            return False
        fill_the_day = cells.str.tail(2).n_unique() >= MIN_MINUTES_OF_A_CLOCK and cells.str.head(-2).n_unique() >= 8
        return fill_the_day or bool(_TIME_HEADER.search(self.texts.name))

    @property
    def are_codes(self) -> bool:
        """Whether a cell would lose a leading zero, or some of its many digits."""
        cells = self._cells
        is_long = cells.str.contains(r"^[+-]?[0-9]+$") & (self._by_point.abs() >= MAX_EXACT)
        return bool((cells.str.contains(r"^[+-]?0[0-9]") | is_long).any())

    @cached_property
    def shown(self) -> set[Decimal]:
        """The decimal marks that some cell can be read only by."""
        readings: dict[Decimal, pl.Series] = {
            "point": self._by_point.is_not_null() & self._by_comma.is_null(),
            "comma": self._by_comma.is_not_null() & self._by_point.is_null(),
        }
        return {mark for mark, cells in readings.items() if cells.any()}

    @cached_property
    def doubtful(self) -> pl.Series:
        """The cells, such as `1,234` and `8.500`, that the decimal mark decides."""
        return self._by_point.ne(self._by_comma).fill_null(False)

    @property
    def is_mostly_doubtful(self) -> bool:
        """Whether fewer rows show a mark than need one, so that the mark may be a slip."""
        shows = self._by_point.is_null() != self._by_comma.is_null()
        return bool(self.texts.counts[shows.to_numpy()].sum() < self.texts.counts[self.doubtful.to_numpy()].sum())

    @property
    def has_doubtful_comma(self) -> bool:
        return bool(self._cells.filter(self.doubtful).str.contains(",", literal=True).any())

    def guessed_mark(self, has_semicolons: bool) -> Decimal | None:
        """What the cells suggest where none shows the mark, or `None` if that is too little to go by.

        `8.500` has three decimals, unless a sign of thousands goes with it: whole numbers in the hundreds beside it,
        a last zero that the whole numbers lack, or a file with semicolons. One sign is a doubt, and two settle it.
        """
        if self.has_doubtful_comma:
            return "point" if self.suggests_point else None
        whole = self._by_point.filter(~self.doubtful).abs()
        if self.unit == "%" or (whole >= 1000).any():
            return "point"
        has_hundreds = (whole >= 100).any()
        has_last_zero = (whole > 0).any() and self._cells.filter(self.doubtful).str.ends_with("0").any()
        if has_hundreds and (has_last_zero or has_semicolons):
            return "comma"
        is_doubtful = has_hundreds or has_last_zero or has_semicolons or self.unit not in (None, "$", "£")
        return None if is_doubtful else "point"

    def refusal(self) -> InputError:
        cell, place = self.texts.first(self.doubtful)
        options = "--decimal point or --decimal comma"
        if place.file == FRAME:
            options += ", which in Python is cl.read(frame, decimal=...)"
        return InputError(
            f"'{cell}' in column '{self.texts.name}' could be {cell.replace(',', '').replace('.', '')} or "
            f"{cell.replace(',', '.')}; say which mark is decimal with {options}",
            place,
        )

    def amounts(self, mark: Decimal | None, otherwise: Collection[Decimal] = ()) -> pl.Series:
        """The `mark` decides the doubtful cells; without one, the marks that are shown do, or else the others."""
        is_comma = ({mark} if mark else self.shown or set(otherwise)) == {"comma"}
        first, second = (self._by_comma, self._by_point) if is_comma else (self._by_point, self._by_comma)
        return first.zip_with(first.is_not_null(), second)


class NumbersWithUnits(Numbers):
    """Numbers that are followed by a unit, as in `12.5 kg`, or by a multiplier, as in `1.9M`."""

    def _without_units(self, written: pl.Series) -> tuple[pl.Series, pl.Series]:
        bare, units = written.str.replace(_MEASURED, "$1"), written.str.extract(_MEASURED, 2)
        suffixes = set(units.drop_nulls().unique())
        # On its own after a space, a `K` is more likely kelvin, and without `M` a `B` is bytes or part of a code.
        is_kelvin = len(suffixes) == 1 and written.str.contains(" [KM]$").any()
        is_unit = is_kelvin or ("B" in suffixes and "M" not in suffixes and not written.str.contains(_CURRENCY).any())
        if suffixes and suffixes <= _POWERS_OF_TEN.keys() and not is_unit:
            bare, currencies = super()._without_units(bare)
            return bare + units.replace_strict(_POWERS_OF_TEN, default="", return_dtype=pl.String), currencies
        return bare, units.str.replace(r"^(\p{L}{3,})s$", "$1")


def _bare(cells: pl.Series) -> pl.Series:
    """`($1,200)` as `-1,200` and `12%` as `12e-2`. An accountant's `$ -` is 0, but `(1)`, `(2)` only number things."""
    cells = cells.str.replace(rf"^{_CURRENCY}\s*-$|^-\s*{_CURRENCY}$", "0")
    are_negative = not cells.str.contains(r"^\([0-9]{1,3}\)$").all()
    cells = cells.str.replace(rf"^([-+(]?)\s*{_CURRENCY}\s*|\s*{_CURRENCY}(\)?)$", "$1$2")
    cells = cells.str.replace(r"\s*%(\)?)$", "e-2$1")
    return cells.str.replace(r"^\((.*)\)$", "-$1") if are_negative else cells


def _parsed(cells: pl.Series, mark: str, spacer: str) -> pl.Series:
    gap = f"[{spacer}{_SPACERS}]"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}({gap}[0-9]{{3}})+|[1-9][0-9]?({gap}[0-9]{{2}})+,[0-9]{{3}}"
    number = rf"^[+-]?((({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity|nan))$"
    plain = cells.str.replace_all(gap, "").str.replace(mark, ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(~cells.str.contains(number).fill_null(False), None)
