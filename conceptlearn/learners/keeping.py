"""Which examples a learner keeps when there are too many: those that its conditions rest on, and a sample."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Among, Between, Compared, Condition, Kind, Test
from conceptlearn.core.description import Description
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index

MEMORY = 10_000
SLACK = 1.5
"""While learning goes on, so many times the memory may gather before it is thinned."""

_WITNESSES = 2


def thinned(count: int, older: int, seen: int, pinned: Iterable[int], most: int, seed: int) -> Ints:
    """Which of `count` examples to keep, in order: the `pinned`, and an even sample of all that were `seen`.

    The first `older` are what is left of an earlier sample, so each stands for several.
    """
    weights = np.ones(count)
    weights[:older] = max(1, (seen - count + older) / max(1, older))
    pins = np.fromiter(set(pinned), np.int64)
    weights[pins] = 0
    room = min(max(0, most - len(pins)), count - len(pins))
    if not room:
        return np.sort(pins)
    # Systematic sampling gives each exactly its chance, which drawing one by one would not.
    chance = np.random.default_rng([abs(seed), seen])
    order = chance.permutation(np.flatnonzero(weights))
    shares = _capped(weights[order], room)
    ends = np.floor(np.concatenate([[0], shares.cumsum()]) + chance.uniform(1e-6, 1 - 1e-6))
    return np.union1d(pins, order[np.diff(ends) > 0][:room])


def _capped(weights: np.ndarray, total: int) -> np.ndarray:
    """Chances in proportion to the weights that sum to the total, none above 1. There are two weights at most."""
    shares: np.ndarray = weights * total / weights.sum()
    if (is_sure := shares >= 1).any() and not is_sure.all():
        shares = np.where(is_sure, 1, (total - is_sure.sum()) / (~is_sure).sum())
    return shares


def witnesses(index: Index, positive: Mask, descriptions: Sequence[Description]) -> Iterator[int]:
    """For each condition, negatives that only it keeps out, and positives at the edges of what it allows."""

    def some(examples: Mask) -> list[int]:
        return [int(at) for at in np.flatnonzero(examples)[:_WITNESSES]]

    for whole in descriptions:
        covered = cover(index, whole, among=positive)
        yield from some(covered)
        for at, condition in enumerate(whole.conditions):
            others = whole.conditions[:at] + whole.conditions[at + 1 :]
            yield from some(cover(index, whole.keeping(others), among=~positive))
            for wider in _wider(condition):
                yield from some(cover(index, whole.keeping([*others, wider]), among=~positive))
            for narrower in _narrower(condition):
                yield from some(covered & ~cover(index, whole.keeping([*others, narrower]), among=covered))


def _narrower(condition: Condition) -> list[Condition]:
    match condition:
        case Kind(_, kinds) if len(kinds) > 1:
            return [replace(condition, kinds=kinds - {kind}) for kind in kinds]
        case Test(allowed=Among(values)) if len(values) > 1:
            return [replace(condition, allowed=Among(values - {value})) for value in values]
        case Test(allowed=Between(low, high)):
            return [replace(condition, allowed=it) for it in (Compared(">", low), Compared("<", high))]
    return []


def _wider(condition: Condition) -> list[Condition]:
    """An interval with each end moved out a little, and then a little more."""
    match condition:
        case Test(allowed=Between(int() | float() as low, int() | float() as high)):
            steps = [(high - low) * share for share in (1 / 256, 1 / 32, 1 / 4)]
            return [
                replace(condition, allowed=it) for s in steps for it in (Between(low - s, high), Between(low, high + s))
            ]
    return []


def some_of_each(classes: Iterable[object]) -> list[int]:
    """So that a rare class is not sampled away."""
    found: dict[object, list[int]] = {}
    for at, name in enumerate(classes):
        if len(own := found.setdefault(name, [])) < _WITNESSES:
            own.append(at)
    return [at for own in found.values() for at in own]
