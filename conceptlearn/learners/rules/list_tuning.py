"""The tuned numbers of the search for a decision list. `benchmarks.table_ablation` switches each off in turn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ListTuning:
    choice_share: float = 0.6
    """The share of its true code length that a choice of column, value or threshold costs. More gives fewer rules."""
    row_quantiles: int = 24
    """Thresholds that split a column's rows evenly. More find narrower intervals, and take longer."""
    value_quantiles: int = 12
    """Further thresholds that split its distinct values evenly, for a column in which a few values fill most rows."""
    few_numbers: int = 6
    """A column with no more distinct numbers may hold codes, so it is tested with `=` and `!=` too."""
    few_values: int = 5
    """Of a column with no more values, every set is tried. The sets double with each further value."""
    classes_with_sets: int = 8
    """Of more values, only the sets that suit one of so many of the commonest classes are tried."""
    member_bits: float = 1.5
    """What each member of a set costs. Less lets sets memorize the rows."""
    negated_values: int = 40
    """The commonest values of a column that are tested with `!=`. To exclude a rare one says little."""
    min_unknown_share: float = 0.01
    """With more unknown cells, a column's tests are doubled by `or unknown`."""
    min_shared_values: float = 0.6
    min_shared_range: float = 0.4
    """Two columns are compared if they overlap so much. Less tries more pairs, of which some fit by chance."""
    small_search: int = 200_000
    """Below so many words of bitsets times classes, time allows a wider beam, and two classes in both orders."""
    wide_beam: int = 3
    narrow_beam: int = 2
    negative_weight: float = 5
    """The rows of its class that a rule must cover to make up for one of another. More gives purer, longer rules."""
    rows_for_full_test: int = 100
    """With fewer rows, or many classes, rules need save only half their code length, since true ones often cannot."""
    evidence_per_bit: float = 1 / 8
    """The bits of evidence against an even chance that an often wrong rule must give for each bit that it costs."""
    threshold_reach: float = 1 / 16
    """The share of a column's values across which a chosen threshold may move. Far moves undo the search's choice."""
    false_positive_cost: float = 1.5
    """In moving a threshold, against 1 for a missed row, which a later rule may still cover."""


LIST_TUNING = ListTuning()
