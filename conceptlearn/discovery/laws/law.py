"""A law's form, the law itself, and their spelling."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import comb, log
from typing import NamedTuple, TypeAlias

from conceptlearn.core.quoting import spell_name

Product: TypeAlias = tuple[tuple[str, float], ...]
"""Columns with their powers. The empty product is 1."""
ONE: Product = ()
_MAX_SHOWN = 30
_COST_OF_A_FRACTION = 2.6
"""A fitted power costs a little more than a small ratio of whole ones, and much less than a polynomial."""


class LawForm(NamedTuple):
    """`left` is a sum of multiples of the products in `right`. With a `nominal`, each value has its own multiple.

    With an `exponent`, `left` is a multiple of the exponential of a multiple of that column.
    If it `has_free_powers`, those of `left` are fitted to the rows, and need not be whole numbers.
    """

    left: Product
    right: tuple[Product, ...] = (ONE,)
    nominal: str | None = None
    exponent: str | None = None
    has_free_powers: bool = False

    @property
    def products(self) -> list[Product]:
        """The left side first. The exponent's column stands there for the exponential, which divides."""
        return [self.left if self.exponent is None else (*self.left, (self.exponent, -1)), *self.right]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for product in self.products for name, _ in product))

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self.columns if self.nominal is None else [*self.columns, self.nominal])

    def cost(self, width: int) -> float:
        """The code length: about the logarithm of how many forms over `width` columns are as simple as this."""
        powers = [power for product in self.products for _, power in product]
        spelling = sum(2 + (_COST_OF_A_FRACTION if power % 1 else log(abs(power))) for power in powers) - 3
        extras = len(self.right) - 1.0
        if self.nominal is not None:
            extras += 1
        if self.exponent is not None:
            extras += 1.5
        if self.has_free_powers:
            extras += 0.1  # so that the same law with fixed powers comes first
        return log(comb(width, len(self.columns))) + spelling + extras


@dataclass(frozen=True)
class Law:
    """A form with its numbers: a coefficient for each product on the right, or `constants` by nominal value.

    `error` is the root mean square of the difference between the sides, and `worst` the largest. They are
    fractions of the constant, or for a sum, of the root mean square of the left side.
    """

    form: LawForm
    coefficients: tuple[float, ...]
    constants: Mapping[str, float]
    error: float
    worst: float
    rows: int
    exceptions: int = 0
    """Further rows, which are far off and were set aside."""
    rate: float = 0
    """The multiple of the form's `exponent`."""

    @property
    def equation(self) -> str:
        left, right, nominal, exponent, _ = self.form
        if exponent is not None:
            growth = _spell_sum([(self.rate, ((exponent, 1),))])
            return f"{spell_product(left)} = {self.coefficients[0]:.5g} * exp({growth})"
        if nominal is not None:
            shown = [f"{constant:.5g} for {spell_name(value)}" for value, constant in self.constants.items()]
            if len(shown) > _MAX_SHOWN:
                shown[_MAX_SHOWN:] = [f"and {len(shown) - _MAX_SHOWN:,} more"]
            return f"{spell_product(left)} = a constant for each {spell_name(nominal)}: {', '.join(shown)}"
        multiples = list(zip(self.coefficients, right, strict=True))
        multiples.insert(0, multiples.pop(next((at for at, each in enumerate(self.coefficients) if each > 0), 0)))
        text = f"{spell_product(left)} = {_spell_sum(multiples)}"
        slope = self.coefficients[0]
        if len(left) > 1 and right[1:] == (ONE,) and slope > 0 and f"{slope:.5g}" != "1":
            text += f" = {slope:.5g} * ({_spell_sum([(1, right[0]), (self.coefficients[1] / slope, ONE)])})"
        return text

    def __str__(self) -> str:
        error = "exact" if self.worst < 1e-9 else f"error {_percent(self.error)}, at worst {_percent(self.worst)},"
        exceptions = f"; {self.exceptions:,} more far off" if self.exceptions else ""
        return f"{self.equation}  ({error} in {self.rows:,} rows{exceptions})"

    def record(self) -> dict[str, object]:
        """The law as JSON."""
        left, right, nominal, exponent, _ = self.form
        numbers: dict[str, object]
        if exponent is not None:
            numbers = {"left": dict(left), "constant": self.coefficients[0], "exponent": exponent, "rate": self.rate}
        elif nominal is not None:
            numbers = {"powers": dict(left), "constant": None, "by": nominal, "constants": dict(self.constants)}
        elif right == (ONE,):
            numbers = {"powers": dict(left), "constant": self.coefficients[0]}
        else:
            multiples = dict(zip(right, self.coefficients, strict=True))
            constant = multiples.pop(ONE, 0.0)
            terms = [{"coefficient": multiple, "powers": dict(product)} for product, multiple in multiples.items()]
            numbers = {"left": dict(left), "terms": terms, "constant": constant}
        fit = {"error": self.error, "worst": self.worst, "rows": self.rows, "exceptions": self.exceptions}
        return {"text": self.equation, **numbers, **fit}


def product_of(names: Iterable[str], powers: Iterable[float]) -> Product:
    return tuple(
        (name, float(power) if power % 1 else int(power)) for name, power in zip(names, powers, strict=True) if power
    )


def spell_product(product: Product) -> str:
    """
    >>> spell_product((("P", 1), ("N", -1), ("V", 1), ("T", -2)))
    'P * V / (N * T^2)'
    """
    above, below = ([_spell_power(name, abs(power)) for name, power in product if power * sign > 0] for sign in (1, -1))
    dividend, divisor = " * ".join(above) or "1", " * ".join(below)
    if len(below) > 1:
        return f"{dividend} / ({divisor})"
    return f"{dividend} / {divisor}" if below else dividend


def _spell_power(name: str, power: float) -> str:
    return spell_name(name) if power == 1 else f"{spell_name(name)}^{power}"


def _spell_sum(multiples: Iterable[tuple[float, Product]]) -> str:
    text = ""
    for multiple, product in multiples:
        factors = [factor for factor in (f"{abs(multiple):.5g}", spell_product(product)) if factor != "1"]
        text += (" - " if multiple < 0 else " + ") + (" * ".join(factors) or "1")
    return ("-" if text.startswith(" - ") else "") + text[3:]


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.2g}%" if fraction < 0.1 else f"{fraction:.0%}"
