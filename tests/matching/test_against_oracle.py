from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptlearn.matching import executor
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.verdicts import predictions, verdicts
from tests import oracle, strategies


@st.composite
def cases(draw, blocks=1):
    unknowns, arity = draw(st.booleans()), draw(st.sampled_from([0, 0, 1, 2]))
    background = draw(strategies.backgrounds(unknowns=unknowns))
    examples = draw(st.lists(strategies.examples(background, arity, unknowns), min_size=1, max_size=4))
    return draw(st.lists(strategies.blocks(arity), min_size=1, max_size=blocks)), examples, Index(examples, background)


def assert_covers_as_the_oracle(description, examples, index):
    for possibly in False, True:
        expected = [oracle.holds(description, example, possibly) for example in examples]
        assert cover(index, description, possibly).tolist() == expected
        assert witnesses(index, description, possibly).goals.tolist() == np.flatnonzero(expected).tolist()


@settings(max_examples=400)
@given(cases())
def test_a_block_covers_what_brute_force_finds(case):
    (block,), examples, index = case
    assert_covers_as_the_oracle(block.whole, examples, index)
    assert_covers_as_the_oracle(block.required, examples, index)


@given(cases())
def test_a_rule_body_covers_what_brute_force_finds(case):
    (block,), examples, index = case
    assert_covers_as_the_oracle(replace(block.whole, of_scene=False), examples, index)


@given(cases(), st.sampled_from([1, 2, 5]))
def test_taking_joins_in_parts_changes_nothing(case, most_rows):
    (block,), examples, index = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(executor, "MAX_ROWS", most_rows)
        assert_covers_as_the_oracle(block.whole, examples, index)


@settings(max_examples=250)
@given(cases(blocks=2))
def test_verdicts_predictions_and_reasons_agree(case):
    blocks, examples, index = case
    found = verdicts(index, blocks, np.ones(len(examples), bool))
    assert [found[at].answer for at in range(len(examples))] == [oracle.verdict(blocks, e) for e in examples]
    assert predictions(index, blocks).tolist() == [verdict.prediction for verdict in found.values()]
    for verdict in found.values():
        assert verdict.reason
        assert verdict.answer == "maybe" or verdict.prediction == (verdict.answer == "yes")
