from dataclasses import replace

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import conceptlearn as cl
from benchmarks import planted
from tests import oracle, strategies


@st.composite
def lessons(draw):
    """Examples labelled by a concept of the language, and some more to ask about."""
    unknowns, arity = draw(st.sampled_from([False, False, True])), draw(st.sampled_from([0, 0, 0, 1, 2]))
    background = draw(strategies.backgrounds(unknowns=unknowns))
    blocks = draw(st.lists(strategies.blocks(arity), min_size=1, max_size=2))
    examples = draw(st.lists(strategies.examples(background, arity, unknowns), min_size=4, max_size=9))
    labelled = [replace(e, label=oracle.verdict(blocks, e) == "yes") for e in examples]
    flipped = draw(st.booleans())  # most random concepts are rare, and a concept's opposite is a concept too
    return [replace(e, label=e.label != flipped, own_name=f"e{at}") for at, e in enumerate(labelled)]


def learned(lesson, method="near-miss", **options):
    """Positives alone may have no definition but one that holds of everything, which is refused."""
    try:
        return cl.learn(lesson, method=method, **options)
    except cl.NoAnswer as error:
        if "holds of everything" in str(error) and all(example.label for example in lesson):
            reject()
        raise


def assert_fits(model, lesson):
    for example, verdict in zip(lesson, model.classify_all(lesson), strict=True):
        vague = example.has_unknowns or cl.Example("", facts=example.background.world).has_unknowns
        assert verdict.answer in ["yes" if example.label else "no", *["maybe"] * vague], (example.name, str(model))


@settings(max_examples=120)
@given(lessons())
def test_the_model_fits_any_lesson_that_a_concept_labelled(lesson):
    model = learned(lesson)
    assert_fits(model, lesson)
    assert cl.parse(f"{lesson[0].background.vocabulary}\n{model}").blocks == tuple(dict.fromkeys(model.blocks))


@settings(max_examples=40)
@given(lessons(), st.randoms(use_true_random=False))
def test_order_and_names_change_no_verdict(examples, random):
    lesson = examples[:-2]
    shuffled = []
    for example in random.sample(lesson, len(lesson)):
        names = dict(zip(strategies.SCENE_OBJECTS, random.sample("pqrstu", 4), strict=True))
        other = strategies.renamed(example, names)
        shuffled.append(replace(other, facts=tuple(random.sample(other.facts, len(other.facts)))))
    one, other = (learned(taught).classify_all(examples) for taught in (lesson, shuffled))
    assert [(v.answer, v.prediction) for v in one] == [(v.answer, v.prediction) for v in other]


@settings(max_examples=40)
@given(lessons(), st.integers(1, 4))
def test_one_by_one_with_a_save_between_gives_the_whole_lessons_model(tmp_path_factory, lesson, split):
    path = tmp_path_factory.mktemp("model") / "model.concept"
    learned(lesson[:split], trace=True).save(path)
    model = cl.load(path)
    for example in lesson[split:]:
        assert model.observe(example)
    assert model.blocks == learned(lesson).blocks


@pytest.mark.parametrize(
    "shape", [{"positives": 20, "negatives": 40}, {"positives": 30, "negatives": 60, "clutter": 12, "differences": 3}]
)
def test_planted_concepts_are_recovered(shape):
    accuracies = []
    for seed in range(500, 506):
        lesson = planted.lesson(seed, **shape)
        model = cl.learn(lesson.train, method="near-miss")
        assert_fits(model, lesson.train.examples)
        examples, errors = model.score(lesson.test)
        accuracies.append(1 - errors / examples)
    assert sum(accuracies) / len(accuracies) >= 0.97


def test_two_planted_concepts_become_two_alternatives():
    lesson = planted.lesson(500, 60, 120, clutter=6, differences=2, alternatives=2)
    model = cl.learn(lesson.train, method="near-miss")
    assert len(model.blocks) == 2
    assert model.score(lesson.test)[1] <= 10
