import pytest

import conceptlearn as cl


def test_weights_read_back_equal() -> None:
    data = cl.parse("""
        target p: 1.0, 2
        weights p for 1.0 { -0.5 * [a or 2] with spread 3; 1e-7 if [b = x], on(?a, ?b); threshold -2 }
        weights q(?x) {}
    """)
    assert [(it.favoured, len(it.terms), it.threshold) for it in data.saved.weights] == [("1.0", 2, -2), (None, 0, 0)]
    assert cl.parse(str(data)) == data


def test_its_keywords_are_still_names() -> None:
    assert len(cl.parse("weights(a, 3); weights: brick; for(a); threshold [spread = 1]").background.world) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("weights p { threshold 1; threshold 2 }", "already have a threshold"),
        ("weights p { 1 * [a] with spread 0 }", "above 0"),
        ("weights p for cat {}", "not declared as a class"),
        ("target p: cats, dogs; weights p for catz {}", "did you mean 'cats'"),
        ("attribute a: x, y; weights p { 1 * [a] }", "needs numbers"),
    ],
)
def test_faults(text: str, message: str) -> None:
    with pytest.raises(cl.ConceptError, match=message):
        cl.parse(text)
