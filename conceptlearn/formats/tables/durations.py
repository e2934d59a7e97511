"""Durations and times of day, as seconds. A cell such as `3:45` may be minutes and seconds, or hours and minutes."""

import polars as pl

from conceptlearn.core.errors import InputError
from conceptlearn.core.notation import Notation, TimeForm
from conceptlearn.core.quoting import spell_name
from conceptlearn.formats.tables.numbers import Numbers
from conceptlearn.formats.tables.sheet import SECONDS
from conceptlearn.formats.tables.texts import Texts

MIN_HOUR_OF_DAYTIME = 6
MIN_HOURS_OF_MISREAD_MINUTES = 3
"""A spreadsheet turns a typed `3:45` into `3:45:00`, but `1:00:00` may well be an hour."""
_DURATION = (
    r"^(?:(?<days>-?[0-9]{1,6}) days?,? \+?)?(?<first>[0-9]{1,6}):(?<second>[0-5][0-9])"
    r"(?::(?<third>[0-5][0-9]))?(?:[.,](?<fraction>[0-9]+))?(?: ?(?<half>(?i:[ap]m)))?$"
)
_UNITS = {"d|days?": 86400, "h|hrs?|hours?": 3600, "m|mins?|minutes?": 60, "s|secs?|seconds?": 1}
_WITH_UNITS = "^" + "".join(rf"(?:([0-9]+(?:\.[0-9]+)?) ?(?:{names}),? ?)?" for names in _UNITS) + "$"
"""As in `1h 49m`. The rows that a model has kept are written so too, when it goes on learning."""


class Durations(Numbers):
    """The cells with two parts are read in the given `form`, or else in the one that the column shows."""

    def __init__(self, texts: Texts, form: TimeForm | None = None) -> None:
        self._given = form
        super().__init__(texts)

    @property
    def time_parts(self) -> int:
        """As in `Numeric`."""
        return 2 if self.form in ("m:ss", "either") else 3

    def settled(self, learned: Notation | None) -> "Durations":
        """The cells in the form that a model learned, or that was declared. Refuses those that it leaves in doubt."""
        form, name = learned.time if learned else None, self.texts.name
        shown, has_short = self._shown_form(), self._is_short.any()
        if form in ("m:ss", "either") and shown != "m:ss" and self._is_long.any() and self._may_be_hours(form):
            cell, place = self.texts.first(self._is_long)
            problem = (
                f"the model learned column '{name}' from cells with two parts, and '{cell}' may not be on that scale"
            )
            raise InputError(f"{problem}; write it with two parts, as the training data did", place)
        is_learned = learned is not None and learned.unit == SECONDS
        if not form and has_short and (shown is None or (is_learned and shown != "m:ss")):
            cell, place = self.texts.first(self._is_short)
            cause = f"column '{name}' has cells with three parts too"
            if is_learned:
                cause = f"the model learned column '{name}' from durations with seconds"
            problem = f"{cause}, so '{cell}' could be"
            declaration = f'column {spell_name(name)} [time = "m:ss"]'
            advice = f'write all three parts, or give a .concept file that says `{declaration}` or "h:mm"'
            raise InputError(f"{problem} minutes and seconds or hours and minutes; {advice}", place)
        return self if form in (None, self.form) else Durations(self.texts, form)

    def _may_be_hours(self, form: TimeForm | None) -> bool:
        """Whether cells with three parts suggest that a model's two parts were hours and minutes after all."""
        long = self._parts.filter(self._is_long)
        lacks_seconds = (long["third"].fill_null(0) == 0).all()
        return form == "either" or (lacks_seconds and (long["first"] >= MIN_HOURS_OF_MISREAD_MINUTES).any())

    def _shown_form(self) -> TimeForm | None:
        parts = self._parts
        short, long = parts.filter(self._is_short), parts.filter(self._is_long)
        if (parts["third"].is_null() & parts["fraction"].is_not_null()).any():
            return "m:ss"
        hours = parts["first"].drop_nulls()
        is_daytime = (hours <= 24).all() and 2 * (hours >= MIN_HOUR_OF_DAYTIME).sum() > len(hours)
        # Timetables and time sheets round to five minutes, and a stopwatch does not.
        is_rounded = 2 * (short["second"] % 5 == 0).sum() > len(short)
        if parts["half"].count():
            return "clock"
        if not len(short):
            return "clock" if is_daytime else None
        if not len(long):
            if is_daytime and (is_rounded or self.texts.cells.str.starts_with("0").any()):
                return "clock"
            return "m:ss" if (hours > 24).any() and not is_rounded else "either"
        if is_daytime and 2 * (long["first"] >= MIN_HOUR_OF_DAYTIME).sum() > len(long):
            return "clock"
        if long["days"].count():
            return "h:mm"
        # Those who write minutes and seconds leave out hours that are zero.
        return "m:ss" if (long["first"] > 0).all() or (short["first"] > 24).any() else None

    def _without_units(self, written: pl.Series) -> tuple[pl.Series, pl.Series]:
        parts = written.str.extract_groups(_DURATION).struct.unnest()
        numbers = pl.col("days", "first", "second", "third").cast(pl.Float64)
        self._parts = parts = parts.with_columns(
            numbers, ("0." + pl.col("fraction")).cast(pl.Float64).alias("fraction")
        )
        is_duration = parts["first"].is_not_null()
        self._is_long = parts["third"].is_not_null() | parts["days"].is_not_null() | parts["half"].is_not_null()
        self._is_short = is_duration & ~self._is_long
        self.form = self._given or self._shown_form()

        days, first, second, third, fraction = parts.drop("half").fill_null(0).get_columns()
        hours = (first % 12 + 12 * (parts["half"].str.to_lowercase() == "pm").cast(pl.Float64)).fill_null(first)
        minutes = (days * 24 + hours) * 60 + second
        lacks_hours = self._is_short & (parts["fraction"].is_not_null() | (self.time_parts == 2))
        seconds = (minutes.zip_with(lacks_hours, minutes * 60 + third) + fraction).round(6)
        # The exponent keeps three decimals from looking like thousands. Any other cell is made no number.
        seconds = seconds.zip_with(is_duration, _with_units(written))
        cells = (seconds.cast(pl.String) + "e0").fill_null(written + ":")
        return cells, pl.Series([SECONDS] * len(written))


def _with_units(written: pl.Series) -> pl.Series:
    counts = written.str.extract_groups(_WITH_UNITS).struct.unnest().cast(pl.Float64)
    parts = [pl.col(name) * seconds for name, seconds in zip(counts.columns, _UNITS.values(), strict=True)]
    return counts.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.sum_horizontal(parts))).to_series()
