"""The tuned numbers of the search for macros."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MacroSettings:
    # Candidates. Raising a `max_` finds more of them, and takes longer.
    max_length: int = 4
    max_followers: int = 4
    """How many of a step's dependants may extend a sequence."""
    max_gap: int = 100
    """How far apart in a plan two steps of a sequence may be."""
    max_sequences: int = 60
    min_uses: int = 3
    """A rarer sequence is more often a coincidence of the training plans."""

    # Grounding. These bound the memory, and so the size of the problems that can be learned from.
    max_tuples: int = 2_000_000
    max_ground_actions: int = 50_000
    max_growth: int = 3
    """A macro with more than this multiple of the domain's ground actions is rejected without a simulation."""

    # Simulated search. Raising any of these makes the estimates steadier, and takes longer.
    max_simulated: int = 16
    max_problems: int = 3
    max_tie_orders: int = 5
    work_for_tie_orders: int = 2_000_000
    """A search is repeated with other tie-breaking as often as fits in this much work."""
    max_baseline_work: int = 5_000_000
    """A problem that takes more without macros has goals removed."""
    max_work: int = 15_000_000
    max_expansions: int = 300

    # The cost model. The unit of work is one effect of one ground action, evaluated once by the heuristic.
    work_per_tuple: int = 3
    work_per_ground_action: int = 30
    work_per_condition: float = 0.1
    search_weight: int = 3
    """Search grows faster than grounding, so it counts for more than it does in the small training problems."""

    # Selection. Laxer values keep more macros, at the risk of slowing the planner (the utility problem).
    max_macros: int = 4
    max_work_share: float = 0.7
    """The share of the work that may be left with a macro."""
    max_work_share_with_goal: float = 0.85
    """The same for a macro that achieves a goal, whose gain more often carries over to large problems."""
    veto_factor: float = 1.5
    veto_seconds: float = 0.2
    """Short runs are noisy, so the planner vetoes a macro only if it is slower by both the factor and the seconds."""
