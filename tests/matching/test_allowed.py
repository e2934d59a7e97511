import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.columns import Numeric
from conceptlearn.core.conditions import Among, Between, Compared, IsUnknown
from conceptlearn.core.terms import UNKNOWN, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.allowed import AmountArray, SymbolArray, acceptor, allowed_mask
from conceptlearn.matching.symbols import Symbols

VOCABULARY = Vocabulary({"warm": frozenset({"red", "few"}), "few": frozenset({1, 2.5})})
NUMBERS = st.sampled_from([-3, 0, 1, 2.5, 7, 18262, UNKNOWN])  # 18262 days after 1970 is 2020-01-01
DATES = st.sampled_from(["1969-12-31", "2020-01-01", "2020-01-01T12:00:00", UNKNOWN])
TERMS = NUMBERS | DATES | st.sampled_from(["red", "blue", "warm", "few", "2020-01-01T00:00"])
ALLOWED = st.one_of(
    st.builds(Among, st.frozensets(TERMS, min_size=1, max_size=3)),
    st.builds(Between, TERMS, TERMS),
    st.builds(Compared, st.sampled_from(["!=", "<", "<=", ">", ">="]), TERMS),
    st.just(IsUnknown()),
)


def assert_agrees_with_single_values(allowed, array, values):
    accepts = acceptor(allowed, VOCABULARY)
    assert allowed_mask(allowed, array, VOCABULARY).tolist() == [accepts(value) for value in values]
    possible = [value is UNKNOWN or accepts(value) for value in values]
    assert allowed_mask(allowed, array, VOCABULARY, possibly=True).tolist() == possible


@given(ALLOWED, st.lists(TERMS, min_size=4))
def test_symbols_pass_as_single_values_do(allowed, values):
    table = Symbols()
    assert_agrees_with_single_values(allowed, SymbolArray(table, table.intern_all(values)), values)


@given(ALLOWED, st.booleans(), st.data())
def test_amounts_pass_as_single_values_do(allowed, is_date, data):
    values = data.draw(st.lists(DATES if is_date else NUMBERS, min_size=4))
    amounts = np.array([np.nan if value is UNKNOWN else magnitude(value).amount for value in values], float)
    assert_agrees_with_single_values(allowed, AmountArray(Numeric(amounts, is_date), amounts), values)
