"""Lessons whose scenes have many like objects. Each would never end if the objects were tried in every order."""

import pytest

import conceptlearn as cl
from tests.matching.test_like_objects import SCENES, crowd


def lesson(shape, size):
    return cl.parse(f"""
        positive c {{ {crowd(shape, size)} }}; positive c {{ {crowd(shape, size)}; tom: cat }}
        negative c {{ {crowd(shape, size - 1)} }}; negative c {{ {crowd(shape, size + 1)}; tom: cat }}
        negative c {{ {crowd(shape, size // 2)}; tom: cat }}""")


def lines_of(model):
    return [f"{line}".strip() for line in str(model.blocks[0]).splitlines()[1:-1]]


@pytest.mark.parametrize("size", [12, 30])
@pytest.mark.parametrize("shape", SCENES)
def test_a_crowd_is_counted(shape, size):
    data = lesson(shape, size)
    model = cl.learn(data)
    [line] = (it for it in lines_of(model) if it.startswith("must"))
    assert line.startswith(f"must exactly {size} ?x: ")
    assert [model.classify(example).answer for example in data] == ["yes", "yes", "no", "no", "no"]


def test_one_positive_and_its_near_misses_give_a_count():
    model = cl.learn(
        cl.parse("""
        positive team full { a, b, c, d, e, f, g, h, i, j: player; k: keeper }
        negative team like full { without j }; negative team like full { without k }
        negative team like full { l: player }""")
    )
    assert lines_of(model) == ["must exactly 10 ?x: player", "must some ?x: keeper"]


def test_a_count_is_joined_by_what_else_the_negatives_lack():
    def scene(size, colour):
        return f"{{ {crowd('spokes', size)}; top: lid [colour = {colour}] }}"

    data = cl.parse(f"positive c {scene(20, 'red')}; negative c {scene(19, 'red')}; negative c {scene(20, 'blue')}")
    model = cl.learn(data)
    assert [model.classify(example).answer for example in data] == ["yes", "no", "no"]
    assert lines_of(model)[:2] == ["must at least 20 ?x: spoke", "must ?top [colour = red]"]


def test_crowds_of_several_sizes_become_alternatives():
    def trip(label, adults, children):
        people = [f"a{i}: adult" for i in range(adults)] + [f"c{i}: child" for i in range(children)]
        return f"{label} supervised {{ {'; '.join(people)} }}"

    sizes = {"positive": [(1, 4), (1, 2), (2, 7), (2, 5), (3, 9)], "negative": [(1, 5), (0, 2), (2, 9), (2, 11)]}
    data = cl.parse("\n".join(trip(label, *size) for label in sizes for size in sizes[label]))
    assert cl.learn(data).predict(data).tolist() == [True] * 5 + [False] * 4


@pytest.mark.parametrize("shape", SCENES)
def test_a_crowd_is_learned_one_example_at_a_time(shape):
    data, model = lesson(shape, 12), cl.Model()
    assert all(model.observe(example) for example in data)
    assert model.predict(data).tolist() == [True, True, False, False, False]
