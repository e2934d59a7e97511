"""How a tree is grown."""

from dataclasses import dataclass

from conceptlearn.core.errors import InputError

CRITERIA = "ratio", "gain", "gini"
SPLITS = "binary", "values"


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

    def __post_init__(self) -> None:
        for name, value, choices in ("criterion", self.criterion, CRITERIA), ("split", self.split, SPLITS):
            if value not in choices:
                raise InputError(f"the option '{name}' cannot be '{value}'; it is one of {', '.join(choices)}")
        for name, limit in ("depth", self.depth), ("features", self.features):
            if limit < 0:
                raise InputError(f"the option '{name}' is 0 (no limit) or more, not {limit}")
