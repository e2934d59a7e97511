"""The kinds above and below a kind are those that networkx finds in the taxonomy."""

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.vocabulary import Vocabulary

kinds = st.sampled_from("abcdef")


@given(st.dictionaries(kinds, st.frozensets(kinds | st.integers(0, 2), min_size=1, max_size=3)))
def test_above_and_below(children):
    vocabulary = Vocabulary(children)
    graph = vocabulary.taxonomy
    assert set(vocabulary.kinds) == set(graph)
    for kind in graph:
        assert vocabulary.above(kind) == {kind, *nx.ancestors(graph, kind)}
        assert vocabulary.below(kind) == {kind, *nx.descendants(graph, kind)}
    assert vocabulary.above("other") == vocabulary.below("other") == {"other"}
