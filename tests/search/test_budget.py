"""The time limit, on a clock that the test turns."""

import pytest

from conceptlearn.search import budget


@pytest.mark.parametrize(("taken", "deadline"), [(1, 7), (4, 7), (12, 10)])
def test_a_reserve_takes_at_most_half_of_the_time_left(monkeypatch, taken, deadline):
    now = 0
    monkeypatch.setattr(budget, "monotonic", lambda: now)
    limit = budget.Budget(10)
    with limit.reserving(3):
        now = taken
    now = deadline
    assert limit.is_left()
    now += 0.1
    assert limit.is_spent
