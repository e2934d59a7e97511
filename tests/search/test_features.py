"""The enumerator's fast paths, each against a slow and obvious one."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import conceptlearn as cl
from benchmarks.everyday.development import CONCEPTS
from benchmarks.everyday.tasks import GeneratedTask
from conceptlearn.core.background import Background
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.terms import Variable
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover
from conceptlearn.search.features import groups
from conceptlearn.search.features.enumerator import Enumerator
from conceptlearn.search.features.joins import Evidence, good_joins
from conceptlearn.search.features.levels import packed
from conceptlearn.search.features.phrases import Names
from conceptlearn.search.features.prices import PRICES
from conceptlearn.search.features.universe import Universe
from conceptlearn.search.variations import Variations
from tests import oracle
from tests.strategies import CONCEPT, ORDERED_VOCABULARY, examples


def enumerated(scenes, background, concept, work):
    enumerator = Enumerator(Universe(indexed(scenes, background, concept), len(scenes), concept), work)
    while not enumerator.is_spent and enumerator.reach < 18:
        enumerator.deepen()
    return enumerator


def sample(enumerator, size, arity):
    """Some sentences of every cost, each as a block, with the scenes in which the enumerator found it to hold."""
    head, chance = tuple(map(Variable, "ab"[:arity])), np.random.default_rng(0)
    for cost in np.unique(enumerator.costs):
        for at in chance.permutation(np.flatnonzero(enumerator.costs == cost))[:size].tolist():
            lines = tuple(Line(Mark.MUST, it) for it in enumerator.phrase(at)(Names(head)))
            truths = [bool(int(enumerator.truths[at, 0]) >> scene & 1) for scene in range(enumerator.universe.training)]
            yield Block(CONCEPT, head, lines), truths


@settings(max_examples=12)
@given(st.data(), st.integers(0, 1))
def test_a_sentence_holds_where_brute_force_finds_that_its_conditions_do(data, arity):
    background = Background(ORDERED_VOCABULARY)
    scenes = data.draw(st.lists(examples(background, arity), min_size=6, max_size=6))
    scenes = [replace(scene, facts=with_single_values(scene.facts)) for scene in scenes]
    for block, truths in sample(enumerated(scenes, background, CONCEPT, 1_500_000), 3, arity):
        assert [oracle.holds(block.whole, scene, False) for scene in scenes] == truths, str(block)


def with_single_values(facts):
    """The enumerator compares and adds up one value of each attribute, and leaves the others to the matcher's check."""
    attributes = {*ORDERED_VOCABULARY.attributes, "holds"}
    return tuple({(fact.link, fact.args[0]) if fact.link in attributes else fact: fact for fact in facts}.values())


@pytest.mark.parametrize("name", ["too-spicy", "overloaded", "grandmother", "way-to-sea", "exams-crowded"])
def test_a_sentence_about_everyday_scenes_holds_where_the_matcher_finds_that_it_does(name):
    data = GeneratedTask(next(concept for concept in CONCEPTS if concept.name == name)).lesson(1, 20)
    enumerator = enumerated(data.examples, data.background, "wanted", 8_000_000)
    for block, truths in sample(enumerator, 12, len(data.examples[0].args)):
        assert cover(enumerator.universe.index, block.whole).tolist() == truths, str(block)
        assert cl.parse(f"{data.vocabulary}\n{block}").blocks[0].whole == block.whole


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5))), arrays(bool, (6, 3)), st.sampled_from([0, 48]))
def test_groups_count_as_a_loop_does(pairs, masks, max_rounds):
    owners, members = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
    expected = [[sum(masks[m, column] for o, m in pairs if o == owner) for column in range(3)] for owner in range(5)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(groups, "_MAX_ROUNDS", max_rounds)
        patch.setattr(groups, "_FEW_COLUMNS", 0)
        assert groups.Groups(5, owners, members).count(masks).tolist() == expected


@given(arrays(bool, st.tuples(st.integers(0, 140), st.integers(0, 3))))
def test_a_packed_column_is_its_rows_as_bits(masks):
    numbers = [sum(int(word) << 64 * at for at, word in enumerate(row)) for row in packed(masks)]
    assert numbers == [sum(int(bit) << at for at, bit in enumerate(column)) for column in masks.T]


@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 255)), min_size=1, max_size=7), st.integers(0, 255))
def test_the_best_join_is_as_good_as_any_of_two_or_three_sentences(sentences, labels):
    def score(parts, operation, price):
        truths = int(operation.reduce([truth for _, truth in parts]))
        return sum(cost for cost, _ in parts) + price * (len(parts) - 1) + 14 * (truths ^ labels).bit_count()

    ways = (np.bitwise_and, PRICES.both), (np.bitwise_or, PRICES.either)
    best = min(score(parts, *way) for size in (1, 2, 3) for parts in combinations(sentences, size) for way in ways)
    costs, truths = np.array(sentences).T
    joins = good_joins(
        costs, truths.astype(np.uint64)[:, None], Evidence(np.uint64(labels), np.uint64(255 - labels), 14)
    )
    parts = [sentences[at] for at in joins.sentences(0)]
    assert joins.scores[0] == score(parts, *ways[int(joins.is_disjunction[0])])
    assert joins.scores[0] <= best or best >= 44  # the beam gives up on a sentence with that many lasting errors


@given(st.integers(0, 1000))
@settings(max_examples=10)
def test_made_up_scenes_are_new_and_read_back_in_the_lessons_words(seed):
    data = GeneratedTask(CONCEPTS[0]).lesson(1, 4)
    made = Variations(data.examples, data.vocabulary, seed).made(20, 3)
    assert len({frozenset(it.facts) for it in (*made, *data.examples)}) == 24
    again = cl.parse(str(replace(data, examples=tuple(made))))
    assert [set(it.facts) for it in again.examples] == [set(it.facts) for it in made]
