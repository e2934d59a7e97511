"""Rules that chance explains are no finding, and the widths of the search are named and can be widened."""

from dataclasses import replace
from math import comb, log2
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.learners.rules.effort import Effort
from conceptlearn.learners.rules.significance import evidence
from tests.learners.test_rules_limits import labelled, said
from tests.learners.test_rules_results import FAULTS, errors, lines

BY_CHANCE = "may fit by chance"
WIDTHS = "each step kept only the best"


def things(count, label, seed=0):
    """Things with some of ten kinds. `label` is given a thing's number, its kinds and a source of chance."""
    random = Random(seed)
    kinds = [{k for k in range(10) if random.random() < 0.5} for _ in range(count)]
    facts = [(f"k{k}", f"o{n}") for n in range(count) for k in sorted(kinds[n])]
    return labelled(facts, {f"o{n}": label(n, kinds[n], random) for n in range(count)})


def at_random(_, __, random):
    return random.random() < 0.5


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.lists(st.booleans(), max_size=40))
def test_the_evidence_is_close_below_that_of_the_exact_tail(positives, others):
    found, covered = sum(positives), sum(positives + others)
    tail = sum(comb(len(positives), n) * comb(len(others), covered - n) for n in range(found, covered + 1))
    exact = log2(comb(len(positives + others), covered) / tail)
    bound = evidence(np.array(positives + others), len(positives))
    assert exact - (0.5 if exact > 5 else 3) <= bound <= exact + 1e-9


@pytest.mark.parametrize("count", [30, 45, 60])
def test_random_labels_give_no_rule(count):
    with pytest.raises(cl.NoAnswer, match="better than chance"):
        cl.learn(things(count, at_random))


@pytest.mark.parametrize(("count", "seed"), [(45, 0), (45, 3), (45, 5), (60, 0), (60, 1)])
def test_rules_for_wrong_labels_are_dropped_or_doubted(count, seed):
    model = cl.learn(things(count, lambda n, kinds, _: ({0, 1} <= kinds) != (n % 9 == 4 and 0 not in kinds), seed))
    first, *patches = lines(model)
    assert first == "rule f(?a) if ?a: k0 & k1"
    assert bool(patches) == (BY_CHANCE in " ".join(model.notes))


@pytest.mark.parametrize("count", [14, 24, 40])
def test_a_short_true_lesson_keeps_its_rule_and_gets_no_note(count):
    model = cl.learn(things(count, lambda _, kinds, __: {0, 1} <= kinds))
    assert lines(model) == ["rule f(?a) if ?a: k0 & k1"]
    assert BY_CHANCE not in " ".join(model.notes) and WIDTHS not in " ".join(model.notes)


def test_a_lesson_too_short_to_test_keeps_several_rules_with_a_note():
    data = things(16, at_random)
    model = cl.learn(data)
    assert len(lines(model)) > 1 and BY_CHANCE in " ".join(model.notes)


def test_a_lucky_exact_fit_does_not_end_the_search():
    folder = FAULTS / "rules" / "arithmetic"
    model = cl.learn(cl.read(folder / "bk.pl", folder / "sum-exs.pl"))
    assert list(map(str, model.rules)) == ["rule total(?a, ?b, ?c) if add(?a, ?b, ?c) (15 of 15)"]


def test_a_measurement_that_a_few_examples_share_is_no_constant():
    weights = {f"o{n}": 70.5 if n < 3 else n + 0.25 for n in range(100)}
    facts = [("weight", it, weight) for it, weight in weights.items()]
    model = cl.learn(labelled(facts, {it: weight > 50 and weight != 70.5 for it, weight in weights.items()}))
    assert "70.5" not in str(model)


def test_the_beam_is_named_if_examples_are_left_unfitted():
    assert f"{WIDTHS} 3 partial rules" in said(things(200, lambda n, kinds, _: (0 in kinds) != (n % 20 == 0)))


def test_a_cut_set_is_named_and_a_time_limit_widens_it(monkeypatch):
    monkeypatch.setattr(Effort, "usual", lambda _: Effort(set_members=2, rules=1, conditions=2))
    widened = Effort.widened
    monkeypatch.setattr(Effort, "widened", lambda it, time: replace(widened(it, time), rules=1) if time else it)
    facts = [("colour", f"o{n}", f"c{n % 20}") for n in range(200)]
    data = labelled(facts, {f"o{n}": n % 20 < 10 for n in range(200)})
    monkeypatch.setattr("conceptlearn.learners.rules.complement.is_worth_trying", lambda _: False)
    assert "2 members of a set" in said(data)
    assert errors(cl.learn(data, time_limit=3600), data) == 0


def test_a_longer_time_limit_gives_greater_widths():
    efforts = [Effort(), Effort().widened(10), Effort().widened(600)]
    for width in "beam", "kept_components", "rows", "set_members", "rare_constants":
        usual, short, long = (getattr(effort, width) for effort in efforts)
        assert usual < short < long
