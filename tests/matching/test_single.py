from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.matching.single_row import all_met, cells_of

VALUES = st.sampled_from(["red", "blue", "warm", "1", "2.5", "7", "?", "2020-01-01"])
DEMANDS = st.sampled_from(["= red", "= warm", "in blue | 7", "in 1..3", "> 2.5", "<= 1", "!= red", "is unknown"])
TESTS = st.builds("[{} {}]".format, st.sampled_from("abc"), DEMANDS)
CONDITIONS = st.recursive(
    TESTS,
    lambda inner: st.builds("{} {{ {}; {} }}".format, st.sampled_from(["not", "one of"]), inner, inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1), st.lists(CONDITIONS, min_size=1, max_size=3))
def test_the_shortcut_never_disagrees_with_the_matcher(cells, conditions):
    row = ", ".join(f"{name} = {value}" for name, value in cells.items())
    data = cl.parse(f"kind warm: red; ask c [{row}]; concept c {{ must {'; must '.join(conditions)} }}")
    description, index = data.blocks[0].whole, Index(data.examples, data.background)
    said = all_met(description.conditions, cells_of(data.examples[0], data.background), data.vocabulary)
    assert said is None or said == cover(index, description)[0] == cover(index, description, possibly=True)[0]
