"""The fast paths of trees, against slow and obvious ones."""

from collections import Counter
from itertools import combinations
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.table import Nominal, Numeric, Table
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.learners.trees.binning import binned
from conceptlearn.learners.trees.histograms import histograms_of
from conceptlearn.learners.trees.induction import Grower
from conceptlearn.learners.trees.pruning import pruned
from conceptlearn.learners.trees.settings import CRITERIA, SPLITS, TreeSettings
from conceptlearn.learners.trees.tree import tree_of
from conceptlearn.matching.decisions import outcomes
from conceptlearn.matching.index import Index
from conceptlearn.matching.routing import Matcher, Router

seeds = st.integers(0, 10**6)
any_settings = st.builds(TreeSettings, st.sampled_from(CRITERIA), st.sampled_from(SPLITS), st.booleans())


def random_table(seed, classes, rows=None):
    """With no classes, the target is numbers."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.integers(2, 70))
    blanks = np.where(random.random((2, rows)) < random.choice([0, 0.3]), np.nan, 0)
    word = random.integers(random.choice([5, 6]), size=rows).astype(np.int32)
    size, digit = random.normal(size=rows), random.integers(4, size=rows)
    signal = (size > 0) + word % 2 + (digit == 1) + (random.random(rows) < 0.2)
    outcome = Nominal(tuple("pqr"), (signal % classes).astype(np.int32)) if classes else Numeric(signal + size)
    columns = {"size": Numeric(size + blanks[0]), "digit": Numeric(digit + blanks[1])}
    return Table.of({**columns, "word": Nominal((*"abcde", UNKNOWN), word), "y": outcome})


def impurity(outcomes, criterion):
    if len(outcomes) and outcomes.dtype != object:
        return outcomes.var() * len(outcomes)
    shares = [count / len(outcomes) for count in Counter(outcomes).values()]
    return len(outcomes) * sum(p * (1 - p if criterion == "gini" else -log2(p)) for p in shares)


def every_split(table):
    for name in "size", "digit":
        column = table.columns[name]
        for bound in (-np.inf, *column.amounts):
            yield from (column.amounts <= bound, (column.amounts <= bound) | column.unknown)
    if len(set(digits := table.columns["digit"].amounts) & {0, 1, 2, 3}) > 2:
        yield from (digits == digit for digit in range(4))
    yield from (np.isin(table.columns["word"].codes, it) for size in (1, 2, 3) for it in combinations(range(6), size))


@settings(max_examples=40)
@given(seeds, st.sampled_from([0, 2]), st.sampled_from(["gain", "gini"]))
def test_the_first_split_is_the_best_of_all(seed, classes, criterion):
    table = random_table(seed, classes)
    outcomes = table.outcome.as_array()
    decision = tree_of(binned(table), TreeSettings(criterion, prune=False, depth=1)).decision()
    is_first = Matcher(Index(table, table.background), np.ones(len(table), bool)).leaves(decision) == 0

    def left(side):
        return impurity(outcomes[side], criterion) + impurity(outcomes[~side], criterion)

    assert left(is_first) == pytest.approx(min(map(left, every_split(table))), abs=1e-9)


@settings(max_examples=40)
@given(seeds, st.sampled_from([0, 2, 3]), any_settings)
def test_the_text_sends_rows_where_its_counts_say(seed, classes, how):
    table, others = random_table(seed, classes), random_table(seed + 1, classes)
    decision = tree_of(binned(table), how).decision()
    assert cl.parse(str(decision)).saved.decisions == (decision,)
    for rows in others, table:
        among = np.ones(len(rows), bool)
        leaves = Router(rows, rows.background.vocabulary).leaves(decision, among)
        assert (leaves == Matcher(Index(rows, rows.background), among).leaves(decision)).all()
    assert np.bincount(leaves, minlength=decision.leaves).tolist() == [leaf.rows for leaf in decision.outcomes]


@settings(max_examples=40)
@given(seeds, st.sampled_from([0, 3]), st.sampled_from([2, 200]))
def test_histograms_count_each_row(seed, classes, width):
    random = np.random.default_rng(seed)
    bins, goal = random.integers(width, size=(30, 2)).astype(np.uint8), random.integers(3, size=30)
    nodes = np.sort(random.integers(3, size=30))
    expected = {}
    for (row, slot), one in np.ndenumerate(bins):
        added = np.eye(3)[goal[row]] if classes else np.array([1, goal[row]])
        key = nodes[row] * 2 + slot, one
        expected[key] = added + expected.get(key, 0)
    cells = histograms_of(bins, nodes, goal if classes else goal.astype(float), classes, width)
    assert list(zip(cells.segments, cells.bins, strict=True)) == sorted(expected)
    assert cells.tally.T.tolist() == [expected[key].tolist() for key in sorted(expected)]


@settings(max_examples=20)
@given(seeds, st.sampled_from([0.3, 0.7, 1.1, 2.3]))
def test_pruning_finds_the_cheapest_subtree(seed, price):
    data = binned(random_table(seed, 3))
    nodes = Grower(data, TreeSettings()).grown([np.arange(len(data))])

    def cheapest(node):
        children = np.flatnonzero(nodes.parent == node)
        return min(nodes.errors[node] + price, sum(map(cheapest, children)) or np.inf)

    found = pruned(nodes, nodes.errors, nodes.errors, np.array([price]))
    assert found.losses[0, 0] + price * found.leaves[0, 0] == pytest.approx(cheapest(0))


def test_a_threshold_inside_a_bin_is_exact():
    x = np.random.default_rng(0).random(600_000)
    table = Table.of({"x": Numeric(x), "y": Nominal(("a", "b"), (x > 0.31415).astype(np.int32))})
    tree = tree_of(binned(table), TreeSettings())
    predictions = outcomes(Index(table, table.background), tree.decision()).predictions
    assert tree.leaves == 2 and (predictions == table.outcome.as_array()).all()


def test_trees_grown_together_are_as_if_alone():
    data, samples = binned(random_table(0, 3, 20_000)), [np.arange(15_000), np.arange(5000, 20_000)]
    grower = Grower(data, TreeSettings(depth=5))
    alone = np.concatenate([grower.grown([sample]).rows for sample in samples])
    assert sorted(grower.grown(samples).rows) == sorted(alone)
