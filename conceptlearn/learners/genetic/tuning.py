"""The tuned numbers of the genetic search. The population and the generations are the user's options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GeneticTuning:
    crossover: float = 0.4
    """The share of children that have two parents: joining good rules against improving one program."""
    new_rule: float = 0.3
    """The share of mutations that add a rule: covering missed positives against repairing the rules there are."""
    patience: int = 25
    """Generations without a gain before it stops, or half as many once it is exact: work against late gains."""
    refinement_interval: int = 4
    """Generations between additions to the gene pool: longer components against time to try those there are."""
    refined: int = 8
    """Used components, and as many unused ones, that are refined in one addition: work against deep conditions."""
    drawn: int = 64
    """Components that compete to be added to a rule: greed against variety. One alone hardly ever helps."""
    max_new_rule_length: int = 6
    """The components of a new rule: work against a rule too general to survive its first generation."""
