from dataclasses import replace
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptlearn.matching.index import Index
from conceptlearn.search.node import Refinement, SearchNode
from conceptlearn.search.refinement import RefinementOperator
from tests import oracle, strategies


@settings(max_examples=25)
@given(st.data())
def test_a_refinement_keeps_no_more_examples_than_it_promises(data):
    background = replace(data.draw(strategies.backgrounds()), world=())
    examples = data.draw(st.lists(strategies.examples(background), min_size=3, max_size=3))
    index, positive = Index(examples, background), np.array([True, True, False])
    refiner, node = RefinementOperator(index, positive, counting=True), SearchNode.empty(index, (), np.ones(3, bool))
    for _ in range(4):
        offers = [(family, at) for family in refiner.refinements(node) for at in range(family.kept.shape[1])]
        if not offers:
            break
        for family, at in offers[:: len(offers) // 6 + 1]:
            refined = node.refined(family.refinement(at))
            covered = np.array([oracle.holds(refined.description, example, True) for example in examples])
            assert refined.covered.tolist() == np.flatnonzero(covered).tolist()
            assert (covered & positive).sum() <= family.kept[0, at]
            assert (covered & ~positive).sum() <= family.kept[1, at]
        family, at = data.draw(st.sampled_from(offers))
        node = node.refined(family.refinement(at))


@settings(max_examples=25)
@given(st.data())
def test_sifting_the_facts_leaves_the_same_links_on_offer(data):
    background = data.draw(strategies.backgrounds())
    examples = data.draw(st.lists(strategies.examples(background), min_size=3, max_size=3))
    index = Index(examples, background)
    refiner = RefinementOperator(index, np.array([True, True, False]))
    node = SearchNode.empty(index, (), np.ones(3, bool))

    def offers(many_facts):
        with patch("conceptlearn.search.link_refinement._MANY_FACTS", many_facts):
            families = [it for it in refiner.refinements(node) if "link" in it.family]
        return [(it.refinement(at), kept) for it in families for at, kept in enumerate(it.kept.T.tolist())]

    for _ in range(3):
        node = node.refined(Refinement((), node.fresh_variables(1)))
        assert offers(0) == offers(np.inf)
