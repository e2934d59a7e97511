"""The tuned numbers of the rule search. `python -m benchmarks.ablation` switches each off and prints what it earns.

The limits that are named to the user are in `effort.py`, and the code lengths in `mdl.py`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # When the search stops
    patience: int = 3
    """Rounds without a gain before a search with errors stops: work against gains that need several refinements."""
    cheap_share: float = 0.1
    """Within this share of the limit of work, patience is doubled: a little work against giving up on a small task."""
    shortening_work: int = 2_000_000
    """An exact program gets as much work again as found it, and this much more: work against a shorter program."""
    overtime: float = 3
    """Times the limit of work to which a search goes on while it is `much_better` each round: work against errors."""
    much_better: float = 0.9
    """A round has gained much if it leaves less than this share of the bits. Higher gives overtime to more tasks."""
    many_rules: float = 5
    """A program of so many rules may only list its cases, and is searched as if it erred: work against size."""

    # Which components are refined in a round
    leads: int = 10
    """Those that the beam ranks highest: the breadth of a round against the number of rounds."""
    pair_leads: int = 3
    """Pairs from one rule, refined as one: large joins against finding a link between the two."""
    unexplored: int = 6
    """The shortest unrefined ones, whatever they gain: work against links that pay only later."""
    first_unexplored: int = 18
    """The same after the first round, when they are all short."""

    # Which refinements are made
    max_negated_length: int = 3
    """The conditions inside one `not`: more components against concepts of absence."""
    max_quantified_length: int = 2
    """The longest component that gets a count or a "has only": work against deep quantifiers."""
    wide_fact_tests: int = 4
    """Tests put on one wide fact in a single step: work against tests that gain only together."""

    # How rules are sought and combined
    lenient_weight: float = 2
    """What a negative weighs in every other round, against purity in the rest: tolerance of noise against errors."""
    negative_weights: tuple[float, ...] = (1, 3, 1000)
    """The beam keeps its best rule at each of these prices of a negative: a larger pool against a narrow choice."""
    plain_width: int = 2
    """Further places on the beam for rules of single conditions, which long components would crowd out."""
    extra_depth: int = 4
    """How much deeper the beam goes once a rule fills its depth: work against long rules."""
    shortlist: int = 1500
    """The components that the beam considers after its first step: speed against those that gain only in company."""
    idle_rules: int = 2
    """Rules in a row that save no bits before covering stops: work against rules that pay only together."""
    reuse_share: float = 0.7
    """A rule from the pool is taken if it is worth this share of the last one sought: speed against better rules."""

    # Recursive programs
    schema_bases: int = 4
    """Short rules that are tried as a base case with a step: work against recursion that no example hints at."""
    closure_bonus: float = 5
    """Bits by which a closure, one of few programs, is preferred to one of very many: length against chance fits."""
    memorizing_bits: float = 12
    """With no negatives, the price of a rule that covers one positive: rare cases against restating examples."""

    # Searching again
    few_of_a_class: int = 8
    """With at most so many of a class and no rule, one exact rule is sought: a chance fit against no answer."""
    poor_share: float = 0.75
    """A program that takes over this share of the labels' bits leads to wider searches: work against failure."""
    clearly_better: float = 0.95
    """A wider search's program must take at most this share of the bits: small gains against chance fits."""
    complement_work: int = 7_500_000
    """After a search with errors and less work than this, the negatives are described too: work against size."""
