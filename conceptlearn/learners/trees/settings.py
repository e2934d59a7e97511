"""How a tree is grown: the user's options, and the tuned numbers."""

from dataclasses import dataclass

from conceptlearn.core.errors import InputError

CRITERIA = "ratio", "gain", "gini"
SPLITS = "binary", "values"


@dataclass(frozen=True)
class TreeTuning:
    """`benchmarks.table_ablation` switches each off in turn."""

    few_numbers: int = 6
    """A column with no more distinct whole numbers may hold codes, so it is split on single values too."""
    classes_to_order_by: int = 3
    """Value sets are sought in order of the share of each of so many classes. More find better sets, more slowly."""
    choice_price: float = 1
    """The gain that a split on values forfeits for each bit of choice. Less favours columns with many values."""
    variance_per_bit: float = 1 / 4
    """In regression, the share of a node's variance that counts as one bit of gain."""
    repeats: int = 3
    """How often a small table is cross-validated. More steady the price of a leaf, and grow five trees each."""
    tolerance: float = 0.2
    """The standard errors that a smaller tree may lose. CART's 1 gives smaller and less accurate trees."""
    lucky_saving: float = 5
    """A leaf may save so many errors by chance. A tree of such leaves must be clearly better than guessing."""
    numeric_tolerance: float = 0.02
    """The share by which a smaller regression tree's squared error may exceed the best."""
    ridge_penalties: tuple[float, ...] = (40.0, 10.0, 2.0, 0.2, 1e-7)
    """The rows' worth of trust that a linear leaf may put in its parent's weights. Each is cross-validated."""
    linear_saving: float = 0.03
    """The share of the squared error that linear leaves must save, since constants are easier to read."""
    step_handicap: float = 10
    """Where a few constant leaves fit exactly, linear ones must err so many times less, or they blur the steps."""
    slight_term: float = 0.05
    """A term that moves a leaf's predictions by less than this share of their error is left out of its formula."""


TREE_TUNING = TreeTuning()


@dataclass(frozen=True)
class TreeSettings:
    """`depth` limits a path's splits, `features` those that a node sees, and `leaves` the size; 0 is no limit."""

    criterion: str = CRITERIA[0]
    split: str = SPLITS[0]
    prune: bool = True
    linear: bool = True
    depth: int = 0
    features: int = 0
    seed: int = 0
    leaves: int = 0
    tuning: TreeTuning = TREE_TUNING

    def __post_init__(self) -> None:
        for name, value, choices in ("criterion", self.criterion, CRITERIA), ("split", self.split, SPLITS):
            if value not in choices:
                raise InputError(f"the option '{name}' cannot be '{value}'; it is one of {', '.join(choices)}")
        for name, limit in ("depth", self.depth), ("features", self.features):
            if limit < 0:
                raise InputError(f"the option '{name}' is 0 (no limit) or more, not {limit}")
