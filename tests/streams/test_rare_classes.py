"""A sample keeps a rare class, and does not make it seem more common than it is where it occurs."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.learners.subsampling import Quota, _chances, subsample
from tests.cli.conftest import command, folder  # noqa: F401


def corner(rows, side, chance=1.0):
    """The positives are so many of the rows in one corner of a square."""
    a, b, idle, luck = np.random.default_rng(0).random((4, rows)).round(4)
    is_positive = (a > 1 - side) & (b < side) & (luck < chance)
    return pl.DataFrame({"a": a, "b": b, "idle": idle, "y": np.where(is_positive, "yes", "no")})


def test_one_positive_in_a_thousand_is_learned_as_from_the_file(command):  # noqa: F811
    table = corner(60_000, 0.032)
    result = command("learn - --format csv --memory 5000 -o m.concept", table.write_csv())
    model = cl.load("m.concept")
    assert model.score(table)[1] <= 1
    assert sum(example.label for example in cl.read("m.concept")) == (table["y"] == "yes").sum()
    assert "On the 5,000 examples that were kept of 60,000: 0 errors." in result.err


@pytest.mark.parametrize("is_stream", [True, False])
def test_a_pocket_keeps_its_share_of_positives(is_stream):
    table = corner(30_000, 0.1, chance=0.3)
    cl.learn(table.iter_rows(named=True) if is_stream else table, method="tree", memory=3000).save("m.concept")
    rows = [{name: args[1] for name, args in example.facts} for example in cl.read("m.concept")]
    inside = [row["y"] == "yes" for row in rows if row["a"] > 0.9 and row["b"] < 0.1]
    assert sum(inside) >= 0.9 * (table["y"] == "yes").sum()
    assert 0.24 < np.mean(inside) < 0.4


def test_wrong_labels_among_few_distinct_rows_are_not_kept_in_favour():
    random = np.random.default_rng(0)
    cells = random.integers(4, size=(6000, 3))
    is_positive = (cells[:, 0] > 1) ^ (random.random(6000) < 0.1)
    rows = ({"a": a, "b": b, "c": c, "y": bool(y)} for (a, b, c), y in zip(cells.tolist(), is_positive, strict=True))
    stream = cl.Stream("tree", memory=140)
    stream.take(rows)
    assert stream.model().score(stream.kept())[1] < 0.2 * 140


def test_rare_scenes_are_kept():
    sizes = np.random.default_rng(0).integers(1000, size=3000).tolist()
    scene = "{} tall {{ a [size = {}]; b: table; on(a, b) }}\n"
    data = cl.parse("".join(scene.format("positive" if size >= 990 else "negative", size) for size in sizes))
    stream = cl.Stream("rules", memory=400)
    stream.take(data)
    assert sum(example.label for example in stream.kept()) == sum(size >= 990 for size in sizes)
    assert stream.model().score(data)[1] == 0


@given(st.lists(st.integers(1, 50), min_size=1, max_size=30), st.integers(0, 35))
def test_chances_are_those_of_capping_again_and_again(weights, total):
    certain = set()
    while len(certain) < min(total, len(weights)):
        scale = (total - len(certain)) / sum(it for at, it in enumerate(weights) if at not in certain)
        if not (more := {at for at, it in enumerate(weights) if at not in certain and it * scale >= 1}):
            break
        certain |= more
    else:
        scale = 0
    expected = [1 if at in certain else it * scale for at, it in enumerate(weights)]
    assert _chances(np.array(weights, float), total).tolist() == pytest.approx(expected)


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1), st.integers(1, 20), st.integers(0, 9))
def test_a_quota_is_filled_and_the_sample_is_no_larger(pairs, most, seed):
    weights, members = np.array([it for it, _ in pairs], float), np.array([it for _, it in pairs])
    kept = subsample(weights, most, seed, quotas=[Quota(members, 0.5)])
    assert len(kept.numbers) == min(most, len(pairs))
    assert all(kept.weights >= weights[kept.numbers])
    if members.sum() <= most // 2:
        assert members[kept.numbers].sum() == members.sum()
