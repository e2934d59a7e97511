"""The shortcuts of joins and masks, each against a slow and obvious way to the same answer."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Among, Between, Kind, Link, Not, Test
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.matching import index as index_module
from conceptlearn.matching import planner, relation, steps
from conceptlearn.matching.arrays import distinct_rows, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import Hits
from tests import oracle, strategies
from tests.matching.test_against_oracle import assert_covers_as_the_oracle, cases

X, Y, Z, OTHER = map(Variable, "xyzu")
BACKGROUND = Background(strategies.VOCABULARY)
LINKS, KINDS = ("on", "faces"), ("brick", "wedge")

thresholds = st.fixed_dictionaries(
    {
        (relation, "_MAX_BITS"): st.sampled_from([0, 2, 64]),
        (steps, "_NODES_A_FACT"): st.sampled_from([0, 64]),
        (planner, "_FEW_ROWS"): st.sampled_from([0, 256]),
        (index_module, "_FACTS_A_BATCH"): st.sampled_from([1, 3, 2048]),
    }
)


def ints(numbers):
    return np.array(numbers, np.int64)


def dense_scene(random):
    names = "abcde"[: random.randint(0, 5)]
    facts = [Fact(random.choice(KINDS), (name,)) for name in names]
    facts += [Fact("size", (name, random.randrange(4))) for name in names]
    facts += [Fact(link, pair) for link in LINKS for pair in product(names, repeat=2) if random.random() < 0.35]
    return Example("target", None, tuple(facts), background=BACKGROUND)


def restricted_pattern(random):
    """Two links, with kinds, an interval, and a link that is forbidden between the parts or to another object."""

    def link(*ends):
        return Link(random.choice(LINKS), tuple(random.sample(ends, 2)))

    def kind(subject):
        return Kind(subject, frozenset({random.choice(KINDS)}))

    forbidden = random.choice([(link(X, Z),), (link(Y, OTHER),), (link(Y, OTHER), kind(OTHER))])
    interval = Test(Y, "size", Between(1, 3))
    return Description((), (link(X, Y), link(Y, Z), kind(X), kind(Y), interval, Not(forbidden)))


@given(cases(), thresholds)
def test_no_threshold_changes_what_a_block_covers(case, settings):
    (block,), examples, index = case
    with pytest.MonkeyPatch.context() as patch:
        for (module, name), value in settings.items():
            patch.setattr(module, name, value)
        assert_covers_as_the_oracle(block.whole, examples, Index(examples, index.background))


@given(st.randoms(use_true_random=True), thresholds)
def test_dense_scenes_match_as_brute_force_finds(random, settings):
    examples, pattern = [dense_scene(random) for _ in range(8)], restricted_pattern(random)
    expected = np.array([oracle.holds(pattern, example, False) for example in examples])
    among = np.array([random.random() < 0.8 for _ in examples])
    with pytest.MonkeyPatch.context() as patch:
        for (module, name), value in settings.items():
            patch.setattr(module, name, value)
        index = Index(examples, BACKGROUND)
        assert cover(index, pattern).tolist() == expected.tolist()
        assert witnesses(index, pattern, among=among).goals.tolist() == np.flatnonzero(expected & among).tolist()


@pytest.mark.parametrize("count", [1, 8, 9, 16, 17, 32, 33, 64, 65])
@pytest.mark.parametrize("values_an_object", [1, 3])
def test_each_value_is_told_apart_at_every_width_of_bitmap(count, values_an_object):
    held = [{(first + step) % count for step in range(values_an_object)} for first in range(count)]
    facts = [tuple(Fact("size", ("a", size)) for size in sizes) for sizes in held]
    index = Index([Example("target", None, it, background=BACKGROUND) for it in facts], BACKGROUND)
    for size in range(count):
        description = Description((), (Test(X, "size", Among(frozenset({size}))),))
        assert cover(index, description).tolist() == [size in sizes for sizes in held]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4))))
def test_ranges_lists_every_member(stretches):
    owners, members = ranges(ints([start for start, _ in stretches]), ints([count for _, count in stretches]))
    expected = [(at, start + step) for at, (start, count) in enumerate(stretches) for step in range(count)]
    assert list(zip(owners.tolist(), members.tolist(), strict=True)) == expected


@given(st.lists(st.integers(0, 4), min_size=1), st.booleans(), st.data())
def test_hits_among_some_places_are_the_pairs_with_those_places(lengths, asks_for_all, data):
    asked = st.lists(st.sampled_from(range(len(lengths))), min_size=1)
    keys = list(range(len(lengths))) if asks_for_all else data.draw(asked)
    counts, order = ints(lengths), np.arange(sum(lengths))
    hits = Hits((counts.cumsum() - counts)[keys], counts[keys], order, {})
    kept = [place for place in order.tolist() if data.draw(st.booleans())]
    expected = [(query, place) for query, place in zip(*hits.pairs(), strict=True) if place in kept]
    assert list(zip(*hits.among(ints(kept)), strict=True)) == expected


@given(st.sampled_from([2, 12, 1000]).flatmap(lambda most: st.lists(st.tuples(*[st.integers(-1, most)] * 2))))
def test_distinct_rows_are_the_first_of_each_kind_in_order(rows):
    first, places = distinct_rows(list(ints(rows).reshape(-1, 2).T))
    kinds = sorted(set(rows))
    assert first.tolist() == [rows.index(kind) for kind in kinds]
    assert places.tolist() == [kinds.index(row) for row in rows]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2))), st.booleans())
def test_rows_ask_one_question_only_if_their_scenes_and_nodes_agree(rows, has_shared_nodes):
    private = 9
    rows = [(scene, private if has_shared_nodes and at == 0 else 3 * scene + at) for scene, at in rows]
    scenes, nodes = ints(rows).reshape(-1, 2).T
    questions, asked = Bindings.start(scenes, {X: nodes}).questions(private)
    assert len(questions) == len(set(rows))
    assert list(zip(questions.scenes[asked], questions[X][asked], strict=True)) == rows
