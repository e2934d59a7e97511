"""Laws are found where they hold, once each, and not in noise."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import conceptlearn as cl
from conceptlearn.cli import run
from conceptlearn.discovery.laws import find_laws

PENDULUMS = str(Path(__file__).parents[2] / "examples" / "pendulums.csv")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def found(**columns):
    return find_laws(pl.DataFrame(columns, nan_to_null=True))


def equations(**columns):
    return [law.equation for law in found(**columns)]


def noisy(exact, random, error=0.01):
    return exact * random.normal(1, error, len(exact))


@pytest.mark.parametrize(
    ("distances", "periods"), [([1, 4, 9], [1, 8, 27]), ([5.67, 8.67, 14.0, 24.67], [1.769, 3.571, 7.155, 16.689])]
)
def test_a_few_rows_give_keplers_law(distances, periods):
    laws = found(D=distances, P=periods)
    assert [record["powers"] for record in laws.records()] == [{"D": 3, "P": -2}]
    assert laws.trace.index("formed D / P:") < laws.trace.index("formed D^2 / P:") < laws.trace.index("D^3 / P^2")


def test_the_gas_law_has_its_two_constants():
    n, t, p = np.array(list(product([1, 2, 3], [10, 20, 30], [1000, 2000, 3000]))).T
    assert equations(N=n, T=t, P=p, V=8.32 * n * (t + 273) / p) == ["P * V / N = 8.32 * T + 2271.4 = 8.32 * (T + 273)"]


def test_a_product_may_be_linear_in_one_of_its_factors():
    length = np.array([2, 4, 6, 10, 18, 34, 66, 130])
    assert equations(L=length, I=7000 / (length + 20)) == ["L * I = 7000 - 20 * I"]


def test_a_curve_that_bends_away_from_the_rows_is_no_law():
    x = np.arange(-10, 11)
    with pytest.raises(cl.NoAnswer, match="no law"):
        found(x=x, y=abs(x))


def test_exponentials_and_polynomials_have_their_own_forms(random):
    x = random.uniform(1, 10, 15)
    assert equations(x=x, y=50 * np.exp(-0.25 * x)) == ["y = 50 * exp(-0.25 * x)"]
    assert equations(x=x, y=2 * x**2 + 3 * x + 5) == ["y = 2 * x^2 + 3 * x + 5"]
    (record,) = found(year=x + 2000, y=noisy(np.exp(0.2 * x), random)).records()
    assert (record["left"], record["exponent"], record["rate"]) == ({"y": 1}, "year", pytest.approx(0.2, rel=0.02))


def test_a_shape_that_is_not_among_the_forms_gets_no_stand_in(random):
    x, z = random.uniform(1, 10, (2, 30))
    with pytest.raises(cl.NoAnswer, match="no law"):
        found(x=x, z=z, y=noisy(x**2 + x * z + 7, random))


@pytest.mark.parametrize("seed", range(3))
def test_a_falling_power_is_not_lost_to_a_rough_polynomial(seed):
    random = np.random.default_rng(seed)
    x, idle = random.uniform(1, 10, (2, 60))
    laws = found(x=x, idle=idle, y=noisy(3 / x**1.5, random))
    assert [(it["powers"], it["constant"]) for it in laws.records()] == [({"x": 3, "y": 2}, pytest.approx(9, rel=0.01))]


@pytest.mark.parametrize("power", [1.4, -0.37, 2.1, 8])
def test_a_power_law_has_any_exponent(power, random):
    x, idle = random.uniform(1, 10, (2, 60))
    (record,) = found(x=x, idle=idle, y=noisy(3 * x**power, random)).records()
    assert record["powers"] == {"y": 1, "x": pytest.approx(-power, abs=0.01)}
    assert record["constant"] == pytest.approx(3, rel=0.02)


def test_whole_and_fitted_powers_stand_together(random):
    a, b = random.uniform(1, 10, (2, 20))
    assert equations(y=-2 * a**1.234 / b**2, a=a, b=b) == ["y * b^2 / a^1.234 = -2"]


def test_each_wire_has_its_resistance():
    (law,) = found(wire=list("aaabbb"), V=[2, 4, 6, 5, 10, 15], I=[1, 2, 3, 1, 2, 3])
    assert (law.form.nominal, law.constants) == ("wire", pytest.approx({"a": 2, "b": 5}))


def test_idle_columns_ids_and_unknown_cells_do_not_matter(random):
    a, b, *idle = random.uniform(1, 10, (8, 60))
    y = noisy(a**2 / b, random)
    a[:9] = y[20:25] = np.nan
    laws = found(id=np.arange(60), a=a, b=b, y=y, **{f"z{at}": each for at, each in enumerate(idle)})
    assert [(each["powers"], each["rows"]) for each in laws.records()] == [({"a": 2, "b": -1, "y": -1}, 46)]
    assert "Left out id: it numbers the rows." in laws.notes


def test_independent_laws_come_simplest_first_without_their_combinations(random):
    a, b, c = random.uniform(1, 10, (3, 60))
    laws = found(a=a, b=b, c=c, x=noisy(a * b, random), y=noisy(c**3, random), z=noisy(2 * c + 30, random, 0.001))
    assert [law.form.names for law in laws] == [{"c", "z"}, {"c", "y"}, {"a", "b", "x"}]


def test_zeros_and_negative_numbers():
    x = np.arange(-5, 6)
    assert equations(y=-3 * x**2, x=x) == ["y / x^2 = -3"]
    assert equations(x=x, y=2 * x - 4) == ["y = 2 * x - 4"]


def test_sums_and_constants(random):
    a, b = random.uniform(1, 10, (2, 20))
    assert equations(a=a, b=b, c=np.hypot(a, b), g=np.full(20, 9.8)) == ["c^2 = a^2 + b^2", "g = 9.8"]


def test_a_law_is_fitted_to_all_the_rows(random):
    x = random.uniform(1, 10, 5000)
    y = noisy(4 * x, random)
    (law,) = found(y=y, x=x)
    assert (law.rows, law.coefficients[0]) == (5000, pytest.approx((y / x).mean()))
    assert law.error == pytest.approx((y / x).std() / (y / x).mean())


@pytest.mark.parametrize("rows", [5, 12, 200])
def test_random_data_has_no_law(rows, random):
    with pytest.raises(cl.NoAnswer, match="no law"):
        found(a=random.uniform(1, 9, rows), b=random.normal(size=rows), c=random.lognormal(0, 2, rows))


def test_truisms_of_zeros_and_ones_are_no_laws(random):
    flag, (a, b) = random.integers(0, 2, 80), random.uniform(1, 9, (2, 80))
    with pytest.raises(cl.NoAnswer):
        found(flag=flag, gain=a * flag * (b > 5), loss=b * (b < 5))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"a": [1, 2], "b": [2, 4]}, "at least 3 rows"),
        ({"a": list("xxy"), "b": list("pqq")}, "no numeric column"),
        ({f"x{at}": [1, 2, 4] for at in range(201)}, "the limit is 200"),
    ],
)
def test_bad_input_is_named(columns, cause):
    with pytest.raises(cl.InputError, match=cause):
        found(**columns)


def test_the_command_keeps_its_trace_out_of_json(capsys):
    assert run(["discover", "laws", PENDULUMS, "--json", "--trace"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["powers"] == {"length": 1, "period": -2}
    assert "formed length / period^2" in printed.err


def test_a_bad_reading_is_set_aside_and_counted(random):
    a, b = random.uniform(1, 10, (2, 60))
    y = noisy(a * b**2, random)
    y[5] *= 10
    (law,) = found(a=a, b=b, y=y)
    assert (dict(law.form.left), law.rows, law.exceptions) == ({"a": 1, "b": 2, "y": -1}, 59, 1)
