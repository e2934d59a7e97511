import pytest

import conceptlearn as cl
from conceptlearn.learners.registry import METHODS
from tests.frozen import FOLDER, NAMES, model_of, questions_for, record_of


def test_every_method_has_a_frozen_model():
    assert {record_of(name)["method"] for name in NAMES} == set(METHODS)


@pytest.mark.parametrize("name", NAMES)
def test_a_frozen_model_answers_as_it_did_and_is_saved_whole(name, tmp_path):
    record, model = record_of(name), model_of(name)
    assert model.method == record["method"]
    model.save(again := tmp_path / "again.concept")
    assert cl.read(again) == cl.read(FOLDER / f"{name}.concept")
    answers, predictions = map(list, zip(*record["answers"], strict=True))
    for one in model, cl.load(again):
        verdicts = one.classify_all(questions_for(name))
        assert [verdict.answer for verdict in verdicts] == answers
        assert [verdict.prediction for verdict in verdicts] == pytest.approx(predictions)
        assert one.predict(questions_for(name)).tolist() == pytest.approx(predictions)


def test_a_frozen_rival_turns_a_verdict_into_maybe():
    model, questions = model_of("near-miss-rivals"), questions_for("near-miss-rivals")
    verdict = model.classify(next(example for example in questions.examples if example.name == "on-a-cup"))
    assert (verdict.answer, verdict.prediction) == ("maybe", True)
    assert "also fit `every ?x: cup { on(?x, ?y); ?y: saucer }`, which says no" in verdict.reason
