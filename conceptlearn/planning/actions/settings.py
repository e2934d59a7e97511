"""The tuned numbers of the action learner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActionSettings:
    slip: float = 1e-4
    """The probability of a change that no action explains. Higher outvotes more wrong steps, and blurs beliefs."""
    effect_prior: tuple[float, float, float] = (0.9, 0.05, 0.05)
    """That a candidate is kept, added or deleted. More weight on keeping needs more steps to show an effect."""
    precondition_odds: tuple[float, float, float] = (1, 0.1, 10)
    """Prior odds that a kept, added or deleted fact is needed: an action mostly needs what it deletes."""
    rounds: int = 3
    """Of estimating effects and beliefs in turn, where states are noisy or partial. Each is a pass over the traces."""
    max_noise: float = 0.4
    """The cap on an estimated noise rate. Near a half, an observation would say nothing."""
    min_precondition_probability: float = 0.02
    """A precondition this likely is kept: a spurious one loses plans, but a missing one makes plans invalid."""
    certain_odds: float = 200
    """At these odds a failed step meets a condition, or breaks it. Lower lets noise decide what is a `must`."""
    max_unobserved_candidates: int = 1000
    """For each action and predicate. More would find unobserved preconditions of wider actions, in more memory."""
    few_steps: int = 4
    few_steps_share: float = 0.05
    """Up to so many steps, or this share, that do not replay are reported. More than that are put down to noise."""
