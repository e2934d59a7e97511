"""The tuned numbers of the near-miss learner's search. Work is in cells of a table, about two million a second."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CoveringTuning:
    # The widths of the beam, each of which trades work against the chance of a shorter definition
    width: int = 8
    """For one description of all the positives."""
    wide: int = 16
    """For one of several alternatives, and for a second search, with counts, where the first came near."""
    narrow: int = 2
    """For the second search where the first did not."""
    work_for_wide_searches: int = 60_000_000
    least_wide_work: int = 600_000
    wide_work_a_pair: int = 1_000
    """Between those limits, times the square of the number of examples. With few, more work finds only luck."""
    near_share: float = 1 / 8
    near_count: int = 8
    """A search came near if it covers at most that share of the negatives, or this many."""

    # Polishing the alternatives
    max_to_polish: int = 6
    """Up to so many alternatives are searched for again in pairs, to merge them: work against a shorter definition."""

    # A trial, which gives way to the rule learner. Larger limits keep more lessons, and waste more work on noisy ones
    trial_work: int = 8_000_000
    """For each alternative."""
    trial_alternatives: int = 4
    trial_cost: float = 16
    """Of one alternative, in the units of `expansion.COSTS`."""
    work_to_show_promise: int = 400_000
    promising_share: float = 0.1
    promising_count: int = 6
    """After that work, one description should exclude that share of the negatives and this many more, net of cost."""

    # A trial on a window of a long lesson. Larger numbers judge better, and save less work
    window_work: int = 2_000_000
    window_width: int = 4
    window_class_size: int = 50
    window_checked: int = 1500
    """The examples on which the window's definition is tested."""
    window_growth: int = 40
    window_rounds: int = 2
    """So many times, that many of its errors join the window."""


TUNING = CoveringTuning()
