"""Decisions applied to examples."""

import numpy as np
import pytest

from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.language import parse
from conceptlearn.matching.decisions import outcomes, verdicts
from conceptlearn.matching.index import Index

PLAY = """target play: yes, no with positive yes
predict play {
  if [outlook = sunny, humidity > 70] then no (3 of 3)
  if [outlook = rainy] {
    if [wind = strong or unknown] then no
    else yes
  }
  else yes (9 of 11)
}
ask play [outlook = sunny, humidity = 80]
ask play [outlook = rainy, wind = ?]
ask play [outlook = rainy, wind = weak]
ask play [outlook = sunny, humidity = ?]
"""


def read(text):
    data = parse(text)
    return Index(data.examples, data.background), data.saved.decisions[0]


def judged(text):
    index, decision = read(text)
    return list(verdicts(index, decision, np.ones(index.size, bool), parse(text).saved.targets.get("play")).values())


def test_the_first_case_that_is_certainly_met_decides():
    leaves, predictions = outcomes(*read(PLAY))
    assert (leaves.tolist(), predictions.tolist()) == ([0, 1, 2, 3], ["no", "no", "yes", "yes"])
    leaves, predictions = outcomes(*read(PLAY), among=np.arange(4) == 1)
    assert (leaves.tolist(), predictions.tolist()) == ([-1, 1, -1, -1], [None, "no", None, None])


def test_verdicts():
    found = judged(PLAY)
    assert [verdict.answer for verdict in found] == ["no", "no", "yes", "yes"]
    assert found[0].reason == "`[outlook = sunny, humidity > 70]` is met, so play is no (3 of 3)"
    assert found[3].reason.endswith(
        "and `[outlook = rainy]` are not met (humidity is unknown), so play is yes (9 of 11)"
    )
    assert judged("predict p { else x }") == []


def test_size_and_rules():
    decision = read(PLAY)[1]
    assert (decision.size, decision.leaves) == (10, 4)
    assert str(decision.rules()[1]) == "if [outlook = rainy, wind = strong or unknown] then no"
    assert [len(path.passed) for path in decision.rules()] == [0, 1, 2, 2]
    with pytest.raises(ValueError, match="else"):
        Decision("p", (Case((), Leaf("a")), Case((), Leaf("b"))))


def test_formulas():
    found = judged("""predict price { if [area > 50 or unknown] then 3 + 2 * [area or 62.5] - 0.5 * [age]; else 5 }
        ask price [area = 60, age = 4]; ask price [area = ?, age = 2]; ask price [area = 60, age = ?]
        ask price [area = 1]""")
    assert [(it.answer, it.prediction) for it in found] == [(None, 121), (None, 127), (None, 123), (None, 5)]
    assert found[1].reason.endswith("area is unknown and counts as 62.5")
    assert found[2].reason.endswith("age is unknown and counts as 0")


def test_nested_cases_share_variables():
    found = judged("""predict load(?x) { if on(?y, ?x) { if ?y: wedge then roof; else other }; else none }
        ask load(a) { on(b, a); on(c, a); c: wedge }; ask load(a) { on(b, a); c: wedge }; ask load(a) { on(a, b) }""")
    assert [verdict.prediction for verdict in found] == ["roof", "other", "none"]
    assert found[0].binding == {"x": "a", "y": "c"}


def test_numbers_as_members_of_a_kind_and_as_classes():
    found = judged("""kind low: 1, 2, 3; kind plain: low, J; attribute rank: 1, 2, 3, 4, J, Q; target c: 01, 2.0, 3
        predict c { if [rank = low] then 01; if [rank = plain] then 2.0; else 3 }
        ask c [rank = 2]; ask c [rank = J]; ask c [rank = 4]""")
    assert [verdict.prediction for verdict in found] == ["01", "2.0", "3"]


def test_length_is_not_depth():
    cases = "".join(f"if [a = {i}] then {i}\n" for i in range(1100))
    assert judged(f"predict p {{ {cases} else 0{' + 1 * [a]' * 200} }}; ask p [a = -1]")[0].prediction == -200


def test_the_keywords_are_still_names():
    data = parse("predict(x); target: brick; then, else: or; predict [with = then]; target, predict: rows")
    assert not data.saved.targets and not data.saved.decisions
