"""Descriptions with many like variables, which are matched by parts and never in every order."""

from itertools import combinations, combinations_with_replacement, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Between, Kind, Link, Not, Test, substituted
from conceptlearn.core.description import Description
from conceptlearn.core.terms import Variable
from conceptlearn.matching import coverage, decomposition, executor
from conceptlearn.matching.coverage import witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.set_packing import Demand, Option, packing
from tests import strategies
from tests.matching.test_against_oracle import assert_covers_as_the_oracle, cases
from tests.matching.test_fast_paths import KINDS, LINKS, dense_scene

SCENES = {
    "loose": "{v}e{i}: egg",
    "in one box": "{v}box: box; {v}e{i}: egg; inside({v}e{i}, {v}box)",
    "each in a box": "{v}e{i}: egg; {v}b{i}: box; inside({v}e{i}, {v}b{i})",
    "spokes": "{v}s{i}: spoke [length = 3]; joins({v}s{i}, {v}hub); joins({v}s{i}, {v}rim)",
}


def crowd(shape, size, prefix=""):
    lines = (line for i in range(size) for line in SCENES[shape].format(i=i, v=prefix).split("; "))
    return "; ".join(dict.fromkeys(lines))


def always_take_shortcuts(patch):
    patch.setattr(executor, "_CROWDED_JOIN", -1)
    patch.setattr(executor, "_CROWDED_GOAL", -1)
    patch.setattr(executor, "_LUCKY_ROWS", 1)
    patch.setattr(decomposition, "MIN_PARTS", 1)
    patch.setattr(coverage, "MIN_PARTS", 1)
    patch.setattr(coverage, "_MANY_VARIABLES", 1)


def are_apart(options):
    objects = [it for option in options for it in option.objects if it is not None]
    return len(objects) == len(set(objects))


@st.composite
def demands(draw):
    objects = st.one_of(st.integers(0, 5), st.integers(0, 5), st.none())
    width = draw(st.integers(1, 2))
    listed = draw(st.lists(st.tuples(*[objects] * width), max_size=5))
    options = [Option(row, it) for row, it in enumerate(listed)]
    return Demand(draw(st.integers(1, 3)), [it for it in options if are_apart([it])])


@settings(max_examples=300)
@given(st.lists(demands(), min_size=1, max_size=3))
def test_a_packing_is_found_exactly_where_brute_force_finds_one(wanted):
    choices = product(*(combinations_with_replacement(options, number) for number, options in wanted))
    chosen = packing(wanted)
    assert (chosen is not None) == any(are_apart(sum(choice, ())) for choice in choices)
    if chosen:
        assert are_apart([option for options in chosen for option in options])
        assert all(len(own) == it.number and {*own} <= {*it.options} for own, it in zip(chosen, wanted, strict=True))


@settings(max_examples=200)
@given(cases(), st.sampled_from([0, 1, 2, 4]))
def test_the_shortcuts_cover_what_brute_force_finds(case, part_size):
    (block,), examples, index = case
    with pytest.MonkeyPatch.context() as patch:
        always_take_shortcuts(patch)
        patch.setattr(decomposition, "_MAX_PART_SIZE", part_size)
        assert_covers_as_the_oracle(block.whole, examples, index)


@settings(max_examples=150)
@given(st.randoms(use_true_random=False), st.sampled_from([0, 1, 4]))
def test_like_variables_get_different_objects_that_meet_their_conditions(random, part_size):
    hub, own, *like = map(Variable, ["hub", "own", *"abcd"[: random.randint(2, 4)]])
    link = Link(random.choice(LINKS), tuple(random.sample([own, hub], 2)))
    traits = [Kind(own, frozenset({random.choice(KINDS)})), Test(own, "size", Between(1, 3)), link, Not((link,))]
    part = random.sample(traits, random.randint(1, 2))
    conditions = [substituted(condition, {own: variable}) for variable in like for condition in part]
    conditions += [Link("on", pair) for pair in product(like[: random.randint(0, 3)], repeat=2) if pair[0] != pair[1]]
    description = Description((), tuple(conditions))
    examples = [dense_scene(random) for _ in range(4)]
    index = Index(examples, Background(strategies.VOCABULARY))
    with pytest.MonkeyPatch.context() as patch:
        always_take_shortcuts(patch)
        patch.setattr(decomposition, "_MAX_PART_SIZE", part_size)
        assert_covers_as_the_oracle(description, examples, index)
        found = witnesses(index, description)
    assert meets(index, found, conditions, possibly=False).all()
    assert all(len(set(row.values())) == len(description.variables) for row in found.spelled(index))


@pytest.mark.parametrize("shape", SCENES)
def test_a_block_with_two_dozen_like_variables_answers_with_reasons(shape):
    lines = "; ".join(f"must {line}" for line in crowd(shape, 24, "?").split("; "))
    model = cl.load(cl.parse(f"concept full {{ {lines} }}"))
    asks = cl.parse("\n".join(f"ask full {{ {crowd(shape, size)}; tom: cat }}" for size in (23, 24, 40)))
    assert [model.classify(ask).answer for ask in asks] == ["no", "yes", "yes"]


def test_a_dozen_who_all_know_each_other_are_not_tried_in_every_order():
    def club(size, missing=0, prefix=""):
        return [f"knows({prefix}p{i}, {prefix}p{j})" for i, j in combinations(range(size), 2)][missing:]

    block = f"concept club {{ {'; '.join(f'must {line}' for line in club(12, prefix='?'))} }}"
    scenes = [club(12), club(15), club(11), club(12, missing=1)]
    model = cl.load(cl.parse(f"link knows: symmetric\n{block}"))
    asks = cl.parse("link knows: symmetric\n" + "\n".join(f"ask club {{ {'; '.join(it)} }}" for it in scenes))
    assert [model.classify(ask).answer for ask in asks] == ["yes", "yes", "no", "no"]
