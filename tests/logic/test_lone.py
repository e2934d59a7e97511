"""One example at a time in a shared world, against an index of its own."""

import pickle

from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.example import Example
from conceptlearn.core.saved_model import SavedModel
from conceptlearn.matching.index import Index
from tests.logic.strategies import theories

BLOCKS = cl.parse("""
    concept held(?x) { must on(?y, ?x); usually not p(?y) }
    concept pair(?x, ?y) { must q(?x, ?z); usually ?y: block }
""").blocks
THINGS = st.sampled_from(["a", "b", "c", "red", "stranger", 2])
QUESTIONS = st.one_of(
    st.tuples(st.sampled_from(["held", "r", "t"]), st.tuples(THINGS)),
    st.tuples(st.sampled_from(["pair", "u"]), st.tuples(THINGS, THINGS)),
)


@settings(max_examples=20)
@given(theories(), st.lists(QUESTIONS, min_size=2, max_size=5))
def test_earlier_questions_change_no_answer(background, questions):
    written = Dataset((), background, SavedModel(blocks=BLOCKS))
    model, defined = cl.load(written), {"held", "pair", *(rule.name for rule in background.rules)}
    for concept, args in (question for question in questions if question[0] in defined):
        example = Example(concept, None, (), args, background=background)
        verdict, among_others = model.classify(example), cl.load(written).classify_all([example, example])[0]
        assert verdict == cl.load(written).classify(example)
        assert (verdict.answer, verdict.prediction) == (among_others.answer, among_others.prediction)


def test_the_world_is_indexed_once_and_not_pickled(monkeypatch):
    data = cl.parse("on(a, b); on(b, secret); ask low(b); ask low(a)")
    model = cl.load(cl.parse("rule low(?x) if on(?y, ?x)"))
    assert model.classify(data.examples[0]).answer == "yes"
    monkeypatch.delattr(Index, "_compile")
    assert model.classify(data.examples[1]).answer == "no"
    assert b"secret" not in pickle.dumps(model)


def test_a_python_function_is_asked_each_time():
    stock = {"a"}
    data = cl.parse("item(a); rule ok(?x) if item(?x), stocked(?x); ask ok(a)")
    data = data.with_functions(stocked=lambda thing: thing in stock)
    model = cl.load(data)
    assert model.classify(data.examples[0]).answer == "yes"
    stock.clear()
    assert model.classify(data.examples[0]).answer == "no"
