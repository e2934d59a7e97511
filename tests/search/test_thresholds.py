import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.search.thresholds import Gaps, rule_threshold, tree_threshold


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans())), st.booleans())
def test_each_gap_counts_the_examples_on_its_side(examples, is_upper_bound):
    amounts, labels = np.array([it[0] for it in examples], float), np.array([it[1] for it in examples], bool)
    gaps, values = Gaps.of(amounts, labels, is_upper_bound), sorted(set(amounts))
    assert (gaps.lows.tolist(), gaps.highs.tolist()) == (values[:-1], values[1:])
    for low, _, true_positives, false_positives in zip(*gaps, strict=True):
        covered = [label for amount, label in examples if (amount <= low) == is_upper_bound]
        assert (true_positives, false_positives) == (covered.count(True), covered.count(False))


@given(st.sets(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2), st.booleans())
def test_a_threshold_parts_the_ends_of_its_gap(ends, is_date):
    low, high = sorted(ends)
    assert low < rule_threshold(low, high, is_date) <= high
    assert low <= tree_threshold(low, high, is_date) < high
