"""A new method is one class and a line in the registry."""

import pytest

import conceptlearn as cl
from conceptlearn.core.conditions import has_value
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.terms import IT
from conceptlearn.hypotheses.decision import DecisionList
from conceptlearn.learners.base import Fit
from conceptlearn.learners.decision_learner import DecisionLearner
from conceptlearn.learners.registry import METHODS


class Stump(DecisionLearner):
    """It tests whether the first column has the value of the first row, and takes the last row's class otherwise."""

    method = "stump"

    def fit_rows(self, task, table, budget):
        name, column = next(iter(table.columns.items()))
        first, *_, last = table.outcome.terms()
        cases = Case((has_value(IT, name, column.terms()[0]),), Leaf(first)), Case((), Leaf(last))
        return Fit(DecisionList(task.concept, task.target, [Decision(task.concept, cases)]))


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "stump", f"{__name__}:Stump")
    (tmp_path / "fruit.csv").write_text("colour,ripe\n" + "red,yes\ngreen,no\n" * 4)
    return cl.read(tmp_path / "fruit.csv")


def test_it_is_printed_saved_exported_drawn_and_evaluated(data, tmp_path):
    model = cl.learn(data, method="stump")
    assert "if [colour = red] then yes" in str(model)
    model.save(tmp_path / "model.concept")
    loaded = cl.load(tmp_path / "model.concept")
    assert (loaded.method, loaded.score(data)) == ("stump", (8, 0))
    assert "'red'" in loaded.export("sql")
    assert "red" in loaded.in_words() and "red" in cl.draw(loaded).dot
    assert cl.evaluate(data, method="stump", test=data)["stump"].scores["accuracy"] == 1
