"""Which examples a learner keeps when there are too many: those that its conditions rest on, and a sample."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Among, Between, Compared, Condition, Kind, Test
from conceptlearn.core.description import Description
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index

MEMORY = 10_000
SLACK = 1.5
"""While learning goes on, so many times the memory may gather before it is thinned."""

_WITNESSES = 2


class Quota(NamedTuple):
    """Some examples, which may fill up to this share of a sample even if an even sample would hold fewer."""

    members: Mask
    share: float


class Subsample(NamedTuple):
    """The examples that stay, in order, and how many each now stands for."""

    numbers: Ints
    weights: Floats


def subsample(
    weights: Floats, most: int, seed: int, pinned: Iterable[int] = (), quotas: Iterable[Quota] = ()
) -> Subsample:
    """The `pinned` examples, and a sample of the others that is even within each of the `quotas` and in the rest.

    Each example stands for as many as its weight, since it may be what is left of an earlier sample.
    """
    chances = np.zeros(len(weights))
    chances[np.fromiter(pinned, np.int64)] = 1
    is_open = chances == 0
    room = max(0, most - int(chances.sum()))
    chances[is_open] = _chances(weights[is_open], room)
    left = room
    for members, share in quotas:
        own = members & is_open
        if (places := min(int(share * room), int(own.sum()))) > chances[own].sum():
            is_open &= ~own
            left -= places
            chances[own], chances[is_open] = _chances(weights[own], places), _chances(weights[is_open], left)
    # Systematic sampling gives each exactly its chance, which drawing one by one would not.
    random = np.random.default_rng([abs(seed), round(weights.sum())])
    order = random.permutation(len(weights))
    ends = np.floor(np.concatenate([[0], chances[order].cumsum()]) + random.uniform(1e-3, 1 - 1e-3))
    numbers = np.union1d(np.flatnonzero(chances == 1), order[np.diff(ends) > 0])
    return Subsample(numbers, weights[numbers] / chances[numbers])


def _chances(weights: Floats, total: int) -> Floats:
    """Chances in proportion to the weights that sum to the total, none above 1."""
    if not 0 < total < len(weights):
        return np.full(len(weights), float(total > 0))
    falling = np.sort(weights)[::-1]
    # If the heaviest k are certain, the others share the remaining places. The least k that fits is the answer.
    scales = falling[::-1].cumsum()[::-1][:total] / (total - np.arange(total))
    return np.minimum(1, weights / float(scales[np.argmax(falling[:total] <= scales)]))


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
