"""A goal reads as a rule's body does. A `^` in a case marks the place of its error."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.conditions import Condition
from conceptlearn.core.errors import InputError
from conceptlearn.language import parse, parse_goal
from tests.language.strategies import conditions, tries, tuples


@tries(100)
@given(tuples(conditions, 1), st.sampled_from(["", ".", "?", " ? # why\n"]))
def test_round_trip(body: tuple[Condition, ...], ending: str) -> None:
    assert parse_goal(", ".join(map(str, body)) + ending) == body


@pytest.mark.parametrize("ending", ["", ".", "?"])
@pytest.mark.parametrize("text", ["?x = ?", "?x = 3", "?x = ?y", "rule(a),\n not kind: k"])
def test_endings(text: str, ending: str) -> None:
    assert parse_goal(text + ending) == parse(f"rule r if {text}").background.rules[0].body


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("^", "the end of the goal"),
        ("p(a),^", "the end of the goal"),
        ("on(a ^b)", "found 'b'"),
        ("on^(a, b", "never closed"),
        ("not ^{ p(a)", "never closed"),
        ("p(a)^. q(b)", "found '.'"),
        ("p(a); ^q(b)", "join its conditions"),
        ("^nt p(a)", "did you mean 'not'?"),
        ("?a [h in ^3..1]", "empty"),
    ],
)
def test_error(marked: str, message: str) -> None:
    text = marked.replace("^", "")
    with pytest.raises(InputError) as raised:
        parse_goal(text, "asked")
    [problem] = raised.value.problems
    assert message in problem.message
    assert problem.place is not None
    assert (str(problem.place), problem.place.text) == (f"asked:1:{marked.index('^') + 1}", text)
