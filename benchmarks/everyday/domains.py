"""The values that an attribute may take, and how they are declared, written and read back."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from benchmarks.everyday.scenes import Value


class Domain:
    choices: Sequence[Value]
    declaration = ""
    """What follows `attribute NAME:`, if the attribute needs declaring."""

    def spell(self, value: Value) -> str:
        return str(value)

    def read(self, term: object) -> Value | None:
        """The value of a term in an example, or `None` if it is unknown or of another type."""
        raise NotImplementedError


class Names(Domain):
    def __init__(self, names: str) -> None:
        self.choices = names.split()

    def read(self, term: object) -> Value | None:
        return term if isinstance(term, str) else None


class Numbers(Domain):
    def __init__(self, low: int, high: int, step: int = 1) -> None:
        self.choices = range(low, high + 1, step)

    def read(self, term: object) -> Value | None:
        return term if isinstance(term, int | float) else None


class Ordered(Domain):
    """`Ordered("small < large")["large"]` is the rank that scenes hold for that value."""

    def __init__(self, declaration: str) -> None:
        self.declaration, self.names = declaration, declaration.split(" < ")
        self.choices = range(len(self.names))

    def __getitem__(self, name: str) -> int:
        return self.names.index(name)

    def spell(self, value: Value) -> str:
        return self.names[int(value)]

    def read(self, term: object) -> Value | None:
        return self[term] if term in self.names else None


class Dates(Domain):
    declaration = "date"

    def __init__(self, first: str, last: str) -> None:
        self.choices = range(day(first), day(last) + 1)

    def spell(self, value: Value) -> str:
        return date.fromordinal(int(value)).isoformat()

    def read(self, term: object) -> Value | None:
        with suppress(ValueError):
            return day(str(term)[:10])
        return None


def day(iso: str) -> int:
    """The number that scenes hold for a date."""
    return date.fromisoformat(iso).toordinal()
