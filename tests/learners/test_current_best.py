from random import Random

from hypothesis import given, settings

import conceptlearn as cl
from tests.learners.test_near_miss_properties import assert_fits, learned, lessons

COLUMNS = ["Alt", "Bar", "Fri", "Hun", "Pat", "Price", "Rain", "Res", "Type", "Est"]
RESTAURANT = """\
Yes No No Yes Some $$$ No Yes French 0-10 Yes
Yes No No Yes Full $ No No Thai 30-60 No
No Yes No No Some $ No No Burger 0-10 Yes
Yes No Yes Yes Full $ Yes No Thai 10-30 Yes
Yes No Yes No Full $$$ No Yes French >60 No
No Yes No Yes Some $$ Yes Yes Italian 0-10 Yes
No Yes No No None $ Yes No Burger 0-10 No
No No No Yes Some $$ Yes Yes Thai 0-10 Yes
No Yes Yes No Full $ Yes No Burger >60 No
Yes Yes Yes Yes Full $$$ No Yes Italian 10-30 No
No No No No None $ No No Thai 0-10 No
Yes Yes Yes Yes Full $ No No Burger 30-60 Yes"""


def restaurant():
    lines = []
    for *values, label in map(str.split, RESTAURANT.splitlines()):
        cells = ", ".join(f'{name} = "{value}"' for name, value in zip(COLUMNS, values, strict=True))
        lines.append(f"{'positive' if label == 'Yes' else 'negative'} wait [{cells}]")
    return list(cl.parse("\n".join(lines)))


def test_the_hypothesis_fits_the_restaurant_after_every_row():
    rows, model = restaurant(), cl.Model("current-best")
    for seen, row in enumerate(rows, 1):
        model.observe(row)
        assert_fits(model, rows[:seen])
    assert 1 < len(model.blocks) <= 4
    assert model.blocks == cl.learn(rows, method="current-best").blocks


def test_the_trace_shows_each_kind_of_repair():
    operators = {step.operator for step in cl.learn(restaurant(), method="current-best", trace=True).steps}
    assert {"add-link", "add-alternative", "drop-link"} <= operators


def test_it_backs_up_when_no_repair_fits():
    lesson = cl.parse("""
        positive c one [a = y, b = y, c = y]; positive c two [a = y, b = x, c = x]
        negative c three [a = x, b = y, c = y]; negative c four [a = y, b = y, c = x]""")
    model = cl.learn(lesson, method="current-best", trace=True)
    assert "backtrack: no repair fits, so back to three" in model.trace
    assert_fits(model, lesson.examples)


@settings(max_examples=60)
@given(lessons())
def test_it_fits_any_lesson_that_a_concept_labelled(lesson):
    assert_fits(learned(lesson, "current-best"), lesson)


def test_a_bound_moves_rather_than_an_alternative_being_added():
    lesson = cl.parse("""
        positive c [size = 50]; positive c [size = 60]; negative c [size = 90]; negative c [size = 70]
        positive c [size = 65]; positive c [size = 69]""")
    model = cl.learn(lesson, method="current-best", trace=True)
    assert [str(block.whole) for block in model.blocks] == ["[size <= 69]"]
    assert "close-interval" in model.trace


def test_a_split_finds_the_alternatives_that_many_positives_share():
    chance, lines = Random(4), []
    for _ in range(100):
        a, b, c, d, e, _ = values = chance.choices("xyz", k=6)
        cells = ", ".join(f"{name} = {value}" for name, value in zip("abcdef", values, strict=True))
        lines.append(f"{'positive' if a == b == 'x' or c == d == 'y' or e == 'z' else 'negative'} t [{cells}]")
    model = cl.learn(cl.parse("\n".join(lines)), method="current-best", trace=True)
    assert "split" in {step.operator for step in model.steps}
    assert len(model.blocks) == 3
