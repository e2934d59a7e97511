"""The default presents no rule that chance explains, and keeps a true one in a short table."""

import numpy as np
import pandas as pd
import pytest

import conceptlearn as cl
from conceptlearn.learners import decision_learner


def table(seed, rows, label):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 100, (rows, 8)), columns=list("abcdefgh"))
    return frame.assign(y=np.where(label(frame, random), "yes", "no"))


def findings(label):
    return sum(cl.learn(table(seed, 30, label)).decisions[0].leaves > 1 for seed in range(16))


def test_random_labels_seldom_give_a_rule(monkeypatch):
    def coin(frame, random):
        return random.random(len(frame)) < 0.5

    with_the_test = findings(coin)
    monkeypatch.setattr(decision_learner, "constant_if_lucky", lambda *_: None)
    assert with_the_test <= 1
    assert with_the_test < findings(coin)


@pytest.mark.parametrize("cut", [50, 80])
def test_a_true_rule_in_a_short_table_is_kept(cut):
    assert findings(lambda frame, _: frame.a > cut) == 16
